"""The pull request's body: what needs a person first, then what a reviewer should look at."""

from collections.abc import Iterator

from ifu.model.conflicts import State
from ifu.model.findings import Finding
from ifu.model.report import Report
from ifu.report import advice, summary
from ifu.report.escape import code_block, code_span, fields_block, for_markdown
from ifu.report.folding import Foldable, Section, fold
from ifu.report.links import Links
from ifu.report.markdown import MarkdownWriter, prose
from ifu.report.words import in_files
from ifu.text.phrases import count, short

_LAND = (
    "**Land this with a merge commit.** A squash or a rebase drops upstream's history, "
    "and the next merge would meet the same conflicts again."
)
_FOLDED = "This text is shortened to fit. `ifu status --format html` on the branch has all of it."
_FIXES = {
    "proposed": "## Proposed: {}\n\n`ifu fix ID` commits one; with `--decline` it stays out.",
    "applied": "## Ported: {}\n\nEach one passed verification. A fix that you revert stays out.",
    "open": "## Not applied: {}",
}
_OWN_SECTION = ("lost-edit", "disabled")


def pull_request_body(report: Report, links: Links, limit: int | None = None) -> str:
    """At most `limit` characters. Every heading keeps its true total."""
    overview, *rest = _PullRequestBody(report, links).sections()
    whole = fold([overview, *rest], None)
    if limit is None or len(whole) <= limit:
        return whole
    return fold([overview, Section(_FOLDED), *rest], limit)


class _PullRequestBody:
    """The numbers in `turns` rank every form of every section against all the others."""

    def __init__(self, report: Report, links: Links) -> None:
        self.report, self.writer = report, MarkdownWriter(report, links)
        self.findings = summary.worst_first(report.audit.findings)

    def sections(self) -> Iterator[Section]:
        yield self.overview()
        if summary.nothing_merged(self.report):
            return
        parts = (
            *(self.conflicts(), self.errors(), self.failures()),
            *(self.unreviewed(), self.unanswered(), self.accepted()),
            *(self.fixes("proposed"), self.dropped(), self.disabled()),
            *(self.warnings(), self.fixes("applied"), self.fixes("open")),
            *(self.resolved(), self.overruled(), self.settled(), self.by_hand()),
            *(self.withheld(), self.headers(), self.smoke(), self.culprits(), self.areas()),
            *(self.remarks(), self.unchecked()),
        )
        yield from (section for section in parts if section.items)

    def overview(self) -> Section:
        report, plan = self.report, self.report.plan
        blocks = [for_markdown(summary.title(report))]
        if not summary.nothing_merged(report):
            rows = [
                f"- **{row.label}:** {prose(row.text) if row.label == 'Model' else row.text}"
                for row in summary.totals(report)
            ]
            blocks += [f"**{prose(summary.verdict(report)[0])}**", "\n".join(rows)]
        if report.scope == "merge":
            # Workflows take the first match, so no quoted text may come before these.
            fields = {"rocm_base": plan.fork, "upstream_main": plan.upstream}
            blocks.insert(0, fields_block(fields | {"ifu_source_branch": plan.source}))
            if not summary.nothing_merged(report):
                blocks.append(_LAND)
        notes = [Foldable(f"> {prose(note)}\n") for note in summary.notes(report)]
        return Section("\n\n".join(blocks), notes, "note", (0,))

    def conflicts(self) -> Section:
        report, left = self.report, self.report.open_conflicts
        items = [self.writer.open_file(*pair) for pair in summary.by_path(left).items()]
        head = f"## Left to settle: {in_files(left)}"
        if report.branch:
            head += "\n\n" + code_block(advice.hand_off(report), "sh")
        return Section(head, items, "conflict", (1, 5, 14))

    def _findings(self, *severities: str, check: str = "") -> list[Foldable]:
        """Short of errors, the findings of some checks have a section of their own."""
        return [
            self.writer.finding(each)
            for each in self.findings
            if each.severity in severities and _section_of(each) == check
        ]

    def errors(self) -> Section:
        return _counted("## To fix: {}", "audit error", self._findings("error"), "finding", (1, 5))

    def failures(self) -> Section:
        items = list(map(self.writer.step, summary.steps_with(self.report, "failed")))
        return _counted("## To fix: {}", "failed smoke step", items, "step", (0, 2))

    def unreviewed(self) -> Section:
        waiting = self.report.unreviewed
        head = (
            f"## To review: {count(len(waiting), 'unreviewed answer')} of a model\n\n"
            "Each passed verification, which does not make it right. The least sure come first. "
            "`ifu resolve` accepts or undoes each with one key."
        )
        items = list(map(self.writer.unreviewed, summary.by_commit(waiting)))
        return Section(head, items, "answer", (1, 3, 6))

    def unanswered(self) -> Section:
        items = [
            Foldable(f"- {code_span(task.path or task.ids[0])}, {task.state}: {prose(task.reason)}")
            for task in summary.unanswered(self.report.assist)
        ]
        return _collapsed(f"{count(len(items), 'task')} that the model left", items, "task", (7,))

    def accepted(self) -> Section:
        taken = summary.accepted(self.report)
        head = (
            f"## To check: {in_files(taken)}, accepted unchecked\n\n"
            "`--accept-proposals` took the best candidate of each. Nobody has looked at them."
        )
        return Section(head, list(map(self.writer.accepted, taken)), "conflict", (2,))

    def fixes(self, state: State) -> Section:
        items = [self.writer.fix(fix) for fix in self.report.fixes if fix.state == state]
        head = _FIXES[state].format(count(len(items), "fix", "fixes"))
        return Section(head, items, "change", (2, 7))

    def _discarded(self, side: str) -> list[Foldable]:
        pairs = summary.discarded(self.report.conflicts)
        conflicts = {conflict.id: conflict for conflict, dropped in pairs if dropped.side == side}
        return [self.writer.discarded(conflict, side) for conflict in conflicts.values()]

    def dropped(self) -> Section:
        items = self._findings("warning", "note", check="lost-edit") + self._discarded("fork")
        head = "## Dropped edits: {}"
        if errors := sum((f.check, f.severity) == ("lost-edit", "error") for f in self.findings):
            head += f"\n\nApart from {count(errors, '`lost-edit` error')} above."
        return _counted(head, "place", items, "place", (2, 6))

    def overruled(self) -> Section:
        head = "## Upstream's lines that rules discarded: {}"
        return _counted(head, "place", self._discarded("upstream"), "place", (4, 9))

    def disabled(self) -> Section:
        items = self._findings("warning", "note", check="disabled")
        return _counted("## Newly disabled on ROCm: {}", "place", items, "place", (3, 7))

    def warnings(self) -> Section:
        items = self._findings("warning")
        are_all = len(items) == summary.with_severity(self.report, "warning")
        what = "audit warning" if are_all else "other audit warning"
        return _counted("## To check: {}", what, items, "finding", (4, 9))

    def remarks(self) -> Section:
        items = self._findings("note")
        return _collapsed(count(len(items), "audit note"), items, "note", (11, 15))

    def unchecked(self) -> Section:
        items = [Foldable(f"- {code_span(path)}") for path in self.report.audit.unchecked]
        title = f"{count(len(items), 'path')} that the audit could not read"
        return _collapsed(title, items, "path", (7,))

    def resolved(self) -> Section:
        done = summary.applied(self.report)
        items = [self.writer.resolved_file(*pair) for pair in summary.by_path(done).items()]
        head = f"## Resolved by rules: {in_files(done)}\n\nBy strategy: {summary.strategies(done)}."
        return Section(head, items, "file", (3,))

    def settled(self) -> Section:
        settled = self.report.settled
        items = []
        for path, in_file in summary.group(settled, lambda each: each.path).items():
            ways = for_markdown(summary.tally(each.how for each in in_file))
            items.append(Foldable(f"- [x] {code_span(path)}: {ways}", size=len(in_file)))
        head = f"## Settled by people: {count(len(settled), 'conflict')}"
        return Section(head, items, "conflict", (7,))

    def by_hand(self) -> Section:
        edits = self.report.hand_edits or ()
        size = f"+{sum(e.added for e in edits):,} -{sum(e.removed for e in edits):,}"
        head = (
            f"## Made by hand: {count(len(edits), 'commit')}, {size}\n\n"
            "This is the part to review line by line. For a merge commit, only what differs "
            "from git's own result is counted."
        )
        return Section(head, list(map(self.writer.hand_edit, edits)), "commit", (3, 10))

    def withheld(self) -> Section:
        items = [
            Foldable(f"- `{each.id}` {code_span(each.path)}: upstream {each.change} it")
            for each in self.report.withheld
        ]
        head = (
            f"## Withheld: {count(len(items), 'path')}\n\nThese keep the fork's version. "
            "To take upstream's: `ifu resolve ID --take upstream`."
        )
        return Section(head, items, "path", (4,))

    def headers(self) -> Section:
        items = [Foldable(f"- {code_span(path)}") for path in self.report.headers]
        title = f"## Headers: {count(len(items), 'file')}\n\n"
        return _collapsed("Files that got or updated AMD's header", items, "file", (10,), title)

    def smoke(self) -> Section:
        if (smoke := self.report.smoke) is None:
            return Section("")
        # A failure's diagnosis is above, among the open items.
        items = [Foldable(self.writer.step(step).forms[0]) for step in smoke.steps]
        head = f"## Smoke: {summary.smoke_total(smoke).text}\n\nOn {code_span(short(smoke.commit))}"
        head += (
            ", which is **not the newest commit**." if summary.smoke_is_stale(self.report) else "."
        )
        return Section(head, items, "step", (0,))

    def culprits(self) -> Section:
        items = [
            Foldable(
                f"- {count(len(caused), 'conflict')}: {self.writer.commit(commit, 'upstream')}"
            )
            for commit, caused, _ in summary.culprits(self.report)[:5]
        ]
        return Section("## Upstream commits behind the most conflicts", items, "commit", (8,))

    def areas(self) -> Section:
        areas = self.report.areas or ()
        total = sum(len(area.commits) for area in areas)
        head = f"## Upstream's {count(total, 'commit')}, by area"
        if (merges := self.report.upstream_commits - total) > 0:
            head += f"\n\nNot counting {count(merges, 'merge commit')}."
        return Section(head, list(map(self.writer.area, areas)), "commit", (8, 12, 16))


def _section_of(finding: Finding) -> str:
    return finding.check if finding.check in _OWN_SECTION and finding.severity != "error" else ""


def _counted(
    head: str, what: str, items: list[Foldable], noun: str, turns: tuple[int, ...]
) -> Section:
    return Section(head.format(count(len(items), what)), items, noun, turns)


def _collapsed(
    label: str, items: list[Foldable], noun: str, turns: tuple[int, ...], above: str = ""
) -> Section:
    return Section(f"{above}<details><summary>{label}</summary>", items, noun, turns, "</details>")
