"""The conflicts as the page's script reads them. It draws one at a time, to stay quick."""

from collections.abc import Iterable, Sequence

from msgspec.structs import asdict, replace

from ifu.model.conflicts import Candidate, Conflict, Decision
from ifu.model.objects import Commit
from ifu.model.report import Report, Settled
from ifu.report import advice, summary
from ifu.report.areas import folders_of
from ifu.report.data import Json
from ifu.report.escape import visible
from ifu.report.highlight import marked_patch, origins
from ifu.report.links import Links
from ifu.report.patches import audit_effects, lines_of, side_effects, side_patches, whole_patch
from ifu.report.words import clip, same_edit
from ifu.text.phrases import at_most

_MOST_LINES, _LONGEST_LINE = 1500, 1000


def page_data(report: Report, links: Links) -> Json:
    groups = summary.groups(report)
    conflicts = [
        _conflict(each, report, links)
        | {"group": same_edit(groups[each.id], each) if each.id in groups else ""}
        for each in report.conflicts
    ]
    conflicts += [_settled(each, report, links) for each in report.settled]
    folders = folders_of([conflict["path"] for conflict in conflicts])
    commits: Json = {}
    for context in (report.contexts or {}).values():
        for side, listed in context.commits.items():
            commits |= {c.sha: _commit(c, links.commit_of(side, c.sha)) for c in listed}
    return {
        "conflicts": [conflict | {"folder": folders[conflict["path"]]} for conflict in conflicts],
        "commits": commits,
        "resolve": visible(advice.command(report, "resolve")),
        "isDryRun": not report.commit,
    }


def _commit(commit: Commit, url: str) -> Json:
    subject, author = visible(commit.subject), visible(commit.author)
    return {"subject": subject, "author": author, "date": commit.date, "url": url}


def _settled(settled: Settled, report: Report, links: Links) -> Json:
    shown = {"id": settled.id, "path": visible(settled.path)}
    if conflict := settled.conflict:
        decision = Decision("applied", "", "")
        shown = _conflict(replace(conflict, decision=decision, line=0), report, links)
    return shown | {"state": "settled", "reason": f"Settled: {visible(settled.how)}."}


def _conflict(conflict: Conflict, report: Report, links: Links) -> Json:
    decision, context = conflict.decision, report.context(conflict)
    candidates = decision.candidates
    if context.result is not None:
        first = candidates[0] if candidates else Candidate("", "")
        candidates = (replace(first, text=context.result),)
    lost = [each for _, each in summary.discarded([conflict]) if each.side == "fork"]
    texts = {
        "path": conflict.path,
        "reason": summary.cause(conflict),
        "rule": decision.rule,
        "function": context.function,
        "guard": context.guard,
        "owners": " ".join(context.owners),
    }
    if hunk := conflict.sides:
        base, fork, upstream = hunk.map(lambda side: _shown(lines_of(side)))
        patches = [whole_patch(base, fork), whole_patch(base, upstream)]
    else:
        patches = [_shown(patch, "@@ ") for patch in side_patches(conflict, context).values()]
    return {name: visible(text) for name, text in texts.items()} | {
        "id": conflict.id,
        "line": conflict.line,
        "kind": conflict.kind,
        "state": "accepted" if decision.accepted else decision.state,
        "strategy": decision.strategy,
        "url": links.file(report.commit, conflict.path, conflict.line) if conflict.line else "",
        "hasMarkers": hunk is not None,
        "patches": list(map(_marked, patches)),
        "platforms": asdict(context.platforms),
        "before": _shown(lines_of(context.before)),
        "after": _shown(lines_of(context.after)),
        "commits": [[c.sha for c in side] for side in context.commits.values()],
        "candidates": [_candidate(candidate, conflict) for candidate in candidates],
        "dropped": sum(len(each.lines) for each in lost),
        "best": decision.best,
        "declined": [[names, visible(why)] for why, names in summary.refusals(conflict).items()],
    }


def _candidate(candidate: Candidate, conflict: Conflict) -> Json:
    lines = lines_of(candidate.text)
    sources = origins(lines, conflict.sides) if conflict.sides else []
    return {
        "strategy": candidate.strategy,
        "reason": visible(candidate.reason),
        "audit": [visible(f"It {line}") for line in audit_effects(candidate)],
        "lines": _shown(lines),
        "origins": sources[:_MOST_LINES],
        "effects": _marked(_shown(side_effects(replace(candidate, adds=(), clears=())), "@@ ")),
    }


def _shown(lines: Sequence[str], sign: str = "") -> list[str]:
    kept = at_most(lines, _MOST_LINES, f"{sign}… ", "line")
    shown = [clip(line, _LONGEST_LINE).replace("\n", r"\n") for line in kept]
    return visible("\n".join(shown)).split("\n") if shown else []


def _marked(patch: Sequence[str]) -> Iterable[list[str]]:
    return [[sign, *pieces] for sign, pieces in marked_patch(patch)]
