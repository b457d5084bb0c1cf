"""Find files by a word or a line that they hold, without a pass over all of them for each."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Generic, TypeVar

T = TypeVar("T")

# Building the index costs about as much as this many passes.
_FREE_PASSES = 2000


class Index(Generic[T]):
    def __init__(self, items: Iterable[T], keys: Callable[[T], set[bytes]]) -> None:
        self._items, self._keys = items, keys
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
        if len(self._found) >= _FREE_PASSES:
            return self._inverted.get(key, [])
        if key not in self._found:
            self._found[key] = [item for item, keys in self._listed if key in keys]
        return self._found[key]
