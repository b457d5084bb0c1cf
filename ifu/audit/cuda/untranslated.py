"""CUDA names in a fork that runs no hipify: it writes HIP's in place, aliases them, or has none."""

from collections.abc import Collection
from typing import NamedTuple

from ifu.audit.cuda.vocabulary import Use
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.fixes import Remedy
from ifu.port.aliases import add_aliases
from ifu.port.translation import translate_lines
from ifu.profile.aliases import aliases_in
from ifu.profile.cuda_names import hipified
from ifu.profile.neutral import is_named_for_rocm
from ifu.syntax.guarded import GuardedSource


class Advice(NamedTuple):
    fix: str
    remedy: Remedy | None


@cached_on_first
def lacks_hipify(merged: AuditedMerge, file: MergedFile) -> bool:
    """ROCm compiles this file with its names as they are written."""
    translation = merged.profile.translation
    if file.language != "c" or translation.way == "build":
        return False
    if translation.way == "in-place":
        path = file.paths.fork
        is_rewritten = path in translation.rewritten_paths
        return is_rewritten or (translation.rewrites(path) and not _has_twin(merged, path))
    # If names that need translating were there before, then something unseen deals with them.
    old = (Use("name", word) for word in file.fork.words if hipified(word))
    left = (use for use in old if file.fork.uses_on_hip(use.name) and not is_aliased(merged, use))
    if any(not merged.vocabulary.is_the_projects(file, use) for use in left):
        return False
    if translation.way == "aliases":
        return True
    verdict = merged.builds.verdict(file.path)
    return _speaks_hip(file.fork) or (verdict.state == "built" and verdict.is_sure)


def _has_twin(merged: AuditedMerge, path: str) -> bool:
    """ROCm builds that in its place, so the file itself keeps CUDA's names."""
    twins = (twin for each in merged.twins.values() for twin in each)
    return any(t.original == path and t.is_whole and is_named_for_rocm(t.path) for t in twins)


def _speaks_hip(text: GuardedSource) -> bool:
    includes = (written for _, written in text.includes)
    return text.has_guard and any(b"hip" in written for written in includes)


def is_aliased(merged: AuditedMerge, use: Use) -> bool:
    return use.name in _aliased(merged)


@cached_on_first
def _aliased(merged: AuditedMerge) -> set[bytes]:
    return {name for text in _alias_headers(merged).values() for name in aliases_in(text.data)}


def _alias_headers(merged: AuditedMerge) -> dict[str, GuardedSource]:
    paths = (header.path for header in merged.profile.translation.alias_headers)
    return {path: merged.file(path).raw for path in (merged.moved_to(p) or p for p in paths)}


def advice(merged: AuditedMerge, file: MergedFile, uses: dict[Use, list[int]]) -> Advice:
    translation = merged.profile.translation
    if translation.way == "aliases":
        spelt = {u.name: translation.guessed_spelling(u.name) for u in uses if u.kind == "name"}
        known = {name: new for name, new in spelt.items() if new}
        remedy = add_aliases(_alias_headers(merged), known) if len(known) == len(uses) else None
        return Advice("Add an alias for each name, and guard CUDA's headers.", remedy)
    guessed = [use.name for use in uses if not translation.spelling(use.name)]
    lines: Collection[int] = {line for each in uses.values() for line in each}
    if translation.way == "in-place" and not guessed:
        old = set(file.fork.lines)
        lines = {*lines, *(at for at, line in enumerate(file.text.lines) if line not in old)}
    remedy = translate_lines(translation, file.path, file.text, lines, guessed)
    return Advice("Write HIP's names here, or guard these lines.", remedy)
