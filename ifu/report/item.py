"""One conflict, fix or finding, with all that is needed to answer it."""

import shlex
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.merge.candidates import reviewed
from ifu.model.assist import Unreviewed
from ifu.model.conflicts import Conflict
from ifu.model.findings import Finding
from ifu.model.fixes import Fix
from ifu.model.report import Context, Item, Report, Settled, Withheld
from ifu.model.value import decode
from ifu.report import summary
from ifu.report.advice import NextStep
from ifu.report.contexts import with_applied_contexts, with_contexts
from ifu.report.data import (
    Json,
    commit_json,
    conflict_json,
    finding_json,
    fix_json,
    group_json,
    settled_json,
    unreviewed_json,
    withheld_json,
)
from ifu.report.explain import with_outcomes
from ifu.report.patches import candidate_lines, lines_of, patch, side_patches, text_of
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text_items import (
    answer_lines,
    finding_lines,
    fix_lines,
    fixes_lines,
    patch_of_answer,
)
from ifu.report.words import JOINED, commit_line, same_edit, whereabouts
from ifu.session import Session
from ifu.text.markers import format_hunk
from ifu.text.phrases import count, place

_AROUND = 5  # lines on each side of a finding


class ItemPage:
    def __init__(self, session: Session, report: Report, item: Item) -> None:
        if isinstance(item, Conflict):
            read = with_contexts if item.needs_person else with_applied_contexts
            report = read(session, reviewed(session, report, item.path, item.id), item.path)
            item = next((each for each in report.conflicts if each.id == item.id), item)
        elif isinstance(item, Settled):
            report = with_outcomes(session.store, replace(report, settled=(item,), conflicts=()))
        self._store, self._report, self._item = session.store, report, item
        self._group = summary.groups(report).get(item.id)
        sha = item.commit if isinstance(item, Finding | Fix) else ""
        self._behind = walk(session.store, commits=[sha]) if sha else []

    def data(self) -> Json:
        report, item = self._report, self._item
        data: Json = {"type": type(item).__name__.lower(), "branch": report.branch}
        if isinstance(item, Conflict):
            context = report.context(item)
            data |= conflict_json(item, report, self._group)
            data |= {"before": decode(context.before), "after": decode(context.after)}
            data["groups"] = [group_json(self._group)] if self._group else []
        elif isinstance(item, Finding):
            data |= finding_json(item, report.fix_of(item))
            data["code"] = [{"line": number, "text": text} for number, text in self._code(item)]
            data["upstream_commits"] = list(map(commit_json, self._behind))
        elif isinstance(item, Fix):
            data |= fix_json(item) | {"clears": list(map(finding_json, self._cleared_by(item)))}
            data["upstream_commits"] = list(map(commit_json, self._behind))
        elif isinstance(item, Withheld):
            data |= withheld_json(item) | {"patch": text_of(self._withheld_patch(item))}
        elif isinstance(item, Unreviewed):
            data |= unreviewed_json(item) | {"patch": decode(patch_of_answer(self._store, item))}
        else:
            result = self._result(item)
            data |= settled_json(item) | {"result": None if result is None else decode(result)}
        return data | {"next": [step._asdict() for step in self._steps()]}

    def lines(self, terminal: TerminalStyle) -> Iterator[str]:
        item, paint = self._item, terminal.paint
        where = place(item.path, item.line) if isinstance(item, Conflict) else item.path
        head = f"{paint(item.id, 'id')}  {paint(where, 'bold')}"
        if isinstance(item, Conflict):
            yield f"{head}  {paint(item.decision.state, item.decision.state)}  {item.kind}"
            yield from self._conflict(item, terminal)
        elif isinstance(item, Finding):
            yield from finding_lines(replace(item, commit=""), terminal, True)
            yield from (terminal.fact("upstream", commit_line(c), 11) for c in self._behind)
            if item.waiver:
                yield terminal.fact("waived", item.waiver, 11)
            code = (f"{'@' if n == item.line else ' '}{n:5}  {x}" for n, x in self._code(item))
            yield from _block(terminal, "The code", code)
            if fix := self._report.fix_of(item):
                yield from ("", *fix_lines(fix, terminal, with_patch=True))
        elif isinstance(item, Fix):
            yield from fixes_lines([item], terminal, patches=True)
            yield from (terminal.fact("upstream", commit_line(c), 2) for c in self._behind)
            for finding in self._cleared_by(item):
                yield from ("", *finding_lines(finding, terminal, True))
        elif isinstance(item, Withheld):
            yield f"{head}  withheld: upstream {item.change} it"
            yield from _block(terminal, "Upstream's change", self._withheld_patch(item))
        elif isinstance(item, Unreviewed):
            yield from answer_lines([item], terminal, self._store)
        elif isinstance(item, Settled):
            yield f"{head}  settled: {paint(item.how, 'good')}"
            if (result := self._result(item)) is not None and item.conflict:
                yield from _sides(terminal, item.conflict, Context())
                lines = [f" {line}" for line in lines_of(result)]
                yield from _block(terminal, "What the branch has", lines or ["@@ no lines"])
        if steps := self._steps():
            yield from ("", *terminal.commands(steps))

    def _conflict(self, conflict: Conflict, terminal: TerminalStyle) -> Iterator[str]:
        context = self._report.context(conflict)
        facts = [
            ("cause", summary.cause(conflict)),
            ("rule", conflict.decision.rule),
            ("place", whereabouts(context)),
            ("owner", " ".join(context.owners)),
            ("group", same_edit(self._group, conflict) if self._group else ""),
            *((side, commit_line(c)) for side, of in context.commits.items() for c in of),
            *(("declined", f"{names}: {why}") for why, names in summary.refusals(conflict).items()),
        ]
        yield from (terminal.fact(label, text, 2) for label, text in facts if text)
        yield from _sides(terminal, conflict, context)
        if hunk := conflict.hunk:
            marked = lines_of(context.before + format_hunk(hunk) + context.after)
            title = "The hunk" if hunk == conflict.sides else f"The hunk. {JOINED}"
            yield from _block(terminal, title, (f" {line}" for line in marked))
        for number, each in enumerate(conflict.decision.candidates, 1):
            title = f"{number} {each.strategy}: {each.reason}"
            yield from _block(terminal, title, candidate_lines(each) or ["@@ no lines"])

    def _result(self, item: Settled) -> bytes | None:
        return self._report.context(item.conflict).result if item.conflict else None

    def _code(self, finding: Finding) -> list[tuple[int, str]]:
        lines = lines_of(self._store.file(self._report.tree, finding.path) or b"")
        near = slice(max(0, finding.line - 1 - _AROUND), finding.line + _AROUND)
        return list(enumerate(lines, 1))[near] if finding.line else []

    def _cleared_by(self, fix: Fix) -> list[Finding]:
        return [each for each in self._report.audit.findings if each.id in fix.findings]

    def _withheld_patch(self, item: Withheld) -> list[str]:
        return patch(*(self._store.content(e) or b"" for e in (item.old, item.new)))

    def _steps(self) -> list[NextStep]:
        item, report = self._item, self._report
        steps: dict[str, str] = {}
        fix = report.fix_of(item) if isinstance(item, Finding) else item
        if isinstance(fix, Fix) and fix.state == "proposed":
            steps[f"fix {fix.id}"] = "commit the patch"
            steps[f"fix {fix.id} --decline"] = "record that it stays out"
        if isinstance(item, Finding) and not item.waiver:
            steps["waive {} --reason TEXT"] = "accept it"
        if isinstance(item, Conflict) and item.needs_person:
            if item.decision.candidates:
                steps[f"resolve {{}} --take {item.decision.best + 1}"] = "or another number"
            steps["resolve {} --take fork"] = "or upstream"
            if item.hunk:
                steps["resolve {} --text FILE"] = "your own lines in place of the markers"
            if self._group:
                size = count(len(self._group.conflicts), "conflict")
                steps["resolve {} --text FILE --group"] = f"or --take, for all {size}"
        if isinstance(item, Withheld):
            steps["resolve {} --take upstream"] = "or fork, to keep it out"
        if isinstance(item, Unreviewed):
            steps["resolve {} --accept"] = "or --undo"
        if steps and report.scope == "merge" and not report.commit:
            return [NextStep("ifu merge", "makes the branch on which it can be answered")]
        branch = f" --branch {shlex.quote(report.branch)}" if report.branch else ""
        return [NextStep(f"ifu {text.format(item.id)}{branch}", why) for text, why in steps.items()]


def _sides(terminal: TerminalStyle, conflict: Conflict, context: Context) -> Iterator[str]:
    for side, lines in side_patches(conflict, context).items():
        yield from _block(terminal, f"From base to {side}", lines)


def _block(terminal: TerminalStyle, title: str, patch: Iterable[str]) -> Iterator[str]:
    if lines := terminal.patch(patch, 1):
        yield from ("", terminal.flow("", title, "bold"), *lines)
