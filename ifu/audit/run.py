"""Run the checks, and turn their hits into findings."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha1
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
)
from ifu.audit.model import AuditResult, Cause, Finding, Hit
from ifu.audit.view import View
from ifu.audit.waivers import apply_waivers, stale_finding
from ifu.config.audit import CheckName
from ifu.value import encode

# The slowest come first, so that the cores end together.
CHECKS: dict[CheckName, Callable[[View], Iterator[Hit]]] = {
    "api-drift": api_drift.check,
    "cuda-only": cuda_only.check,
    "guard-contract": guard_contract.check,
    "lost-edit": lost_edit.check,
    "header": header.check,
    "markers": markers.check,
    "syntax": syntax.check,
    "twin-arm": twin_arm.check,
    "duplicate": duplicate.check,
    "undefined-name": undefined_name.check,
    "tuple-length": tuple_length.check,
    "hazard": hazard.check,
    "sources": sources.check,
    "submodule": submodule.check,
    "pins": pins.check,
    "disabled": disabled.check,
}
_SEVERITIES = ("error", "warning", "note")


def _own_line(merged: View, hit: Hit) -> Cause:
    lines = merged.file(hit.path).raw.lines
    return Cause(hit.path, b"".join(lines[hit.line - 1 : hit.line]).strip())


class Checked(NamedTuple):
    name: CheckName
    hits: list[Hit]
    unread: set[str]


def run_check(merged: View, name: CheckName) -> Checked:
    hits = {(hit.path, hit.line, hit.subject): hit for hit in CHECKS[name](merged)}
    return Checked(name, list(hits.values()), merged.unchecked)


def findings_of(
    merged: View, checked: Sequence[Checked], blame: Callable[[Sequence[Cause]], list[str]]
) -> AuditResult:
    """`blame` gives the upstream commit behind each cause."""
    settings = merged.settings
    hits = [(each.name, hit) for each in checked for hit in each.hits]
    hits.sort(key=lambda each: (_SEVERITIES.index(each[1].severity), each[1].path, each[1].line))
    commits = blame([hit.cause or _own_line(merged, hit) for _, hit in hits])
    seen: Counter[str] = Counter()
    findings = []
    for (name, hit), commit in zip(hits, commits, strict=True):
        seen[key := f"{name}\0{hit.path}\0{hit.subject}"] += 1
        identity = sha1(encode(f"{key}\0{seen[key]}")).hexdigest()[:8]
        place = (name, hit.severity, hit.path, hit.line)
        findings.append(Finding(*place, hit.message, hit.evidence, commit, hit.fix, identity))
    standing, waived, stale = apply_waivers(findings, settings.waivers)
    standing += [stale_finding(each) for each in stale if each.check not in settings.skip]
    unread = merged.unchecked.union(*(each.unread for each in checked))
    return AuditResult(tuple(standing), tuple(waived), tuple(sorted(unread)))
