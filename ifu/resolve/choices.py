"""What a person's `fork`, `upstream` or number means for one conflict."""

from ifu.model.conflicts import Candidate, Conflict
from ifu.model.errors import UsageError
from ifu.model.sides import SIDE_NAMES, SideName

# Their content cannot be edited into a mix of the two sides, so any version is a choice.
OPAQUE_KINDS = ("binary", "symlink", "submodule")


def chosen(conflict: Conflict, take: str) -> Candidate:
    candidates = conflict.decision.candidates
    if take in SIDE_NAMES:
        if conflict.whole:
            return Candidate(take, "", entries=conflict.whole.taking(SideName(take)))
        if conflict.hunk:
            return Candidate(take, "", conflict.hunk[SideName(take)])
        raise UsageError(
            f"{conflict.path}:{conflict.line} has incomplete markers, so its sides are unknown.",
            "Remove the markers in an editor, and commit.",
        )
    if take.isdecimal() and 1 <= int(take) <= len(candidates):
        return candidates[int(take) - 1]
    numbers = f", or a candidate's number up to {len(candidates)}" if candidates else ""
    raise UsageError(
        f"Conflict {conflict.id} has no choice `{take}`.", f"Take fork or upstream{numbers}."
    )
