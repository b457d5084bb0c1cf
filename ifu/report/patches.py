"""What each side did to the base, as lines of a patch."""

from ifu.merge.diff import edits
from ifu.merge.model import Candidate, Conflict
from ifu.merge.sides import EXECUTABLE, SUBMODULE, SYMLINK, Entry
from ifu.report.model import Context
from ifu.report.words import short
from ifu.value import decode

_CONTEXT = 2
_WHAT = {SUBMODULE: "submodule at", SYMLINK: "link", EXECUTABLE: "executable file"}


def lines_of(data: bytes) -> list[str]:
    """Without line ends. A form feed or a lone CR starts no line, as in git."""
    text = decode(data).replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def patch(old: bytes, new: bytes) -> list[str]:
    """Each line starts with a space, `-` or `+`; `@@` stands for unchanged lines."""
    before, after = lines_of(old), lines_of(new)
    if before == after:
        return [] if old == new else ["@@ only line ends differ"]
    lines: list[str] = []
    at = 0
    for start, stop, new_start, new_stop in edits(before, after):
        same = [f" {line}" for line in before[at:start]]
        kept = _CONTEXT if lines else 0
        if len(same) > kept + _CONTEXT + 1:
            same[kept:-_CONTEXT] = ["@@"]
        lines += same
        lines += (f"-{line}" for line in before[start:stop])
        lines += (f"+{line}" for line in after[new_start:new_stop])
        at = stop
    return lines + [f" {line}" for line in before[at : at + _CONTEXT]]


def side_patches(conflict: Conflict, context: Context) -> dict[str, list[str]]:
    """Base to fork, and base to upstream."""
    if hunk := conflict.hunk:
        return {"fork": patch(hunk.base, hunk.fork), "upstream": patch(hunk.base, hunk.upstream)}
    if conflict.whole is None:
        return {}
    base, fork, upstream = conflict.whole.entries
    return {
        side: lines_of(text) or [f"-{describe_entry(base)}", f"+{describe_entry(entry)}"]
        for side, entry, text in zip(
            ("fork", "upstream"), (fork, upstream), context.patches, strict=True
        )
    }


def describe_entry(entry: Entry | None) -> str:
    if entry is None:
        return "no file"
    return f"{_WHAT.get(entry.mode, 'file')} {short(entry.oid)}".strip()


def side_effects(candidate: Candidate) -> list[str]:
    """What a candidate does apart from replacing its hunk, as lines of a patch."""
    lines = [
        f"@@ {path}: {describe_entry(entry) if entry else 'removed'}"
        for path, entry in (candidate.entries or {}).items()
    ]
    for edit in candidate.patches:
        lines += [f"@@ also in {edit.path}", *patch(edit.old, edit.new)]
    return lines
