"""What each side did to the base, as lines of a patch."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from ifu.model.conflicts import Candidate, Conflict
from ifu.model.objects import EXECUTABLE, SUBMODULE, SYMLINK, Entry
from ifu.model.report import Context
from ifu.model.value import decode
from ifu.report.words import dropped_lines, whose
from ifu.text.diff import edits
from ifu.text.phrases import short

_CONTEXT = 2
_WHAT = {SUBMODULE: "submodule at", SYMLINK: "link", EXECUTABLE: "executable file"}


def lines_of(data: bytes) -> list[str]:
    """A text's lines without their ends. A form feed or a lone CR starts no line, as in git."""
    text = decode(data).replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def text_of(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def whole_patch(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """Every line of both, each after a space, `-` or `+`."""
    lines: list[str] = []
    at = 0
    for start, end, new_start, new_end in edits(before, after):
        lines += (f" {line}" for line in before[at:start])
        lines += (f"-{line}" for line in before[start:end])
        lines += (f"+{line}" for line in after[new_start:new_end])
        at = end
    return lines + [f" {line}" for line in before[at:]]


def patch(old: bytes, new: bytes) -> list[str]:
    """A line that starts with `@@` is a remark, or stands for unchanged lines."""
    before, after = lines_of(old), lines_of(new)
    if before == after:
        return ["@@ unchanged" if old == new else "@@ only line ends differ"]
    runs = [list(run) for _, run in groupby(whole_patch(before, after), lambda x: x[0] == " ")]
    for run in runs:
        head = 0 if run is runs[0] else _CONTEXT
        tail = 0 if run is runs[-1] else _CONTEXT
        if run[0][0] == " " and len(run) > head + tail + 1:
            run[head : len(run) - tail] = ["@@"]
    return [line for run in runs for line in run]


def side_patches(conflict: Conflict, context: Context) -> dict[str, list[str]]:
    """Base to fork, and base to upstream."""
    if hunk := conflict.sides:
        return {"fork": patch(hunk.base, hunk.fork), "upstream": patch(hunk.base, hunk.upstream)}
    if conflict.whole is None:
        return {}
    base, fork, upstream = conflict.whole.entries
    return {
        side: lines_of(text) or [f"-{_describe(base)}", f"+{_describe(entry)}"]
        for side, entry, text in zip(
            ("fork", "upstream"), (fork, upstream), context.patches, strict=True
        )
    }


def _describe(entry: Entry | None) -> str:
    if entry is None:
        return "no file"
    return f"{_WHAT.get(entry.mode, 'file')} {short(entry.oid)}".strip()


def audit_effects(candidate: Candidate) -> list[str]:
    groups = (("adds", candidate.adds), ("clears", candidate.clears))
    return [f"{verb} {f.severity} {f.check}: {f.message}" for verb, of in groups for f in of or ()]


def side_effects(candidate: Candidate) -> list[str]:
    """What a candidate does apart from replacing its hunk, as lines of a patch."""
    lines = [
        f"@@ {path}: {_describe(entry) if entry else 'removed'}"
        for path, entry in (candidate.entries or {}).items()
    ]
    lines += [f"@@ {line}" for line in audit_effects(candidate)]
    for edit in candidate.patches:
        lines += [f"@@ also in {edit.path}", *patch(edit.old, edit.new)]
    for dropped in candidate.dropped:
        lines += [f"@@ discards {whose(dropped)}", *(f"-{line}" for line in dropped_lines(dropped))]
    return lines


def candidate_lines(candidate: Candidate) -> list[str]:
    """Its text and its side effects, as lines of a patch."""
    return [f" {line}" for line in lines_of(candidate.text)] + side_effects(candidate)
