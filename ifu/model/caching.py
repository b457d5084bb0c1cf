"""Results that live as long as what they were worked out from, or while there is room."""

from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Counting every entry as at least this large also bounds their number.
_LEAST_BYTES = 1000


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


def cached_recent(most_bytes: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, bounded by the size of the texts passed. The newest result always stays."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        results: OrderedDict[tuple[object, ...], T] = OrderedDict()
        room = most_bytes

        @wraps(function)
        def cached(*args: P.args, **kwargs: P.kwargs) -> T:
            nonlocal room
            key = (*args, *kwargs.items())
            if key not in results:
                results[key] = function(*args, **kwargs)
                room -= _size(key)
                while room < 0 and len(results) > 1:
                    room += _size(results.popitem(last=False)[0])
            results.move_to_end(key)
            return results[key]

        return cached

    return decorate


def _size(arguments: tuple[object, ...]) -> int:
    return max(sum(len(each) for each in arguments if isinstance(each, bytes)), _LEAST_BYTES)
