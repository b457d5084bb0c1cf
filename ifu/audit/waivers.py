"""Set aside the findings that the config accepts, and notice waivers that accept nothing."""

from collections.abc import Sequence

from msgspec.structs import replace

from ifu.audit.model import Finding
from ifu.config.audit import Waiver
from ifu.config.paths import matches


def covers(waiver: Waiver, finding: Finding) -> bool:
    return (
        waiver.id in ("", finding.id)
        and waiver.check in (None, finding.check)
        and (not waiver.paths or matches(waiver.paths, finding.path))
        and any(waiver.contains in text for text in (finding.message, *finding.evidence))
    )


def apply_waivers(
    findings: Sequence[Finding], waivers: Sequence[Waiver]
) -> tuple[list[Finding], list[Finding], list[Waiver]]:
    """The findings that stand, those that are waived, and the stale waivers."""
    standing, waived, used = [], [], set()
    for finding in findings:
        covering = [waiver for waiver in waivers if covers(waiver, finding)]
        used.update(covering)
        if covering:
            waived.append(replace(finding, waiver=covering[0].reason))
        else:
            standing.append(finding)
    return standing, waived, [waiver for waiver in waivers if waiver not in used]


def stale_finding(waiver: Waiver) -> Finding:
    path, _, line = waiver.origin.rpartition(":")
    return Finding(
        "waiver",
        "note",
        path,
        int(line) if line.isdigit() else 0,
        "This waiver is stale: it covers no finding of this merge.",
        (f"reason: {waiver.reason}",),
        fix="Remove it.",
    )
