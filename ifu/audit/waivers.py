"""Set aside the findings that the config accepts, and notice waivers that accept nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha1

from msgspec.structs import replace

from ifu.config.audit import Waiver
from ifu.config.paths import matches
from ifu.model.findings import Finding, Hit
from ifu.model.value import encode

_LINE_NUMBER = re.compile(r"\b\d+: ")
_MOST_TAGS = 4
_TAG_LENGTH = 4


def finding_id(key: str, hit: Hit) -> str:
    """What was found, then a tag for each use, so that a waiver by id covers no later one.

    Many uses share two tags, which keeps the id short. Then any change among them ends a waiver.
    """
    uses = hit.uses or [encode(_LINE_NUMBER.sub("", text, count=1)) for text in hit.evidence]
    bare = sorted(b"".join(use.split()) for use in uses)
    if len(bare) > _MOST_TAGS:
        tags = _hash(b"\n".join(bare), 2 * _TAG_LENGTH)
    else:
        tags = "".join(_hash(use, _TAG_LENGTH) for use in bare)
    return _hash(encode(key), 8) + (f"-{tags}" if tags else "")


def _hash(data: bytes, length: int) -> str:
    return sha1(data).hexdigest()[:length]


def _names(waived: str, found: str) -> bool:
    """An id without tags, as the first release wrote them all, names every use."""
    (waived_stem, _, seen), (stem, _, uses) = waived.partition("-"), found.partition("-")
    return waived_stem == stem and (not seen or _tags(uses) <= _tags(seen))


def _tags(text: str) -> Counter[str]:
    return Counter(text[at : at + _TAG_LENGTH] for at in range(0, len(text), _TAG_LENGTH))


def covers(waiver: Waiver, finding: Finding) -> bool:
    return (
        (not waiver.id or _names(waiver.id, finding.id))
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
