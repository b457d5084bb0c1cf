"""Results that live as long as what they were worked out from, or while there is room."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar

from ifu.model.reads import note, with_reads

P = ParamSpec("P")
T = TypeVar("T")

# Counting every entry as at least this large also bounds their number.
_LEAST_BYTES = 1000


def cached_on_first(function: Callable[P, T]) -> Callable[P, T]:
    """Like `cache`, but the first argument keeps the result, and each use notes its reads."""

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        results: dict[object, tuple[T, Hashable]] = vars(args[0]).setdefault("_results", {})
        key = (function, *args[1:], *kwargs.items())
        if key not in results:
            results[key] = with_reads(function, *args, **kwargs)
        result, reads = results[key]
        note(reads)
        return result

    return cached


class noted_property(Generic[T]):
    """Like `cached_property`, but each use notes its reads."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self._key = function, f"_noted_{function.__name__}"

    def __get__(self, instance: object, _: object = None) -> T:
        kept: tuple[T, Hashable] | None = instance.__dict__.get(self._key)
        if kept is None:
            kept = instance.__dict__[self._key] = with_reads(self._function, instance)
        note(kept[1])
        return kept[0]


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
