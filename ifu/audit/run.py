"""Run the checks, and turn their hits into findings."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, get_args

from ifu.audit.file import MergedFile
from ifu.audit.relevance import by_reach, without_echoes
from ifu.audit.view import AuditedMerge
from ifu.audit.waivers import apply_waivers, finding_id, stale_finding
from ifu.config.audit import CheckName, Waiver
from ifu.model.caching import cached_on_first
from ifu.model.findings import SEVERITIES, AuditResult, Cause, Finding, Hit

# A check is the module of its name. It has `check(merged, file)`, `check_merge(merged)` or both.
# `check_alone(merged, file)` is the part of it that needs no other file of the result.
_CHECKS: dict[CheckName, ModuleType] = {
    name: import_module(f"ifu.audit.checks.{name.replace('-', '_')}")
    for name in get_args(CheckName)
}
_Checks = dict[CheckName, Callable[..., Iterator[Hit]]]
Hits = list[tuple[CheckName, Hit]]


def _own_line(merged: AuditedMerge, hit: Hit) -> Cause:
    lines = merged.file(hit.path).raw.lines
    return Cause(hit.path, b"".join(lines[hit.line - 1 : hit.line]).strip())


class CheckRun(NamedTuple):
    """One check of one file, or without a path, of the whole merge."""

    path: str
    check: CheckName


@cached_on_first
def _checks(merged: AuditedMerge, entry: str) -> _Checks:
    return {
        name: getattr(module, entry)
        for name, module in _CHECKS.items()
        if name not in merged.settings.skip and hasattr(module, entry)
    }


def checks_by_path(merged: AuditedMerge) -> list[tuple[str, Collection[CheckName]]]:
    """C at one end and Python at the other, since they share little. The fork's own are slowest."""
    c = sorted((f for f in merged.files if f.language == "c"), key=_is_upstreams)
    python = sorted((f for f in merged.files if f.language == "python"), key=_is_upstreams)
    others = [file for file in merged.files if file.language not in ("c", "python")]
    each = _checks(merged, "check").keys()
    return [
        *((file.path, each) for file in c),
        *(("", [name]) for name in _checks(merged, "check_merge")),
        *((file.path, each) for file in others + python[::-1]),
    ]


def _is_upstreams(file: MergedFile) -> bool:
    return not file.is_carried


def run_check(merged: AuditedMerge, path: str, name: CheckName) -> list[Hit]:
    check = _CHECKS[name]
    hits = check.check(merged, merged.file(path)) if path else check.check_merge(merged)
    return _weighed(merged, name, hits)


def run_alone(merged: AuditedMerge, file: MergedFile) -> Hits:
    checks = _checks(merged, "check_alone").items()
    return [(n, hit) for n, check in checks for hit in _weighed(merged, n, check(merged, file))]


def _weighed(merged: AuditedMerge, name: CheckName, hits: Iterable[Hit]) -> list[Hit]:
    return [kept for hit in hits if (kept := by_reach(merged, name, hit))]


def _order(found: tuple[CheckName, Hit]) -> tuple[int, str, int, int]:
    name, hit = found
    rank = list(_CHECKS).index(name)
    return SEVERITIES.index(hit.severity), hit.path, hit.line, rank


def findings_of(
    merged: AuditedMerge,
    found: Hits,
    waivers: Sequence[Waiver],
    blame: Callable[[Sequence[Cause]], list[str]],
) -> AuditResult:
    """`blame` gives the upstream commit behind each cause."""
    # Several files can lead to one place. The most severe hit speaks for them.
    by_place: dict[object, tuple[CheckName, Hit]] = {}
    for name, hit in found:
        place = (name, hit.path, hit.line, hit.subject)
        by_place[place] = min((name, hit), by_place.get(place, (name, hit)), key=_order)
    hits = without_echoes(merged, sorted(by_place.values(), key=_order))
    commits = blame([hit.cause or _own_line(merged, hit) for _, hit in hits])
    seen: Counter[str] = Counter()
    findings = []
    for (name, hit), commit in zip(hits, commits, strict=True):
        seen[key := f"{name}\0{hit.path}\0{hit.known_as or hit.subject}"] += 1
        identity = finding_id(f"{key}\0{seen[key]}", hit)
        head = (name, hit.severity, hit.path, hit.line)
        told = (*head, hit.message, hit.evidence, commit, hit.fix, identity)
        findings.append(Finding(*told, subject=hit.subject, remedy=hit.remedy))
    standing, waived, stale = apply_waivers(findings, waivers)
    standing += [stale_finding(each) for each in stale if each.check not in merged.settings.skip]
    return AuditResult(tuple(standing), tuple(waived))
