"""What a hit is worth in a file that ROCm never builds, or that is only a template."""

import posixpath

from msgspec.structs import replace

from ifu.audit.view import AuditedMerge
from ifu.config.audit import CheckName
from ifu.model.findings import Hit
from ifu.model.value import encode
from ifu.profile.builds.pytest_paths import TEST
from ifu.profile.neutral import is_named_for_rocm
from ifu.syntax.branches import find_chains
from ifu.syntax.c.api import HEADERS

# A slip of the merge stands wherever it is, since it may break the CUDA build.
_SLIPS_IN_CODE: set[CheckName] = {"syntax", "duplicate", "undefined-name", "tuple-length"}
_ABOUT_ANY_FILE: set[CheckName] = {"markers", "sources", "submodule", "pins", "header", "unread"}
_READING_ARMS: set[CheckName] = {
    "lost-edit",
    "cuda-only",
    "guard-contract",
    "twin-arm",
    "disabled",
    "duplicate",
}


def by_reach(merged: AuditedMerge, check: CheckName, hit: Hit) -> Hit | None:
    builds, path = merged.builds, hit.path
    if hit.remedy and builds.generated(path):
        hit = replace(hit, remedy=replace(hit.remedy, doubt="A program writes this file."))
    if check in _SLIPS_IN_CODE:
        return None if builds.template(path) else hit
    if check == "guard-contract" and hit.severity == "error" and builds.template(path):
        hit = replace(hit, severity="warning")  # its own conditions decide what is declared
    if hit.severity == "note" or check in _ABOUT_ANY_FILE:
        return hit
    if check == "api-drift" and hit.cause and _has_its_own_copy(merged, path, hit.cause.path):
        return None
    if not builds.is_built(path):
        return replace(hit, severity="note") if check == "lost-edit" else None
    return replace(hit, severity="note", remedy=None) if _is_spare_copy(merged, path) else hit


def _is_spare_copy(merged: AuditedMerge, path: str) -> bool:
    """A copy of a module, beside it in its package, that is not for ROCm and that nothing names."""
    folder, name = posixpath.split(path)
    if not name.endswith(".py") or is_named_for_rocm(name) or TEST.search(path):
        return False
    if merged.entry("base", path) or not merged.entry("result", f"{folder}/__init__.py"):
        return False
    twins = merged.twins.get(path, ())
    is_copy = any(t.is_whole and posixpath.dirname(t.original) == folder for t in twins)
    return is_copy and not any(merged.search("result", "python", encode(name.removesuffix(".py"))))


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
