"""Run the checks, and turn their hits into findings."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ifu.audit.checks import (
    api_drift,
    cuda_only,
    disabled,
    duplicate,
    guard_contract,
    hazard,
    header,
    lost_edit,
    markers,
    pins,
    sources,
    submodule,
    syntax,
    tuple_length,
    twin_arm,
    undefined_name,
    unread,
)
from ifu.audit.file import File
from ifu.audit.view import View
from ifu.audit.waivers import apply_waivers, finding_id, stale_finding
from ifu.config.audit import CheckName
from ifu.model.findings import SEVERITIES, AuditResult, Cause, Finding, Hit

_ON_EACH_FILE: dict[CheckName, Callable[[View, File], Iterator[Hit]]] = {
    "api-drift": api_drift.check,
    "cuda-only": cuda_only.check,
    "guard-contract": guard_contract.check,
    "lost-edit": lost_edit.check,
    "markers": markers.check,
    "syntax": syntax.check,
    "twin-arm": twin_arm.check,
    "duplicate": duplicate.check,
    "undefined-name": undefined_name.check,
    "tuple-length": tuple_length.check,
    "hazard": hazard.check,
    "sources": sources.check,
    "submodule": submodule.check,
    "disabled": disabled.check,
    "unread": unread.check,
}
_ON_THE_WHOLE: dict[CheckName, Callable[[View], Iterator[Hit]]] = {
    "header": header.check,
    "pins": pins.check,
}
Task = File | CheckName


def _own_line(merged: View, hit: Hit) -> Cause:
    lines = merged.file(hit.path).raw.lines
    return Cause(hit.path, b"".join(lines[hit.line - 1 : hit.line]).strip())


class Checked(NamedTuple):
    hits: list[tuple[CheckName, Hit]]
    unread: set[str]


def tasks_of(merged: View) -> list[Task]:
    """C at one end and Python at the other, since they share little. The fork's own are slowest."""
    c = sorted((f for f in merged.files if f.language == "c"), key=_is_upstreams)
    python = sorted((f for f in merged.files if f.language == "python"), key=_is_upstreams)
    others = [file for file in merged.files if file.language not in ("c", "python")]
    whole = [name for name in _ON_THE_WHOLE if name not in merged.settings.skip]
    return [*c, *whole, *others, *reversed(python)]


def _is_upstreams(file: File) -> bool:
    return not file.is_carried


def run_task(merged: View, task: Task) -> Checked:
    if isinstance(task, File):
        checks = (each for each in _ON_EACH_FILE.items() if each[0] not in merged.settings.skip)
        hits = [(name, hit) for name, check in checks for hit in check(merged, task)]
    else:
        hits = [(task, hit) for hit in _ON_THE_WHOLE[task](merged)]
    return Checked(hits, merged.unchecked)


def _order(found: tuple[CheckName, Hit]) -> tuple[int, str, int, int]:
    name, hit = found
    rank = [*_ON_EACH_FILE, *_ON_THE_WHOLE].index(name)
    return SEVERITIES.index(hit.severity), hit.path, hit.line, rank


def findings_of(
    merged: View, checked: Sequence[Checked], blame: Callable[[Sequence[Cause]], list[str]]
) -> AuditResult:
    """`blame` gives the upstream commit behind each cause."""
    settings = merged.settings
    # Several files can lead to one place. The most severe hit speaks for them.
    by_place: dict[object, tuple[CheckName, Hit]] = {}
    for name, hit in (found for each in checked for found in each.hits):
        place = (name, hit.path, hit.line, hit.subject)
        by_place[place] = min((name, hit), by_place.get(place, (name, hit)), key=_order)
    hits = sorted(by_place.values(), key=_order)
    commits = blame([hit.cause or _own_line(merged, hit) for _, hit in hits])
    seen: Counter[str] = Counter()
    findings = []
    for (name, hit), commit in zip(hits, commits, strict=True):
        seen[key := f"{name}\0{hit.path}\0{hit.subject}"] += 1
        identity = finding_id(f"{key}\0{seen[key]}", hit)
        head = (name, hit.severity, hit.path, hit.line)
        findings.append(Finding(*head, hit.message, hit.evidence, commit, hit.fix, identity))
    standing, waived, stale = apply_waivers(findings, settings.waivers)
    standing += [stale_finding(each) for each in stale if each.check not in settings.skip]
    unchecked = merged.unchecked.union(*(each.unread for each in checked))
    return AuditResult(tuple(standing), tuple(waived), tuple(sorted(unchecked)))
