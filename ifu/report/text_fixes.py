"""Fixes, as text."""

from collections.abc import Iterator, Sequence

from ifu.model.fixes import Fix
from ifu.report import summary
from ifu.report.patches import lines_of
from ifu.report.terminal_style import TerminalStyle
from ifu.text.phrases import short

_PATCH = 12  # the column where it starts


def fixes_lines(fixes: Sequence[Fix], terminal: TerminalStyle, patches: bool) -> Iterator[str]:
    for path, in_file in sorted(summary.group(fixes, lambda fix: fix.path).items()):
        yield f"  {terminal.paint(path, 'bold')}"
        for fix in in_file:
            yield from fix_lines(fix, terminal, patches)


def fix_lines(fix: Fix, terminal: TerminalStyle, with_patch: bool) -> Iterator[str]:
    paint = terminal.paint
    behind = f" (upstream's {short(fix.commit)})" if fix.commit else ""
    head = f"    {paint(fix.id, 'id')}  {paint(fix.state.ljust(8), fix.state)} "
    yield terminal.flow(head, f"{fix.kind}: {fix.reason}{behind}")
    for line in lines_of(fix.patch) if with_patch else ():
        if not line.startswith(("diff --git ", "index ")):
            yield " " * _PATCH + paint(line.expandtabs(4), line[:1])
