"""Know a revert by what it does to the text, whatever its message says."""

from collections import Counter
from collections.abc import Callable

from ifu.model.objects import Entry
from ifu.resolve.history import PathStep
from ifu.text.diff import distance, edits
from ifu.text.phrases import short

# Edits times tokens. Past this they are not judged one by one, and any of them may be a revert.
_MOST_COMPARED = 500_000


def upstream_reverted(
    steps: list[PathStep],
    is_forks: Callable[[Entry | None], bool],
    is_revert: Callable[[Entry | None, Entry | None], bool],
) -> str:
    """A revert stands, whatever comes after it, until the fork's version lands again.

    `is_revert` is given the versions before and after a commit.
    """
    entries = {step.commit: step.entry for step in steps}
    # For each step after the fork's version: the commit that reverted that, if one did.
    reverts: dict[str, str] = {}
    for commit, entry, parents, _ in steps:
        if is_forks(entry):
            reverts[commit] = ""
        elif later := [parent for parent in parents if parent in reverts]:
            reverts[commit] = max(reverts[parent] for parent in later)
            if not reverts[commit] and any(is_revert(entries[each], entry) for each in later):
                reverts[commit] = commit
    if not steps or steps[-1].commit not in reverts:
        return "Upstream had it only on a branch whose change it did not keep."
    revert = reverts[steps[-1].commit]
    return f"Upstream undid all or part of it in {short(revert)}." if revert else ""


def undoes(base: list[bytes], own: list[bytes], before: list[bytes], after: list[bytes]) -> bool:
    """Whether a commit from `before` to `after` takes back some of the change from `base` to `own`.

    A diff of one commit is exact, but cannot tell the change from later ones that it also undoes.
    """
    return before != after and (
        goes_towards(own, after, base) or goes_towards(before, after, base, but_not=own)
    )


def mostly_undoes(
    base: list[bytes], own: list[bytes], before: list[bytes], after: list[bytes]
) -> bool:
    """Most of the change is gone, and going back is most of what the commit did."""
    left = distance(after, base)
    is_gone = left <= distance(after, own)
    return is_gone and 2 * (distance(before, base) - left) >= distance(before, after)


def goes_towards(
    start: list[bytes], version: list[bytes], goal: list[bytes], but_not: list[bytes] | None = None
) -> bool:
    """Whether one of the edits from `start` to `version` goes some of the way to `goal`.

    Each is judged alone, since one commit may undo a change and make another. An edit that goes
    straight towards `but_not` does not count.
    """
    if version == but_not:
        return False
    changes = edits(start, version)
    if len(changes) * len(start) > _MOST_COMPARED:
        return True
    for at, end, new_at, new_end in changes:
        edited = [*start[:at], *version[new_at:new_end], *start[end:]]
        restored, shed = _gains(start, edited, goal)
        # Deleting what was only moved brings nothing back to how it was.
        if restored > 0 or (shed > 0 and _surplus(edited, goal) < _surplus(start, goal)):
            other = (0, 0) if but_not is None else _gains(start, edited, but_not)
            if min(other) < 0 or not any(other):
                return True
    return False


def _surplus(tokens: list[bytes], goal: list[bytes]) -> int:
    return (Counter(tokens) - Counter(goal)).total()


def _gains(start: list[bytes], edited: list[bytes], goal: list[bytes]) -> tuple[int, int]:
    """How many more of the tokens of `goal` it has, and how many fewer other ones."""
    before, after = (
        (len(each) + len(goal) - distance(each, goal)) // 2 for each in (start, edited)
    )
    return after - before, (len(start) - before) - (len(edited) - after)
