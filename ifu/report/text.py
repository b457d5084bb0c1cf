"""The Report for a terminal or a log. It imports no rich, which would double a merge's time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from ifu.audit.model import Finding
from ifu.merge.model import Conflict
from ifu.report import summary
from ifu.report.escape import for_terminal, one_line
from ifu.report.model import Report
from ifu.report.words import (
    clip,
    commit_line,
    count,
    dropped_lines,
    in_files,
    place,
    short,
    whereabouts,
    whose,
)

# brief: a line for each conflict. normal: its context too. full: nothing is left out.
Detail = Literal["brief", "normal", "full"]

_CODES = {"bold": 1, "dim": 2, "bad": 31, "good": 32, "warn": 33, "id": 36}
_TONES = {
    **dict.fromkeys(("open", "error", "failed", "-"), "bad"),
    **dict.fromkeys(("proposed", "warning", "not run"), "warn"),
    **dict.fromkeys(("passed", "+"), "good"),
    **dict.fromkeys(("note", "@"), "dim"),
}
_FEW_CONFLICTS = 5  # up to this many, patches are shown unasked
_LINE_LENGTH = 300  # generated files have lines of any length


def render_text(report: Report, detail: Detail = "normal", colour: bool = False) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _Page(report, detail, colour).lines())


class _Page:
    """The totals come last, where a terminal leaves them in sight."""

    def __init__(self, report: Report, detail: Detail, colour: bool) -> None:
        self.report, self.detail, self.colour = report, detail, colour
        few = len(report.open_conflicts) <= _FEW_CONFLICTS
        self.shows_code = detail == "full" or (detail == "normal" and few)

    def paint(self, text: str, style: str = "") -> str:
        """All text from outside passes through here."""
        text = one_line(text if self.detail == "full" else clip(text, _LINE_LENGTH))
        code = _CODES.get(_TONES.get(style, style))
        return f"\x1b[{code}m{text}\x1b[0m" if code and text and self.colour else text

    def lines(self) -> Iterator[str]:
        report = self.report
        yield self.paint(summary.title(report), "bold")
        if summary.nothing_merged(report):
            if report.pull_request:
                yield f"  {self.paint(report.pull_request)}"
            yield from (*self.notes(), *self.next_steps())
            return
        left, done = report.open_conflicts, summary.applied(report)
        sections = {
            f"Resolved by rules: {in_files(done)}": self.resolved(done),
            "Settled by people": self.settled(),
            "Withheld: upstream's changes that were kept out": self.withheld(),
            "Headers": self.some([f"  {self.paint(path)}" for path in report.headers], 5),
            f"Left for a person: {in_files(left)}": self.left(left),
            "Upstream commits behind the most conflicts": self.culprits(),
            "Audit": self.audit(),
            "Smoke": self.smoke(),
            "Notes": self.notes(),
            "Summary": self.totals(),
        }
        for heading, section in sections.items():
            if body := list(section):
                yield from ("", self.paint(heading, "bold"), *body)
        yield from ("", self.paint(*summary.verdict(report)))
        yield from self.next_steps()

    def next_steps(self) -> Iterator[str]:
        steps = summary.next_steps(self.report)
        width = max((len(step.command) for step in steps), default=0)
        for command, purpose in steps:
            yield f"  {self.paint(command.ljust(width), 'id')}  {self.paint(purpose, 'dim')}"

    def some(self, lines: Sequence[str], most: int, indent: int = 2) -> Iterator[str]:
        if self.detail == "full" or len(lines) <= most + 1:
            yield from lines
        else:
            yield from lines[:most]
            yield " " * indent + self.paint(f"... and {len(lines) - most:,} more", "dim")

    def fact(self, label: str, text: str, indent: int = 12) -> str:
        return f"{' ' * indent}{self.paint(label.ljust(8), 'dim')} {self.paint(text)}"

    def resolved(self, conflicts: list[Conflict]) -> Iterator[str]:
        for path, in_file in summary.by_path(conflicts).items():
            how = self.paint(summary.strategies(in_file), "good")
            yield f"  {self.paint(path)}  {how}  {self.paint(summary.rules(in_file), 'dim')}"
            if self.detail == "full":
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

    def left(self, conflicts: list[Conflict]) -> Iterator[str]:
        for path, in_file in summary.by_path(conflicts).items():
            owners = " ".join(self.report.context(in_file[0]).owners)
            yield f"  {self.paint(path, 'bold')}  {self.paint(owners, 'dim')}"
            for conflict in in_file:
                yield self.headline(conflict)
                if self.detail != "brief":
                    yield from self.context(conflict)

    def headline(self, conflict: Conflict) -> str:
        state = conflict.decision.state
        where = f"line {conflict.line}" if conflict.line else ""
        what = ", ".join(filter(None, (where, "" if conflict.kind == "text" else conflict.kind)))
        why = summary.cause(conflict)
        if state != "open":
            why = f"{conflict.decision.strategy}: {why}"
        identity = self.paint(conflict.id, "id")
        return f"    {identity}  {self.paint(state.ljust(8), state)} {what:9}  {self.paint(why)}"

    def context(self, conflict: Conflict) -> Iterator[str]:
        from ifu.report.patches import lines_of, side_effects, side_patches

        context = self.report.context(conflict)
        if inside := whereabouts(context):
            yield self.fact("place", inside)
        patches = side_patches(conflict, context) if self.shows_code else {}
        sides = {"fork": context.fork_commits, "upstream": context.upstream_commits}
        for side, commits in sides.items():
            facts = [self.fact("" if n else side, commit_line(c)) for n, c in enumerate(commits)]
            yield from self.some(facts or [self.fact(side, "")] * bool(patches), 2, 21)
            yield from self.code(patches.get(side, []))
        for number, (reason, names) in enumerate(summary.refusals(conflict).items()):
            if self.shows_code:
                yield self.fact("" if number else "declined", f"{names}: {reason}")
        for number, candidate in enumerate(conflict.decision.candidates, 1):
            yield self.fact(f"take {number}", f"{candidate.strategy}: {candidate.reason}")
            if self.detail == "full":
                text = [f" {line}" for line in lines_of(candidate.text)]
                yield from self.code(text + side_effects(candidate))

    def code(self, patch: Iterable[str]) -> Iterator[str]:
        lines = [" " * 21 + self.paint(line.expandtabs(4), line[:1]) for line in patch]
        return self.some(lines, 12, 21)

    def culprits(self) -> Iterator[str]:
        found = summary.culprits(self.report)
        lines = [
            f"  {count(len(conflicts), 'conflict'):>14}  {self.paint(commit_line(commit))}"
            for commit, conflicts, _ in found
        ]
        yield from self.some(lines, 5)
        if worst := summary.worth_merging_alone(self.report, found):
            sha = short(worst.sha)
            yield f"  To merge {sha} on its own, land `--upstream {sha}^`, then `--upstream {sha}`."

    def audit(self) -> Iterator[str]:
        audit = self.report.audit
        findings = summary.worst_first(audit.findings)
        thorough = self.report.scope == "audit" or self.detail == "full"
        for finding in findings:
            if thorough or finding.severity != "note":
                yield from self.finding(finding, thorough or finding.severity == "error")
        if not thorough and (notes := [f.check for f in findings if f.severity == "note"]):
            label = self.paint(count(len(notes), "note"), "note")
            yield f"  {label}: {summary.tally(notes)}. `ifu audit` lists them."
        if self.detail == "full":
            for finding in audit.waived:
                yield self.fact(
                    "waived", f"{place(finding.path, finding.line)}  {finding.check}", 2
                )
        yield from self.some([self.fact("unchecked", path, 2) for path in audit.unchecked], 5)

    def finding(self, finding: Finding, with_evidence: bool) -> Iterator[str]:
        severity = self.paint(finding.severity.ljust(7), finding.severity)
        where = self.paint(place(finding.path, finding.line), "bold")
        yield f"  {severity}  {where}  {finding.check}  {self.paint(finding.id, 'id')}"
        yield from (" " * 11 + self.paint(line) for line in finding.message.split("\n"))
        if with_evidence:
            evidence = [line for text in finding.evidence for line in text.splitlines()]
            yield from self.some([" " * 13 + self.paint(x, "dim") for x in evidence], 6, 13)
            facts = (("upstream", short(finding.commit)), ("fix", finding.fix))
            yield from (self.fact(label, text, 11) for label, text in facts if text)

    def smoke(self) -> Iterator[str]:
        if (smoke := self.report.smoke) is None:
            return
        if summary.smoke_is_stale(self.report):
            yield "  " + self.paint(f"These are for {short(smoke.commit)}, not the tip.", "warn")
        for step in smoke.steps:
            status = self.paint(step.status.ljust(7), step.status)
            yield f"  {status}  {self.paint(summary.step_title(step))}  {self.paint(step.reason)}"
            if step.diagnosis:
                error = step.diagnosis.message.splitlines()
                yield from self.some([" " * 11 + self.paint(x, "bad") for x in error], 10, 11)
            yield from (self.fact(*fact, 11) for fact in summary.diagnosis_facts(step))
            if step.log and (step.status == "failed" or self.report.scope == "smoke"):
                yield self.fact("log", step.log, 11)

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
