"""Small phrases that every renderer needs."""

from ifu.environment import redact
from ifu.merge.model import Conflict, Dropped
from ifu.objects import Commit
from ifu.report.model import Context
from ifu.value import decode


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


def short(sha: str) -> str:
    return sha[:7]


def clip(text: str, most: int) -> str:
    # Half a token would no longer be recognised as one.
    return text if len(text) <= most else f"{redact(text)[: most - 1]}…"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min"


def in_files(conflicts: list[Conflict]) -> str:
    files = len({conflict.path for conflict in conflicts})
    return f"{count(len(conflicts), 'conflict')} in {count(files, 'file')}"


def commit_line(commit: Commit) -> str:
    return f"{short(commit.sha)} {clip(commit.subject, 72)} ({commit.author}, {commit.date})"


def whereabouts(context: Context) -> str:
    """Such as `in launch, under #ifndef USE_ROCM (CUDA only)`."""
    function = context.function and f"in {context.function}"
    encloses = context.guard and not context.guard.startswith("at ")
    return ", ".join(filter(None, (function, "under " * bool(encloses) + context.guard)))


def whose(dropped: Dropped) -> str:
    side = "the fork's" if dropped.side == "fork" else "upstream's"
    return f"{count(len(dropped.lines), 'line')} of {side}"


def dropped_lines(dropped: Dropped) -> list[str]:
    return [decode(line).rstrip("\r\n") for line in dropped.lines]
