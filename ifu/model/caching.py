"""Results that live exactly as long as what they were worked out from."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def cached_on_first(function: Callable[P, T]) -> Callable[P, T]:
    """Like `cached_property`, for any function: its first argument keeps the result."""

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        results: dict[object, T] = vars(args[0]).setdefault("_results", {})
        key = (function, *args[1:], *kwargs.items())
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    return cached
