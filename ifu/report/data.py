"""The Report as JSON. Other programs read these keys, so they only ever grow."""

from typing import Any

import msgspec

from ifu.model.assist import Unreviewed
from ifu.model.conflicts import Candidate, Conflict
from ifu.model.findings import Finding
from ifu.model.fixes import Fix
from ifu.model.objects import Commit, Entry
from ifu.model.report import Context, Report, Settled, Withheld
from ifu.model.value import decode
from ifu.report import advice, summary
from ifu.report.escape import for_script
from ifu.report.patches import side_patches, text_of
from ifu.resolve.groups import ConflictGroup
from ifu.system.environment import redact

VERSION = 1
Json = dict[str, Any]


def render_json(report: Report, more: Json | None = None) -> str:
    return for_script(_report(report) | (more or {}), indent=2) + "\n"


def _report(report: Report) -> Json:
    plan, groups = report.plan, summary.groups(report)
    data: Json = {
        "version": VERSION,
        **{key: getattr(plan, key) for key in ("fork", "upstream", "base", "target", "source")},
        **{key: getattr(report, key) for key in ("tree", "branch", "commit", "pull_request")},
        "blocked_by": plan.blocked_by,
        "scope": report.scope,
        "up_to_date": report.scope == "merge" and plan.up_to_date and not plan.blocked_by,
        "needs_person": report.needs_person,
        "upstream_commits": report.upstream_commits,
        "conflicts": [conflict_json(c, report, groups.get(c.id)) for c in report.conflicts],
        "groups": [group_json(group) for group in {g.id: g for g in groups.values()}.values()],
        "target_conflicts": report.target_conflicts,
        "settled": list(map(settled_json, report.settled)),
        "unreviewed": list(map(unreviewed_json, report.unreviewed)),
        "withheld": list(map(withheld_json, report.withheld)),
        "headers": report.headers,
        "fixes": list(map(fix_json, report.fixes)),
        "findings": [finding_json(each, report.fix_of(each)) for each in report.audit.findings],
        "waived": list(map(finding_json, report.audit.waived)),
        "unchecked": report.audit.unchecked,
        "smoke": plain(report.smoke),
        "notes": plain(summary.notes(report)),
        "next": [step._asdict() for step in advice.next_steps(report)],
    }
    if report.assist:
        data["assist"] = plain(report.assist)
    if report.contexts is not None:
        data["culprits"] = [
            commit_json(commit) | {"conflicts": [c.id for c in conflicts], "alone": alone}
            for commit, conflicts, alone in summary.culprits(report)
        ]
    if report.areas is not None:
        data["areas"] = [
            {"folder": area.folder, "commits": list(map(commit_json, area.commits))}
            for area in report.areas
        ]
    if report.hand_edits is not None:
        data["hand_edits"] = [
            commit_json(edit.commit)
            | {"files": edit.files, "added": edit.added, "removed": edit.removed}
            | {"patch": decode(edit.patch)}
            for edit in report.hand_edits
        ]
    return data


def plain(value: object) -> Any:
    """Messages lose the passwords of URLs. Code does not come through here, and stays exact."""
    if isinstance(value, msgspec.Struct):
        return {name: plain(field) for name, field in msgspec.structs.asdict(value).items()}
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    return redact(value) if isinstance(value, str) else value


def _fields(value: object, names: str) -> Json:
    return {name: plain(getattr(value, name)) for name in names.split()}


def settled_json(item: Settled) -> Json:
    return _fields(item, "id path how")


def withheld_json(item: Withheld) -> Json:
    return _fields(item, "id path change")


def unreviewed_json(item: Unreviewed) -> Json:
    said = _fields(item.answer, "by kind confidence reason drops lost tokens seconds")
    return _fields(item, "id path commit") | said


def fix_json(fix: Fix) -> Json:
    data = _fields(fix, "id path kind state reason commit rule findings declined optional")
    return data | {"patch": decode(fix.patch)}


def finding_json(finding: Finding, fix: Fix | None = None) -> Json:
    data = _fields(finding, "check severity path line message evidence commit fix id waiver")
    return data | {"fix_id": fix.id if fix else "", "patch": decode(fix.patch) if fix else ""}


def group_json(group: ConflictGroup) -> Json:
    return {"id": group.id, "side": group.side, "conflicts": [c.id for c in group.conflicts]}


def conflict_json(conflict: Conflict, report: Report, group: ConflictGroup | None) -> Json:
    decision = conflict.decision
    data: Json = {
        **{key: getattr(conflict, key) for key in ("id", "path", "line", "kind")},
        **{key: getattr(decision, key) for key in ("state", "strategy", "reason", "rule")},
        "candidates": list(map(_candidate, decision.candidates)),
        "group": group.id if group else "",
        "best": decision.best + 1 if decision.candidates else None,
        "accepted": decision.accepted,
        "declined": plain(decision.declined),
    }
    if conflict.sides:
        data["sides"] = msgspec.structs.asdict(conflict.sides.map(decode))
    if conflict.hunk and conflict.hunk != conflict.sides:
        data["arms"] = msgspec.structs.asdict(conflict.hunk.map(decode))
    if conflict.whole:
        data["cause"] = conflict.whole.cause
        data["entries"] = msgspec.structs.asdict(conflict.whole.entries.map(_entry))
    if conflict.needs_person and report.contexts and conflict.id in report.contexts:
        data |= _context(conflict, report.context(conflict))
    return data


def _context(conflict: Conflict, context: Context) -> Json:
    patches = side_patches(conflict, context).items()
    return {
        "function": context.function,
        "guard": context.guard,
        "owners": context.owners,
        **{f"{side}_commits": list(map(commit_json, of)) for side, of in context.commits.items()},
        **{f"{side}_patch": text_of(lines) for side, lines in patches},
    }


def _candidate(candidate: Candidate) -> Json:
    return {
        "strategy": candidate.strategy,
        "text": decode(candidate.text),
        "reason": candidate.reason,
        "entries": {path: _entry(entry) for path, entry in (candidate.entries or {}).items()},
        "patches": [
            {"path": patch.path, "old": decode(patch.old), "new": decode(patch.new)}
            for patch in candidate.patches
        ],
        "dropped": [
            {"side": dropped.side, "lines": list(map(decode, dropped.lines))}
            for dropped in candidate.dropped
        ],
        "adds": plain(candidate.adds),
        "clears": plain(candidate.clears),
    }


def _entry(entry: Entry | None) -> Json | None:
    return {"mode": f"{entry.mode:06o}", "oid": entry.oid} if entry else None


def commit_json(commit: Commit) -> Json:
    return {key: getattr(commit, key) for key in ("sha", "author", "date", "subject")}
