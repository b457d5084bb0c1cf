"""What a merge's result leaves out of one side's work: lines that it added, or a deletion."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ifu.text.diff import edits

Keys = Sequence[bytes]  # a version's lines, in the form in which they are compared


def dropped(base: Keys, side: Keys, other: Keys, result: Keys) -> list[int]:
    """The places of the lines that `side` added and the result has too few of."""
    added = [at for edit in edits(base, side) for at in edit.added]
    was, own, others, now = map(Counter, (base, side, other, result))
    short: Counter[bytes] = Counter()
    for key, times in Counter(side[at] for at in added if side[at].strip()).items():
        # If both sides added it, once is enough.
        is_shared = others[key] > was[key]
        expected = max(own[key], others[key]) if is_shared else others[key] + own[key] - was[key]
        short[key] = min(times, max(times, expected) - now[key])
    if not +short:
        return []
    gone = {at for edit in edits(side, result) for at in edit.removed}
    found = []
    for at in sorted(added, key=lambda at: at not in gone):
        short[side[at]] -= 1
        if short[side[at]] >= 0:
            found.append(at)
    return sorted(found)


def revivable(
    keys: Iterable[bytes], base: Counter[bytes], remover: Counter[bytes], keeper: Counter[bytes]
) -> set[bytes]:
    """The lines among these that one side removed, and that the other side's text brings back.

    A further copy is the other side's own line.
    """
    return {key for key in keys if remover[key] < keeper[key] <= base[key]}
