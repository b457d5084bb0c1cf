"""Find files by a word or a line that they hold, without a pass over all of them for each."""

from collections.abc import Callable, Iterable, Set
from functools import cached_property  # noqa: TID251 (its items are given whole)
from itertools import compress, repeat
from operator import contains
from typing import Generic, TypeVar

from ifu.syntax.guarded import GuardedSource
from ifu.text.search import holds
from ifu.text.words import longest_word

T = TypeVar("T")

# Inverting costs about as much as so many passes.
_PASSES = 2500
# Listing the words of a text costs about as much as so many searches of it.
_SEARCHES = 64


class Index(Generic[T]):
    def __init__(self, items: Iterable[T], keys: Callable[[T], Set[bytes]]) -> None:
        self._items, self._keys = list(items), keys
        self._found: dict[bytes, list[T]] = {}

    @cached_property
    def _listed(self) -> list[Set[bytes]]:
        return list(map(self._keys, self._items))

    @cached_property
    def keys(self) -> set[bytes]:
        return set[bytes]().union(*self._listed)

    @cached_property
    def _inverted(self) -> dict[bytes, list[T]]:
        found: dict[bytes, list[T]] = {}
        for item, keys in zip(self._items, self._listed, strict=True):
            for key in keys:
                found.setdefault(key, []).append(item)
        return found

    def __getitem__(self, key: bytes) -> list[T]:
        if len(self._found) >= _PASSES:
            return self._inverted.get(key, [])
        if key not in self._found:
            self._found[key] = self._pass(key)
        return self._found[key]

    def _pass(self, key: bytes) -> list[T]:
        return list(compress(self._items, map(contains, self._listed, repeat(key))))


class WordIndex(Index[T]):
    def __init__(self, items: Iterable[T], text_of: Callable[[T], GuardedSource]) -> None:
        super().__init__(items, lambda item: text_of(item).words)
        self._text_of = text_of

    @cached_property
    def _data(self) -> list[bytes]:
        return [self._text_of(item).data for item in self._items]

    def _pass(self, key: bytes) -> list[T]:
        if len(self._found) >= _SEARCHES:
            return super()._pass(key)
        if longest_word(key) != key:
            return []  # a search would find it, and a list of words would not
        holders = compress(self._items, map(holds, self._data, repeat(key)))
        return [item for item in holders if self._text_of(item).has_word(key)]
