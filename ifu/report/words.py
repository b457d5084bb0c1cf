"""Small phrases that every renderer needs."""

from ifu.model.conflicts import Conflict, Dropped
from ifu.model.objects import Commit
from ifu.model.report import Context
from ifu.model.value import decode
from ifu.resolve.groups import ConflictGroup
from ifu.system.environment import redact
from ifu.text.phrases import count, short

# Of a hunk that joins several of git's.
JOINED = "Some edits that merged cleanly stand in all three arms. The patches say whose they are."


def clip(text: str, most: int) -> str:
    # Half a token would no longer be recognised as one.
    return text if len(text) <= most else f"{redact(text)[: most - 1]}…"


def in_files(conflicts: list[Conflict]) -> str:
    files = len({conflict.path for conflict in conflicts})
    return f"{count(len(conflicts), 'conflict')} in {count(files, 'file')}"


def commit_line(commit: Commit) -> str:
    return f"{short(commit.sha)} {clip(commit.subject, 72)} ({commit.author}, {commit.date})"


def whereabouts(context: Context) -> str:
    """Such as `in launch, under #ifndef USE_ROCM (CUDA only)`."""
    function = context.function and f"in {context.function}"
    encloses = context.guard and not context.guard.startswith("at ")
    return ", ".join(filter(None, (function, ("under " if encloses else "") + context.guard)))


def same_edit(group: ConflictGroup, conflict: Conflict) -> str:
    others = " ".join(each.id for each in group.conflicts if each.id != conflict.id)
    return f"{'the fork' if group.side == 'fork' else 'upstream'} made the same edit in {others}"


def whose(dropped: Dropped) -> str:
    side = "the fork's" if dropped.side == "fork" else "upstream's"
    return f"{count(len(dropped.lines), 'line')} of {side}"


def dropped_lines(dropped: Dropped) -> list[str]:
    return [decode(line).rstrip("\r\n") for line in dropped.lines]
