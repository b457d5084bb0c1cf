"""Single things from a Report, as Markdown. Everything from outside is escaped here."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from ifu.model.assist import Unreviewed
from ifu.model.conflicts import Conflict
from ifu.model.findings import Finding
from ifu.model.fixes import Fix
from ifu.model.objects import Commit
from ifu.model.report import Area, HandEdit, Report
from ifu.model.smoke import StepResult
from ifu.report import summary
from ifu.report.escape import code_block, code_span, for_markdown
from ifu.report.folding import Foldable
from ifu.report.links import Links, safe_url
from ifu.report.patches import lines_of, side_effects, side_patches
from ifu.report.words import clip, dropped_lines
from ifu.text.phrases import at_most, count, place, short

_BLOCK_LINES = 60
_LINE_LENGTH = 300
_STATUS = {"passed": "✅ **passed**", "failed": "❌ **failed**", "not run": "⏸️ **not run**"}


def prose(text: str) -> str:
    """ifu's own messages put names in backticks. Those stay code; nothing else is markup."""
    parts = clip(text, 4 * _LINE_LENGTH).split("`")
    if len(parts) % 2 == 0 or not all(part.strip() for part in parts[1:-1]):
        return for_markdown("`".join(parts))
    return "".join(
        code_span(part) if number % 2 else _keeping_spaces(part)
        for number, part in enumerate(parts)
    ).strip()


def _keeping_spaces(text: str) -> str:
    before, after = (" " if end.isspace() else "" for end in (text[:1], text[-1:]))
    return before + for_markdown(text) + after


def link(label: str, url: str) -> str:
    return f"[{label}]({url})" if url else label


def under(item: str, *blocks: str) -> str:
    """A list item with these blocks inside it."""
    inside = [indent(block, "  ") for block in blocks if block]
    return "\n".join([item, *inside])


def folded(label: str, *blocks: str) -> str:
    """`label` is HTML, so it may hold no text from outside."""
    inside = "\n\n".join(filter(None, blocks))
    return f"<details><summary>{label}</summary>\n\n{inside}\n\n</details>\n" if inside else ""


def block(lines: Sequence[str], language: str = "", most: int = _BLOCK_LINES) -> str:
    shown = [clip(line, _LINE_LENGTH) for line in at_most(lines, most, "... ", "line")]
    return code_block("\n".join(shown), language) if shown else ""


class MarkdownWriter:
    """Each item has its forms for folding, from shortest to fullest."""

    def __init__(self, report: Report, links: Links) -> None:
        self.report, self.links = report, links

    def file(self, path: str, line: int = 0, label: str = "") -> str:
        url = self.links.file(self.report.commit, path, line)
        return link(label or code_span(place(path, line)), url)

    def sha(self, sha: str, side: str) -> str:
        return link(code_span(short(sha)), self.links.commit_of(side, sha))

    def commit(self, commit: Commit, side: str) -> str:
        subject = for_markdown(clip(commit.subject, 100))
        return f"{self.sha(commit.sha, side)} {subject} ({for_markdown(commit.author)})"

    def behind(self, sha: str) -> str:
        return f" (upstream's {self.sha(sha, 'upstream')})" if sha else ""

    def open_file(self, path: str, conflicts: list[Conflict]) -> Foldable:
        contexts = [self.report.context(conflict) for conflict in conflicts]
        people = []
        if contexts[0].owners:
            people.append(f"owner {', '.join(map(code_span, contexts[0].owners))}")
        authors = Counter(commit.author for each in contexts for commit in each.fork_commits)
        if busiest := [name for name, _ in authors.most_common(3)]:
            people.append(f"fork's edits by {for_markdown(', '.join(busiest))}")
        first = conflicts[0]
        name = self.file(path, first.line, code_span(path)) if first.line else code_span(path)
        head = " · ".join([f"- [ ] {name}", count(len(conflicts), "conflict"), *people])
        lines = list(map(self.conflict_line, conflicts))
        details = map(under, lines, map(self.conflict_details, conflicts))
        return Foldable(head, under(head, *lines), under(head, *details), size=len(conflicts))

    def conflict_line(self, conflict: Conflict) -> str:
        decision, context = conflict.decision, self.report.context(conflict)
        where = []
        if conflict.line:
            where.append(self.file(conflict.path, conflict.line, f"line {conflict.line}"))
        if conflict.kind != "text":
            where.append(conflict.kind)
        if context.function:
            where.append(f"in {code_span(context.function)}")
        state = "**open**" if decision.state == "open" else f"proposed by `{decision.strategy}`"
        return f"- `{conflict.id}` {', '.join(where)}: {state}. {prose(summary.cause(conflict))}"

    def conflict_details(self, conflict: Conflict) -> str:
        context = self.report.context(conflict)
        patches = side_patches(conflict, context)
        blocks = [f"Guard: {code_span(context.guard)}"] if context.guard else []
        for side, commits in context.commits.items():
            listed = _some([f"- {self.commit(commit, side)}" for commit in commits], 3)
            blocks += [f"**Base to {side}**", listed, block(patches.get(side, []), "diff", 30)]
        candidates = conflict.decision.candidates
        first = conflict.decision.best + 1
        for best in candidates[first - 1 : first]:
            blocks.append(f"**Candidate {first}**, `{best.strategy}`: {prose(best.reason)}")
            blocks += [block(lines_of(best.text), most=30), block(side_effects(best), "diff", 30)]
        if others := [
            f"{n} `{each.strategy}`" for n, each in enumerate(candidates, 1) if n != first
        ]:
            blocks.append(f"**Other candidates:** {', '.join(others)}")
        if refusals := summary.refusals(conflict).items():
            blocks += ["**Declined**", "\n".join(f"- {who}: {prose(why)}" for why, who in refusals)]
        return folded("Patches, commits and candidates", *blocks)

    def finding(self, finding: Finding) -> Foldable:
        box = "[ ] " if finding.severity == "error" else ""
        where = self.file(finding.path, finding.line)
        line = f"- {box}{where} {code_span(finding.check)}: {prose(finding.message)}"
        line += self.behind(finding.commit)
        evidence = [text for piece in finding.evidence for text in piece.splitlines()]
        fix = finding.fix and f"Fix: {prose(finding.fix)}"
        identity = finding.id and f"Its id, for a waiver: {code_span(finding.id)}"
        details = folded("Evidence and fix", block(evidence, most=12), fix, identity)
        return Foldable(line, under(line, details))

    def fix(self, fix: Fix) -> Foldable:
        line = f"- {code_span(fix.id)} {code_span(fix.path)} `{fix.kind}`: {prose(fix.reason)}"
        line += self.behind(fix.commit)
        return _with_patch(line, fix.patch)

    def resolved_file(self, path: str, conflicts: list[Conflict]) -> Foldable:
        line = f"- {code_span(path)}: {summary.strategies(conflicts)}"
        if rules := summary.rules(conflicts):
            line += f", by rule {code_span(rules)}"
        dropped = summary.discarded(conflicts)
        if total := sum(len(lines.lines) for _, lines in dropped):
            line += f"; **discards {count(total, 'line')}**"
        return Foldable(line)

    def accepted(self, conflict: Conflict) -> Foldable:
        return Foldable(f"- {self.place(conflict)}: `{conflict.decision.strategy}`")

    def place(self, conflict: Conflict) -> str:
        """A path without markers may be gone from the tree, so it gets no link."""
        return (
            self.file(conflict.path, conflict.line) if conflict.line else code_span(conflict.path)
        )

    def discarded(self, conflict: Conflict, side: str) -> Foldable:
        dropped = [d for _, d in summary.discarded([conflict]) if d.side == side]
        lines = [f"-{line}" for each in dropped for line in dropped_lines(each)]
        where = self.place(conflict)
        line = f"- {where}: `{conflict.decision.strategy}` discarded {count(len(lines), 'line')}"
        return Foldable(line, under(line, block(lines, "diff")))

    def step(self, step: StepResult) -> Foldable:
        parts = [f"- {_STATUS[step.status]} {for_markdown(summary.step_title(step))}"]
        if step.reason:
            parts.append(prose(step.reason))
        parts += [link("log", url)] if (url := safe_url(step.log)) else []
        line = " · ".join(parts)
        error = block(step.diagnosis.message.splitlines(), most=15) if step.diagnosis else ""
        facts = [f"- {label}: {prose(text)}" for label, text in summary.diagnosis_facts(step)]
        return Foldable(line, under(line, error, *facts))

    def unreviewed(self, items: Sequence[Unreviewed]) -> Foldable:
        """What one commit answers."""
        commit, answer = items[0].commit, items[0].answer
        paths = ", ".join(map(code_span, dict.fromkeys(each.path for each in items)))
        ids = " ".join(code_span(each.id) for each in items)
        (_, by), *said = summary.answer_facts(answer)
        facts = [f"- {label}: {prose(text)}" for label, text in said]
        line = f"- [ ] {paths} {ids} in {self.sha(commit, 'fork')}, by {prose(by)}"
        lost = folded("Lines that it lacks, word for word", block(answer.lost))
        forms = (line, under(line, *facts), under(line, *facts, lost and f"\n{lost}"))
        return Foldable(*forms, size=len(items))

    def hand_edit(self, edit: HandEdit) -> Foldable:
        size = f"{count(edit.files, 'file')}, +{edit.added:,} -{edit.removed:,}"
        return _with_patch(f"- {self.commit(edit.commit, 'fork')}: {size}", edit.patch)

    def area(self, area: Area) -> Foldable:
        line = f"- {code_span(area.folder)}: {count(len(area.commits), 'commit')}"
        commits = [f"- {self.commit(commit, 'upstream')}" for commit in area.commits]
        forms = (folded("Newest", _some(commits, 5)), folded("Commits", "\n".join(commits)))
        fuller = [under(line, form) for form in forms[len(commits) <= 5 :]]
        return Foldable(line, *fuller, size=len(area.commits))


def _with_patch(line: str, patch: bytes) -> Foldable:
    return Foldable(line, under(line, folded("Patch", block(lines_of(patch), "diff", 200))))


def _some(items: Sequence[str], most: int) -> str:
    return "\n".join(at_most(items, most, "- "))
