"""Binary search over commits of which some cannot be tested."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

BisectAnswer = Literal["good", "bad", "skip", "pending"]


def narrow(count: int, test: Callable[[int], BisectAnswer]) -> tuple[int, int] | None:
    """The last good position and the first bad one, or None while a test is pending.

    Position -1 counts as good and `count` as bad. All between the two answers were skipped.
    """
    known = [-1, count]
    while True:
        # Skips come in runs, so the middle of the widest gap beats the neighbour of a skip.
        low, high = max(pairwise(known), key=lambda gap: gap[1] - gap[0])
        if high - low == 1:
            return known[0], known[-1]
        at = (low + high) // 2
        answer = test(at)
        if answer == "pending":
            return None
        known = sorted([*known, at])
        if answer == "good":
            known = known[known.index(at) :]
        elif answer == "bad":
            known = known[: known.index(at) + 1]
