"""Find files by a word or a line that they hold, without a pass over all of them for each."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Generic, TypeVar

T = TypeVar("T")

# Building the keys costs about as much as the first number of passes, inverting them the second.
_SEARCHES, _PASSES = 16, 600


class Index(Generic[T]):
    """`holds` tells whether an item has a key without listing them all."""

    def __init__(
        self,
        items: Iterable[T],
        keys: Callable[[T], set[bytes]],
        holds: Callable[[T, bytes], bool] | None = None,
    ) -> None:
        self._items, self._keys, self._holds = list(items), keys, holds
        self._found: dict[bytes, list[T]] = {}

    @cached_property
    def _listed(self) -> list[tuple[T, set[bytes]]]:
        return [(item, self._keys(item)) for item in self._items]

    @cached_property
    def _inverted(self) -> dict[bytes, list[T]]:
        found: dict[bytes, list[T]] = {}
        for item, keys in self._listed:
            for key in keys:
                found.setdefault(key, []).append(item)
        return found

    def __getitem__(self, key: bytes) -> list[T]:
        if len(self._found) >= _PASSES:
            return self._inverted.get(key, [])
        if key not in self._found:
            if self._holds and len(self._found) < _SEARCHES:
                self._found[key] = [item for item in self._items if self._holds(item, key)]
            else:
                self._found[key] = [item for item, keys in self._listed if key in keys]
        return self._found[key]
