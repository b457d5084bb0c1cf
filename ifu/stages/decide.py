"""Run every conflict through the rules."""

from ifu.merge.model import DecidedHunk, Decision, Decisions, PathConflict, TextConflict
from ifu.merge.plan import Plan
from ifu.stages.session import Session


def decide(
    session: Session,
    plan: Plan,
    tree: str,
    conflicts: tuple[list[TextConflict], list[PathConflict]],
    accept_proposals: bool,
) -> Decisions:
    """`tree` is git's merge. Read the conflicted files from `conflicts`, not from it."""
    texts, paths = conflicts
    left = Decision("open", "manual", "No rule settles it.")
    files = tuple(
        tuple(
            part if isinstance(part, bytes) else DecidedHunk(part, left) for part in file.segments
        )
        for file in texts
    )
    return Decisions(files, tuple(left for _ in paths))
