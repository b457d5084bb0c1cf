"""The Report for a terminal or a log."""

from collections.abc import Iterable, Iterator
from typing import Literal

from ifu.model.conflicts import Conflict
from ifu.model.report import Report
from ifu.report import advice, summary
from ifu.report.escape import for_terminal
from ifu.report.patches import candidate_lines, side_patches
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text_items import (
    audit_lines,
    fixes_lines,
    smoke_lines,
    unanswered_lines,
    unreviewed_lines,
)
from ifu.report.words import commit_line, dropped_lines, in_files, same_edit, whereabouts, whose
from ifu.text.phrases import count, short

# brief: a line for each conflict. normal: its context too. full: nothing is left out.
# patches: brief, but with the patch of each fix.
Detail = Literal["brief", "patches", "normal", "full"]

_FEW_CONFLICTS = 5  # up to this many, patches are shown unasked
_FACTS, _CODE = 12, 21  # the columns where a conflict's labels and its code start


def render_text(
    report: Report, detail: Detail = "normal", colour: bool = False, width: int = 0
) -> str:
    page = _TextReport(report, detail, TerminalStyle(colour, width, complete=detail == "full"))
    return "".join(f"{line.rstrip()}\n" for line in page.lines())


class _TextReport:
    """The totals come last, where a terminal leaves them in sight."""

    def __init__(self, report: Report, detail: Detail, terminal: TerminalStyle) -> None:
        self.report, self.terminal = report, terminal
        self.is_brief, self.is_full = detail in ("brief", "patches"), detail == "full"
        self.shows_fixes = detail in ("patches", "full")
        self.paint, self.some = terminal.paint, terminal.some
        self.groups = summary.groups(report)
        few = len(report.open_conflicts) <= _FEW_CONFLICTS
        self.shows_code = detail == "full" or (detail == "normal" and few)

    def lines(self) -> Iterator[str]:
        report = self.report
        next_steps = self.terminal.commands(advice.next_steps(report))
        yield self.paint(summary.title(report), "bold")
        if summary.nothing_merged(report):
            if report.pull_request:
                yield f"  {self.paint(report.pull_request)}"
            yield from (*self.notes(), *next_steps)
            return
        left, done = report.open_conflicts, summary.applied(report)
        taken = summary.accepted(report)
        sections = {
            f"Resolved by rules: {in_files(done)}": self.resolved(done),
            f"Accepted by --accept-proposals, unchecked: {in_files(taken)}": self.resolved(taken),
            "Settled by people": self.settled(),
            "Withheld: upstream's changes that were kept out": self.withheld(),
            "Headers": self.headers(),
            "Drafted by a model, unreviewed": unreviewed_lines(report.unreviewed, self.terminal),
            "Not answered by the model": unanswered_lines(report.assist, self.terminal),
            f"Left for a person: {in_files(left)}": self.left(left),
            "Upstream commits behind the most conflicts": self.culprits(),
            "Audit": audit_lines(report, self.terminal, self.is_brief),
            "Fixes": fixes_lines(report.fixes, self.terminal, self.shows_fixes),
            "Smoke": smoke_lines(report, self.terminal),
            "Notes": self.notes(),
            "Summary": self.totals(),
        }
        for heading, section in sections.items():
            if body := list(section):
                yield from ("", self.paint(heading, "bold"), *body)
        yield from ("", self.paint(*summary.verdict(report)))
        yield from next_steps

    def fact(self, label: str, text: str) -> str:
        return self.terminal.fact(label, text, _FACTS)

    def resolved(self, conflicts: list[Conflict]) -> Iterator[str]:
        for path, in_file in summary.by_path(conflicts).items():
            how = self.paint(summary.strategies(in_file), "good")
            yield f"  {self.paint(path)}  {how}  {self.paint(summary.rules(in_file), 'dim')}"
            if self.is_full:
                yield from map(self.headline, in_file)
            for conflict, dropped in summary.discarded(in_file):
                where = f" at line {conflict.line}" if conflict.line else ""
                yield "    " + self.paint(f"discards {whose(dropped)}{where}:", "warn")
                lines = [f"      {self.paint(x, 'dim')}" for x in dropped_lines(dropped)]
                yield from self.some(lines, 5, 6)

    def settled(self) -> Iterator[str]:
        for path, in_file in summary.group(self.report.settled, lambda s: s.path).items():
            ways = summary.tally(settled.how for settled in in_file)
            yield f"  {self.paint(path)}  {self.paint(ways, 'good')}"

    def withheld(self) -> Iterator[str]:
        for item in self.report.withheld:
            yield f"  {self.paint(item.id, 'id')}  {item.change:7}  {self.paint(item.path)}"

    def headers(self) -> Iterator[str]:
        if not self.is_brief:
            yield from self.some([f"  {self.paint(path)}" for path in self.report.headers], 5)

    def left(self, conflicts: list[Conflict]) -> Iterator[str]:
        for path, in_file in summary.by_path(conflicts).items():
            owners = " ".join(self.report.context(in_file[0]).owners)
            yield f"  {self.paint(path, 'bold')}  {self.paint(owners, 'dim')}"
            for conflict in in_file:
                yield self.headline(conflict)
                if not self.is_brief:
                    yield from self.context(conflict)

    def headline(self, conflict: Conflict) -> str:
        state = conflict.decision.state
        where = f"line {conflict.line}" if conflict.line else ""
        what = ", ".join(filter(None, (where, "" if conflict.kind == "text" else conflict.kind)))
        why = summary.cause(conflict)
        if state != "open":
            why = f"{conflict.decision.strategy}: {why}"
        identity = self.paint(conflict.id, "id")
        return self.terminal.flow(
            f"    {identity}  {self.paint(state.ljust(8), state)} {what:9}  ", why
        )

    def context(self, conflict: Conflict) -> Iterator[str]:
        context = self.report.context(conflict)
        if inside := whereabouts(context):
            yield self.fact("place", inside)
        if group := self.groups.get(conflict.id):
            yield self.fact("group", same_edit(group, conflict))
        patches = side_patches(conflict, context) if self.shows_code else {}
        for side, commits in context.commits.items():
            facts = [self.fact("" if n else side, commit_line(c)) for n, c in enumerate(commits)]
            yield from self.some(facts or ([self.fact(side, "")] if patches else []), 2, _CODE)
            yield from self.code(patches.get(side, []))
        candidates = list(enumerate(conflict.decision.candidates, 1))
        candidates.sort(key=lambda pair: pair[0] != conflict.decision.best + 1)
        if not self.shows_code:
            if names := ", ".join(f"{number} {each.strategy}" for number, each in candidates):
                yield self.fact("take", names)
            return
        for number, (reason, names) in enumerate(summary.refusals(conflict).items()):
            yield self.fact("" if number else "declined", f"{names}: {reason}")
        for number, candidate in candidates:
            yield self.fact(f"take {number}", f"{candidate.strategy}: {candidate.reason}")
            if self.is_full:
                yield from self.code(candidate_lines(candidate))

    def code(self, patch: Iterable[str]) -> Iterator[str]:
        return self.some(self.terminal.patch(patch, _CODE), 12, _CODE)

    def culprits(self) -> Iterator[str]:
        found = summary.culprits(self.report)
        lines = [
            f"  {count(len(conflicts), 'conflict'):>14}  {self.paint(commit_line(commit))}"
            for commit, conflicts, _ in found
        ]
        yield from self.some(lines, 5)
        if worst := advice.worth_merging_alone(self.report, found):
            sha = short(worst.sha)
            yield f"  To merge {sha} on its own, land `--upstream {sha}^`, then `--upstream {sha}`."

    def notes(self) -> Iterator[str]:
        """Never clipped: a note may end in the command to run."""
        for note in summary.notes(self.report):
            yield from (f"  {line}" for line in for_terminal(note).split("\n"))

    def totals(self) -> Iterator[str]:
        report = self.report
        rows = summary.totals(report)
        if report.branch and report.commit and report.scope == "merge":
            rows.append(
                summary.Total("Branch", f"{report.branch} at {short(report.commit)}", "plain")
            )
        if report.pull_request:
            rows.append(summary.Total("Pull request", report.pull_request, "plain"))
        width = max((len(row.label) for row in rows), default=0)
        for label, text, tone in rows:
            yield f"  {label:{width}}  {self.paint(text, tone)}"
