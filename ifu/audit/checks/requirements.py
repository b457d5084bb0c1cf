"""The fork's requirements files, against upstream's that they copy or include."""

import re
from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import encode
from ifu.port.edits import line_edits
from ifu.profile.neutral import named_for
from ifu.syntax.requirements import is_requirements_file, project_of, requirement_on
from ifu.syntax.source import Source
from ifu.text.paths import path_beside
from ifu.text.quoting import listed

_INCLUDE = re.compile(rb"(?m)^(?:-[rc]|--requirement|--constraint)[ =]*(\S+)")
_FOR_NVIDIA = re.compile(r"nvidia|cuda|cudnn|nccl|nvml|nvtx|tensorrt|cu\d\d")


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.is_carried and file.entry and file.is_settled and is_requirements_file(file.path):
        included = _included(merged, file)
        yield from _contradictions(file, included)
        yield from _not_copied(merged, file, included)


def _requirements(text: Source) -> dict[str, dict[int, Requirement]]:
    """By project and line. A project may have a line for each version of Python."""
    found: dict[str, dict[int, Requirement]] = {}
    for line, each in enumerate(map(requirement_on, text.lines)):
        if each:
            found.setdefault(project_of(each.name), {})[line] = each
    return found


def _included(merged: AuditedMerge, file: MergedFile) -> list[MergedFile]:
    found = [file]
    for each in found:
        for name in _INCLUDE.findall(each.text.data):
            path = path_beside(each.path, name)
            if not path.startswith(("/", "..")) and merged.file(path) not in found:
                found.append(merged.file(path))
    return found[1:]


def _can_both_hold(one: Requirement, other: Requirement) -> bool:
    """If any version fits both, one at or just above a bound does."""
    both: SpecifierSet = one.specifier & other.specifier
    if one.marker != other.marker or not one.specifier or not other.specifier:
        return True
    try:
        bounds = [Version(each.version.removesuffix(".*")) for each in both]
    except InvalidVersion:
        return True
    above = (Version(f"{each.base_version}.0.0.1") for each in bounds)
    return any(both.contains(each, prereleases=True) for each in (Version("0"), *bounds, *above))


def _contradictions(file: MergedFile, included: list[MergedFile]) -> Iterator[Hit]:
    own = _requirements(file.text)
    for other in (each for each in included if each.is_changed and each.is_settled):
        before, now = _requirements(other.fork), _requirements(other.text)
        pairs = (
            (name, line, mine, theirs)
            for name in sorted(own.keys() & now.keys())
            for line, mine in own[name].items()
            for theirs in now[name].values()
        )
        for name, line, mine, theirs in pairs:
            held_before = all(_can_both_hold(mine, old) for old in before.get(name, {}).values())
            if held_before and not _can_both_hold(mine, theirs):
                yield Hit(
                    "error",
                    file.path,
                    line + 1,
                    name,
                    f"This asks for `{mine}`, and {other.path}, which it includes, now asks for "
                    f"`{theirs}`. No version fits both.",
                    "Move this pin, or stop including that one.",
                    file.text.quote([line]),
                    Cause(other.path, encode(theirs.name)),
                )


def _not_copied(
    merged: AuditedMerge, file: MergedFile, included: list[MergedFile]
) -> Iterator[Hit]:
    """As requirements-rocm.txt is to requirements.txt or requirements-cuda.txt."""
    spellings = {named_for(vendor, file.path) for vendor in ("", "cuda", "gpu", "nvidia")}
    own = {name for each in (file, *included) for name in _requirements(each.text)}
    for path in sorted((spellings - {file.path}) & merged.by_upstream.keys()):
        original = merged.file(path)
        before, now = _requirements(original.base), _requirements(original.upstream)
        portable = [name for name in before if not _FOR_NVIDIA.search(name)]
        is_copy = len(own.intersection(portable)) * 2 > len(portable)
        added = [
            name
            for name in sorted(now.keys() - before.keys() - own)
            if not _FOR_NVIDIA.search(name)
        ]
        if is_copy and added and not file.upstream:
            start = file.text.data.splitlines()
            new = {line: each for name in added for line, each in now[name].items()}
            lines = [encode(str(new[line])) for line in sorted(new)]
            yield Hit(
                "warning",
                file.path,
                0,
                path,
                f"Upstream added {listed(added)} to {path}, and this copy did not follow.",
                "Add what ROCm needs too, or waive this.",
                tuple(map(str, new.values())),
                Cause(path, encode(next(iter(new.values())).name)),
                remedy=Remedy(
                    "twin",
                    f"This is a copy of {path}.",
                    line_edits(file.path, file.text.data, b"\n".join([*start, *lines, b""])),
                    "ROCm may need other builds of these packages.",
                ),
            )
