"""What the branch holds in place of a settled hunk, where no candidate's text says so."""

from msgspec.structs import replace

from ifu.git.store import Store
from ifu.model.report import Context, Report, Settled
from ifu.text.diff import edits_by_line, place_in
from ifu.text.lines import split_lines
from ifu.text.markers import find_blocks

_AROUND = 3


def with_outcomes(store: Store, report: Report) -> Report:
    contexts = dict(report.contexts or {})
    for settled in report.settled:
        if context := _answer_to(store, settled, report.tree):
            contexts[settled.id] = context
    for conflict in report.conflicts:
        # The headers are stamped after the merge, and that may change the same lines again.
        if conflict.path in report.headers and conflict.line and not conflict.needs_person:
            size = sum(len(split_lines(each.text)) for each in conflict.decision.candidates[:1])
            lines = split_lines(store.file(report.tree, conflict.path) or b"")
            result = b"".join(lines[conflict.line - 1 :][:size])
            if size and conflict.decision.strategy == "header":
                contexts[conflict.id] = replace(report.context(conflict), result=result)
    return replace(report, contexts=contexts)


def _answer_to(store: Store, settled: Settled, tree: str) -> Context | None:
    if settled.conflict is None or settled.conflict.hunk is None:
        return None
    then, now = (store.file(each, settled.path) or b"" for each in (settled.tree, tree))
    block = next((each for each in find_blocks(then) if each.line == settled.conflict.line), None)
    if block is None:
        return None
    marked = block.line - 1, block.line - 1 + len(split_lines(then[block.start : block.end]))
    start, end = place_in(edits_by_line(then, now), *marked)
    lines = split_lines(now)
    return Context(
        before=b"".join(lines[max(start - _AROUND, 0) : start]),
        result=b"".join(lines[start:end]),
        after=b"".join(lines[end : end + _AROUND]),
    )
