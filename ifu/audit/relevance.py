"""What a hit is worth in a file that ROCm never builds, or that is only a template."""

from msgspec.structs import replace

from ifu.audit.view import AuditedMerge
from ifu.config.audit import CheckName
from ifu.model.findings import Hit
from ifu.syntax.branches import find_chains
from ifu.syntax.c_api import HEADERS

_ABOUT_ROCM: set[CheckName] = {"api-drift", "twin-arm", "guard-contract"}
_READING_ARMS: set[CheckName] = {
    "lost-edit",
    "cuda-only",
    "guard-contract",
    "twin-arm",
    "disabled",
    "duplicate",
}
_NEEDING_PLAIN_CODE: set[CheckName] = {"syntax", "duplicate", "undefined-name", "tuple-length"}


def by_reach(merged: AuditedMerge, check: CheckName, hit: Hit) -> Hit | None:
    """A slip of the merge stands wherever it is, since it may break the CUDA build."""
    builds = merged.builds
    if check in _NEEDING_PLAIN_CODE:
        return None if builds.template(hit.path) else hit
    if hit.severity == "note" or check not in {*_ABOUT_ROCM, "lost-edit"}:
        return hit
    if check == "api-drift" and hit.cause and _has_its_own_copy(merged, hit.path, hit.cause.path):
        return None
    if builds.is_built(hit.path):
        return hit
    return None if check in _ABOUT_ROCM else replace(hit, severity="note")


def _has_its_own_copy(merged: AuditedMerge, user: str, header: str) -> bool:
    """The fork takes these declarations from a twin of the header, which `twin-arm` watches."""
    if not header.endswith(HEADERS):
        return False
    twins = (twin for each in merged.twins.values() for twin in each)
    copies = [
        t.path for t in twins if t.original == header and t.is_whole and t.path.endswith(HEADERS)
    ]
    return user in copies or (bool(copies) and not merged.builds.is_built(header))


def without_echoes(
    merged: AuditedMerge, hits: list[tuple[CheckName, Hit]]
) -> list[tuple[CheckName, Hit]]:
    """Below an `#if` that is out of balance, every line seems to be in the wrong arm."""
    texts = {hit.path: merged.file(hit.path).text for check, hit in hits if check == "syntax"}
    errors = {path: find_chains(text.data, text.language).error for path, text in texts.items()}
    unbalanced = {path: error[0] for path, error in errors.items() if error}
    listed = {(hit.path, hit.line) for check, hit in hits if check == "sources"}
    return [
        (check, hit)
        for check, hit in hits
        if not (check in _READING_ARMS and hit.line > unbalanced.get(hit.path, hit.line))
        and not (check == "named-path" and (hit.path, hit.line) in listed)
    ]
