"""Less than a whole Report: what a filter lets through, or what an answer changed."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from ifu.config.paths import matches
from ifu.model.findings import Finding
from ifu.model.report import Item, Report
from ifu.model.value import Value, decode
from ifu.report import summary
from ifu.report.data import Json, finding_json, fix_json, plain, settled_json
from ifu.report.patches import lines_of
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text_items import finding_lines, fixes_lines
from ifu.text.phrases import place, short

Listed = TypeVar("Listed", bound=Item)


class ReportFilter(Value, frozen=True):
    """Each part lets everything through while it is empty."""

    paths: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    severities: tuple[str, ...] = ()

    def __call__(self, report: Report) -> Report:
        if self == ReportFilter():
            return report
        audit = report.audit
        return replace(
            report,
            unfiltered=report.whole,
            conflicts=self._among(report.conflicts),
            settled=self._among(report.settled),
            unreviewed=self._among(report.unreviewed),
            withheld=self._among(report.withheld),
            fixes=self._among(report.fixes),
            headers=tuple(filter(self._has_path, report.headers)),
            audit=replace(
                audit,
                findings=self._among(audit.findings),
                waived=self._among(audit.waived),
                unchecked=tuple(filter(self._has_path, audit.unchecked)),
            ),
        )

    def _has_path(self, path: str) -> bool:
        is_named = any(f"{path}/".startswith(f"{each}/") or each == "." for each in self.paths)
        return not self.paths or is_named or matches(self.paths, path)

    def _among(self, items: Sequence[Listed]) -> tuple[Listed, ...]:
        return tuple(each for each in items if self._has_path(each.path) and self._admits(each))

    def _admits(self, item: Item) -> bool:
        if isinstance(item, Finding):
            return not self.severities or item.severity in self.severities
        state = getattr(getattr(item, "decision", item), "state", None)
        return not self.states or state in self.states


class Progress:
    """What answers changed."""

    def __init__(self, before: Report, after: Report, patch: bytes, is_dry_run: bool) -> None:
        self.after, self.patch, self.is_dry_run = after, patch, is_dry_run
        self.settled = _only_in(after.settled, before.settled)
        self.opened = _only_in(after.open_conflicts, before.open_conflicts)
        self.added = _only_in(after.audit.findings, before.audit.findings)
        self.cleared = _only_in(before.audit.findings, after.audit.findings)
        known = {(fix.id, fix.state) for fix in before.fixes}
        self.fixes = [fix for fix in after.fixes if (fix.id, fix.state) not in known]
        self.notes = [note for note in after.notes if note not in before.notes]

    def data(self) -> Json:
        return {
            "dry_run": self.is_dry_run,
            "branch": self.after.branch,
            "commit": self.after.commit,
            "settled": list(map(settled_json, self.settled)),
            "opened": [{"id": c.id, "path": c.path, "line": c.line} for c in self.opened],
            "findings_added": list(map(finding_json, self.added)),
            "findings_cleared": list(map(finding_json, self.cleared)),
            "fixes": list(map(fix_json, self.fixes)),
            "notes": plain(self.notes),
            "patch": decode(self.patch),
            "conflicts_left": len(self.after.open_conflicts),
            "needs_person": self.after.needs_person,
        }

    def lines(self, terminal: TerminalStyle) -> Iterator[str]:
        after, paint = self.after, terminal.paint
        if self.is_dry_run:
            yield from terminal.patch(lines_of(self.patch))
        for each in self.settled:
            yield f"{paint(each.id, 'id')}  {paint(each.path)}: {paint(each.how, 'good')}"
        for new in self.opened:
            yield f"{paint(new.id, 'id')}  {paint(place(new.path, new.line))}: a new conflict"
        for title, found in (("New findings", self.added), ("Cleared", self.cleared)):
            if found:
                yield paint(title, "bold")
            for finding in summary.worst_first(found):
                yield from finding_lines(finding, terminal, with_evidence=found is self.added)
        if self.fixes:
            yield paint("Fixes", "bold")
        yield from fixes_lines(self.fixes, terminal, patches=False)
        yield from (terminal.flow("", note) for note in self.notes)
        yield (
            "Dry run: nothing was committed."
            if self.is_dry_run
            else paint(f"{after.branch} is at {short(after.commit)}.")
        )
        yield paint(*summary.verdict(after))


def _only_in(these: Sequence[Listed], others: Sequence[Listed]) -> list[Listed]:
    known = {each.id for each in others}
    return [each for each in these if each.id not in known]
