"""What every rendering says about a Report as a whole: its totals, groups and verdict."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeVar, get_args

from ifu.model.assist import AssistResult, ModelAnswer, TaskOutcome, TaskState, Unreviewed
from ifu.model.conflicts import Conflict, Dropped, State
from ifu.model.findings import SEVERITIES, Finding, Severity
from ifu.model.objects import Commit
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult, Status, StepResult
from ifu.report.words import in_files
from ifu.resolve.groups import ConflictGroup, groups_of
from ifu.text.phrases import count, duration, place, short, some_of

T = TypeVar("T")
Tone = Literal["good", "warn", "bad", "plain"]
_MOST_PATHS = 10


class Total(NamedTuple):
    label: str
    text: str
    tone: Tone


class ConflictCause(NamedTuple):
    """An upstream commit, the conflicts that it is behind, and how many have no other cause."""

    commit: Commit
    conflicts: list[Conflict]
    alone: int


def group(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    by_key: dict[str, list[T]] = {}
    for item in items:
        by_key.setdefault(key(item), []).append(item)
    return by_key


def by_path(conflicts: Iterable[Conflict]) -> dict[str, list[Conflict]]:
    return group(conflicts, lambda conflict: conflict.path)


def groups(report: Report) -> dict[str, ConflictGroup]:
    """Of each listed conflict that has one. Its members count whether they are listed or not."""
    found = groups_of(report.whole.open_conflicts)
    return {each.id: found[each.id] for each in report.conflicts if each.id in found}


def by_commit(answers: Iterable[Unreviewed]) -> list[list[Unreviewed]]:
    return list(group(answers, lambda each: each.commit).values())


def unanswered(result: AssistResult | None) -> list[TaskOutcome]:
    return [task for task in (result.tasks if result else ()) if task.state != "answered"]


def steps_with(report: Report, status: Status) -> list[StepResult]:
    return [step for step in (report.smoke.steps if report.smoke else ()) if step.status == status]


def applied(report: Report) -> list[Conflict]:
    return [c for c in report.conflicts if not c.needs_person and not c.decision.accepted]


def accepted(report: Report) -> list[Conflict]:
    """What --accept-proposals took. Each is a guess, and never passes for a rule's."""
    return [conflict for conflict in report.conflicts if conflict.decision.accepted]


def tally(names: Iterable[str]) -> str:
    """Such as `header (3), union`."""
    counted = Counter(names).most_common()
    return ", ".join(f"{name} ({times})" if times > 1 else name for name, times in counted)


def strategies(conflicts: Iterable[Conflict]) -> str:
    return tally(conflict.decision.strategy for conflict in conflicts)


def refusals(conflict: Conflict) -> dict[str, str]:
    """Each reason to decline, with the strategies that gave it."""
    by_reason = group(conflict.decision.declined, lambda declined: declined.reason)
    return {reason: ", ".join(d.strategy for d in same) for reason, same in by_reason.items()}


def rules(conflicts: Iterable[Conflict]) -> str:
    return ", ".join(dict.fromkeys(filter(None, (c.decision.rule for c in conflicts))))


def discarded(conflicts: Iterable[Conflict]) -> list[tuple[Conflict, Dropped]]:
    """The lines that applied strategies left out."""
    return [
        (conflict, dropped)
        for conflict in conflicts
        if not conflict.needs_person
        for candidate in conflict.decision.candidates[:1]
        for dropped in candidate.dropped
        if dropped.lines
    ]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (SEVERITIES.index(f.severity), f.path, f.line))


def culprits(report: Report) -> list[ConflictCause]:
    """Upstream's commits that are behind more than one open conflict, worst first."""
    behind: dict[Commit, list[Conflict]] = {}
    for conflict in report.open_conflicts:
        for commit in report.context(conflict).upstream_commits:
            behind.setdefault(commit, []).append(conflict)
    found = [
        ConflictCause(
            commit, caused, sum(len(report.context(c).upstream_commits) == 1 for c in caused)
        )
        for commit, caused in behind.items()
        if len(caused) > 1
    ]
    return sorted(found, key=lambda culprit: (-len(culprit.conflicts), -culprit.alone))


def nothing_merged(report: Report) -> bool:
    """Upstream has nothing new, its very next commit needs a person, or the merge was skipped."""
    report = report.whole
    is_empty = not (report.conflicts or report.unreviewed or report.audit.findings or report.smoke)
    return report.scope == "skipped" or (
        report.scope == "merge" and report.plan.up_to_date and is_empty
    )


def title(report: Report) -> str:
    plan = report.plan
    if report.scope == "smoke":
        return f"Smoke test of {short(report.smoke.commit if report.smoke else report.commit)}"
    upstream, fork = _named(plan.source, plan.upstream), _named(plan.target, plan.fork)
    if report.scope == "audit":
        return f"Audit of the merge of upstream {upstream} into {fork}"
    if report.scope == "skipped":
        return f"Skipped: upstream {upstream} was not merged into {fork}."
    if nothing_merged(report) and plan.blocked_by:
        return (
            f"Nothing was merged: upstream's next commit, {short(plan.blocked_by)}, needs a person."
        )
    if nothing_merged(report):
        return f"Nothing new upstream: {fork} already has {upstream}."
    return f"{'Merge of' if report.commit else 'Dry run: merge of'} upstream {upstream} into {fork}"


def _named(name: str, sha: str) -> str:
    return short(sha) if sha.startswith(name) or name == "fork" else f"{name} ({short(sha)})"


def totals(listed: Report) -> list[Total]:
    report, rows = listed.whole, []
    if report.scope == "merge":
        if report.upstream_commits:
            commits = count(report.upstream_commits, "commit")
            rows.append(Total("Upstream", f"{commits} since {short(report.plan.base)}", "plain"))
        rows.append(_conflict_total(report))
    if report.scope != "smoke":
        rows += [_fix_total(report)] if report.fixes else []
        rows.append(_audit_total(report))
    if report.unreviewed:
        rows.append(Total("Unreviewed", f"{len(report.unreviewed):,} answered by a model", "warn"))
    if report.assist:
        rows.append(model_total(report.assist))
    if report.withheld:
        rows.append(Total("Withheld", count(len(report.withheld), "path"), "plain"))
    if report.headers:
        rows.append(Total("Headers", count(len(report.headers), "file"), "plain"))
    if report.smoke is not None:
        rows.append(smoke_total(report.smoke))
    if listed.unfiltered:
        shown = f"{len(listed.items):,} of {count(len(report.items), 'item')} are listed"
        rows.append(Total("Filter", shown, "plain"))
    return rows


def model_total(used: AssistResult) -> Total:
    tasks = _by_state((task.state for task in used.tasks), TaskState) or "no task"
    spent = [count(used.requests, "request")]
    if used.tokens:
        spent.append(count(used.tokens, "token"))
    text = f"{used.by}: {tasks}; {', '.join(spent)}, {duration(used.seconds)}"
    return Total("Model", text, "bad" if used.fault else "plain")


def answer_facts(answer: ModelAnswer) -> list[tuple[str, str]]:
    unsaid = "which did not say how sure it is"
    by = [answer.by, unsaid if answer.confidence is None else f"{answer.confidence}% sure"]
    by += [count(answer.tokens, "token")] if answer.tokens else []
    facts = (
        ("by", ", ".join(filter(None, by))),
        ("reason", answer.reason),
        ("drops", answer.drops),
    )
    return [(label, text) for label, text in facts if text]


def _conflict_total(report: Report) -> Total:
    states = Counter(conflict.decision.state for conflict in report.conflicts)
    guessed = len(accepted(report))
    parts = _nonzero(
        ("resolved by rules", len(applied(report))),
        ("accepted unchecked", guessed),
        ("settled by people", len(report.settled)),
        ("drafted by a model", sum(each.answer.kind == "conflicts" for each in report.unreviewed)),
        ("proposed", states["proposed"]),
        ("open", states["open"]),
    )
    tone: Tone = "bad" if states["open"] else "warn" if states["proposed"] or guessed else "good"
    return Total("Conflicts", parts or "none", tone)


def _fix_total(report: Report) -> Total:
    states = [fix.state for fix in report.fixes]
    return Total("Fixes", _by_state(states, State), "good" if {*states} == {"applied"} else "warn")


def with_severity(report: Report, severity: Severity) -> int:
    return sum(finding.severity == severity for finding in report.audit.findings)


def _audit_total(report: Report) -> Total:
    found = Counter[str](finding.severity for finding in report.audit.findings)
    parts = [count(number, name) for name in SEVERITIES if (number := found.get(name))]
    parts = parts or ["no findings"]
    if report.audit.waived:
        parts.append(f"{len(report.audit.waived):,} waived")
    if report.audit.unchecked:
        parts.append(f"{count(len(report.audit.unchecked), 'path')} unchecked")
    doubtful = found["warning"] or report.audit.unchecked
    tone: Tone = "bad" if found["error"] else "warn" if doubtful else "good"
    return Total("Audit", ", ".join(parts), tone)


def smoke_total(smoke: SmokeResult) -> Total:
    text = _by_state((step.status for step in smoke.steps), Status)
    tone: Tone = "bad" if smoke.failed else "good" if text and smoke.passed else "warn"
    return Total("Smoke", text or "no steps are configured", tone)


def _nonzero(*parts: tuple[str, int]) -> str:
    return ", ".join(f"{number:,} {label}" for label, number in parts if number)


def _by_state(states: Iterable[str], kind: object) -> str:
    """In the order of `kind`, which is their Literal."""
    found = Counter(states)
    return _nonzero(*((state, found[state]) for state in get_args(kind)))


def _blockers(report: Report) -> list[str]:
    """What needs a person."""
    errors, warnings = with_severity(report, "error"), with_severity(report, "warning")
    failed = len(steps_with(report, "failed"))
    clashes, drafts = len(report.target_conflicts), len(report.unreviewed)
    found = (
        (len(report.open_conflicts), in_files(report.open_conflicts)),
        (drafts, f"{count(drafts, 'unreviewed answer')} of a model"),
        (clashes, f"{count(clashes, 'file')} in conflict with the target"),
        (errors, count(errors, "audit error")),
        (warnings if report.fail_on == "warning" else 0, count(warnings, "audit warning")),
        (failed, count(failed, "failed smoke step")),
    )
    return [text for number, text in found if number]


def smoke_is_stale(report: Report) -> bool:
    return bool(report.smoke and report.commit and report.smoke.commit != report.commit)


def verdict(report: Report) -> tuple[str, Tone]:
    report = report.whole
    warnings = with_severity(report, "warning")
    doubts = [f"{count(warnings, 'audit warning')} to check"] if warnings else []
    also = f" Also {doubts[0]}." if doubts and report.fail_on == "error" else ""
    if found := _blockers(report):
        return f"Needs a person: {', '.join(found)}.{also}", "bad"
    smoke = report.smoke
    if smoke and smoke.fault:
        return f"The smoke test could not finish: {smoke.fault}{also}", "bad"
    if smoke and smoke.pending:
        return f"The smoke test is still running.{also}", "warn"
    if smoke and not smoke.passed:
        waiting = len(steps_with(report, "not run"))
        doubts.append(f"{count(waiting, 'smoke step')} did not run")
    elif smoke_is_stale(report):
        doubts.append("smoke has not run on the newest commit")
    if not doubts:
        return "Nothing needs a person.", "good"
    lead = "No errors" if warnings else "Nothing needs a person"
    return f"{lead}, but {', and '.join(doubts)}.", "warn"


def notes(report: Report) -> list[str]:
    return list(dict.fromkeys((*report.plan.notes, *report.notes, *_target_notes(report))))


def _target_notes(report: Report) -> list[str]:
    if not (paths := report.target_conflicts):
        return []
    return [
        f"{report.plan.target or 'The target'} has moved, and now conflicts with this branch in "
        f"{some_of(paths, _MOST_PATHS)}. `ifu merge --update` merges it in."
    ]


def cause(conflict: Conflict) -> str:
    """Why it is left, or why its first candidate fits."""
    reasons = (conflict.whole.cause if conflict.whole else "", conflict.decision.reason)
    return " ".join(dict.fromkeys(filter(None, reasons)))


def diagnosis_facts(step: StepResult) -> list[tuple[str, str]]:
    """Labelled lines about a step, apart from its error."""
    facts = []
    if found := step.diagnosis:
        facts += [("at", place(found.path, found.line))]
        facts += [("from", caller) for caller in found.chain]
        facts += [("verdict", ": ".join(filter(None, (found.classification, found.evidence))))]
        facts += [("first bad commit", found.first_bad_commit)]
        facts += [("first bad is one of", " ".join(map(short, found.suspects)))]
        facts += [("related", related) for related in found.related]
    return [(label, text) for label, text in facts if text]


def step_title(step: StepResult) -> str:
    name = step.label or step.name
    arch = "" if step.arch in name else step.arch
    details = (step.runner, arch, duration(step.seconds) if step.seconds else "")
    inside = ", ".join(filter(None, details))
    return f"{name} ({inside})" if inside else name
