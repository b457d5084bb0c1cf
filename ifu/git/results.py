"""Results that were worked out from a clone's commits, kept between commands."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from ifu.git.checkout import pin_contains
from ifu.git.repo import Repo

Item = TypeVar("Item")
Result = TypeVar("Result")
# What `Store.gaps` held: an object that the clone lacked, or a submodule and two of its commits.
_Gaps = list[tuple[str, ...]]


class Results:
    """An object's id stands for its content, but a fetch can fill a gap in the clone.

    So a result is kept with the gaps that were met on the way, and holds while they last.
    """

    def __init__(self, repo: Repo, scope: object) -> None:
        """`scope` is part of every key."""
        self._repo = repo
        edge = (repo.git_dir / "shallow").read_bytes() if repo.shallow else b""
        self._scope = (scope, repo.git_dir, edge)

    def load(self, key: object, kind: Any) -> Any:
        """The result, of type `kind`, or None."""
        entry = self._repo.cache.load((self._scope, key), tuple[_Gaps, kind])
        return entry[1] if entry and all(map(self._is_open, entry[0])) else None

    def save(self, key: object, kind: Any, result: object) -> None:
        gaps = self._repo.store.gaps
        gaps -= {gap for gap in gaps if len(gap) == 1 and not self._is_open(gap)}
        self._repo.cache.save((self._scope, key), tuple[_Gaps, kind], (sorted(gaps), result))

    def get(self, key: object, kind: Any, work: Callable[[], Result]) -> Result:
        """What `work` returns. `key` must hold all that it depends on."""
        result: Result | None = self.load(key, kind)
        if result is None:
            self.save(key, kind, result := work())
        return result

    def each(
        self,
        items: Sequence[Item],
        key: Callable[[Item], object],
        kind: Any,
        work: Callable[[list[Item]], Iterable[Result]],
    ) -> list[Result]:
        """A result for each item. `work` gets only those that have none yet, all at once."""
        keys = list(map(key, items))
        known = [self.load(each, kind) for each in keys]
        if due := [number for number, result in enumerate(known) if result is None]:
            for number, result in zip(due, work([items[n] for n in due]), strict=True):
                self.save(keys[number], kind, result)
                known[number] = result
        return known

    def _is_open(self, gap: tuple[str, ...]) -> bool:
        if len(gap) == 1:
            return not self._repo.store.has(*gap)
        if gap not in self._repo.store.gaps:
            pin_contains(self._repo, *gap)
        return gap in self._repo.store.gaps
