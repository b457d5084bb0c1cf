"""CUDA-only calls, types, includes and imports that are now in the HIP view."""

import posixpath
import sys
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ifu.audit.cuda.guard_macros import usual_macro
from ifu.audit.cuda.untranslated import advice, is_aliased, lacks_hipify
from ifu.audit.cuda.vocabulary import IMPORTED, Use, Vocabulary, lines_of, looks_like_cuda
from ifu.audit.file import MergedFile
from ifu.audit.python.optional import is_optional_module
from ifu.audit.view import AuditedMerge
from ifu.config.guards import GuardSettings
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit, Severity
from ifu.model.value import decode, encode
from ifu.port.guards import guard_lines
from ifu.profile.cuda_names import hipified
from ifu.profile.spellings import UNEVEN
from ifu.syntax.c.api import INCLUDE
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.cuda_version import VERSION, failing_uses
from ifu.text.quoting import listed
from ifu.text.search import holds
from ifu.text.words import words_of

_FIX = "Guard it, port it, add it to the hipify map, or leave the file out of the ROCm build."


class Objection(NamedTuple):
    severity: Severity
    why: str
    needs_translating: bool = False


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.is_watched or (file.is_changed and file.path == "setup.py"):
        yield from missing_version(merged, file)
    if not file.is_watched:
        return
    groups: dict[Objection, dict[Use, list[int]]] = {}
    suspects = _python_suspects if file.language == "python" else _c_suspects
    for use in sorted(suspects(merged, file)):
        lines = _new_lines(merged, file, use) if _is_worth_a_look(merged, file, use) else []
        if lines and (objection := _judge(merged, file, use, lines)):
            groups.setdefault(objection, {})[use] = lines
    for objection, uses in groups.items():
        yield _hit(merged, file, objection, uses)


check_alone = check


def _hit(
    merged: AuditedMerge, file: MergedFile, objection: Objection, uses: dict[Use, list[int]]
) -> Hit:
    lines = sorted({line for each in uses.values() for line in each})
    names = [decode(use.name) for use in sorted(uses, key=uses.__getitem__)]
    fix, remedy = advice(merged, file, uses) if objection.needs_translating else (_FIX, None)
    may_guard = objection.severity == "error" and file.language == "c" and file.is_settled
    if may_guard and not objection.needs_translating and (macro := usual_macro(merged, file)):
        remedy = guard_lines(file.path, file.text, lines, macro)
    hit = Hit(
        objection.severity,
        file.path,
        lines[0] + 1,
        " ".join(sorted(names)),
        f"ROCm now reaches {listed(names)}: {objection.why}.",
        fix,
        (*file.text.quote(lines), *_guarded_in(merged.vocabulary, file, list(uses))),
        uses=tuple(file.text.lines[line] for line in lines),
        remedy=remedy,
    )
    return hit if objection.needs_translating else merged.softened(file, hit)


def _is_worth_a_look(merged: AuditedMerge, file: MergedFile, use: Use) -> bool:
    """In the files of an upstream that builds for ROCm, a guess is not."""
    vocabulary = merged.vocabulary
    if vocabulary.needs_nothing(use):
        return False
    if not merged.upstream_is_ported or vocabulary.family(use):
        return True
    if hipified(use.name):
        return lacks_hipify(merged, file)
    return looks_like_cuda(use) and (
        use.name in file.own or use in vocabulary.learned or use.kind == "import"
    )


def _guarded_in(vocabulary: Vocabulary, file: MergedFile, uses: list[Use]) -> list[str]:
    paths = {vocabulary.guarded_where(file, use) for use in uses} - {""}
    return [f"guarded in {path}" for path in sorted(paths)]


def _python_suspects(merged: AuditedMerge, file: MergedFile) -> set[Use]:
    vocabulary = merged.vocabulary
    before = b"" if file.is_new else file.fork.data
    named = {package for _, package in IMPORTED.findall(b"\n" + file.text.data)}
    named -= {package for indent, package in IMPORTED.findall(b"\n" + before) if not indent}
    uses = {Use("import", name) for name in named if decode(name) not in sys.stdlib_module_names}
    return {use for use in uses if vocabulary.family(use) or vocabulary.guarded_where(file, use)}


def _c_suspects(merged: AuditedMerge, file: MergedFile) -> set[Use]:
    vocabulary = merged.vocabulary
    had_guard = not file.is_new and file.fork.has_guard
    # A guard that was lost changes no line inside it.
    fresh = _newly_on_hip(file) if file.is_carried and had_guard else file.arrived
    words, included = words_of(fresh), set(INCLUDE.findall(fresh))
    here = vocabulary.guarded_in(file.fork) if had_guard else set()
    respelt = _respelt(merged)
    names = words & vocabulary.learned_names | words & {*respelt, *(use.name for use in here)}
    headers = (Use("include", written) for written in included)
    return (
        vocabulary.suspects(words)
        | {Use("name", name) for name in names}
        | {
            use
            for use in headers
            if looks_like_cuda(use)
            or vocabulary.family(use)
            or use in here
            or use in vocabulary.learned
            or use.name in respelt
        }
    )


def _respelt(merged: AuditedMerge) -> Collection[bytes]:
    """Where the fork is not hipified in place, its own spellings are for `habit` to ask for."""
    translation = merged.profile.translation
    return translation.own_spellings if translation.way == "in-place" else ()


def _newly_on_hip(file: MergedFile) -> bytes:
    now, before = (
        {
            line
            for at, line in enumerate(zip(text.lines, text.code_lines, strict=True))
            if at not in text.off_hip
        }
        for text in (file.text, file.fork)
    )
    return b"\n".join(line for line, _ in now - before)


def _new_lines(merged: AuditedMerge, file: MergedFile, use: Use) -> list[int]:
    if any(map(file.fork.on_hip, lines_of(file.fork, use))):
        return []
    text = file.text
    return [
        line
        for line in lines_of(text, use)
        if text.is_shared(line)
        and not merged.vocabulary.is_mapped(use, text.lines[line])
        and (use.name in _respelt(merged) or not text.is_condition(line))
        and text.is_include(line) == (use.kind == "include")
        # An open conflict may have cut through the guard of a line that the fork had.
        and not (file.markers and text.lines[line] in file.fork.lines)
    ]


def _judge(merged: AuditedMerge, file: MergedFile, use: Use, lines: list[int]) -> Objection | None:
    vocabulary, translation = merged.vocabulary, merged.profile.translation
    if not merged.builds.is_built(file.path):
        return None
    is_needed = not all(_may_be_unused(file, use, line) for line in lines)
    is_needed = is_needed and not merged.builds.is_optional(file.path)
    is_needed = is_needed and not is_optional_module(merged, file)
    is_raw = use.kind != "import" and lacks_hipify(merged, file)
    if is_raw and file.is_new:
        is_needed = is_needed and merged.builds.verdict(file.path).state == "built"
    if use.name in _respelt(merged) and is_raw and vocabulary.is_the_projects(file, use):
        return Objection("warning", "the fork has always written another name for that", True)
    if is_aliased(merged, use):
        return None
    if is_raw and translation.spelling(use.name):
        if _was_translated_unseen(merged, file, use) or vocabulary.is_the_projects(file, use):
            return None
        why = translation.why_untranslated
        if (translation.way, use.kind) == ("aliases", "include"):
            why = "the fork runs no hipify, and no alias can stand for a header"
        return Objection("error" if is_needed else "warning", why, True)
    if use.kind == "include" and (own := vocabulary.own_headers(use.name)):
        return _judge_own_header(merged, file, use, own)
    family, shown_in = vocabulary.family(use), vocabulary.guarded_where(file, use)
    if hipified(use.name) and not (shown_in and UNEVEN.match(use.name)):
        return None
    is_cuda = looks_like_cuda(use) and not hipified(use.name)
    precedent = vocabulary.precedent(file, use)
    if precedent == "proven" or (precedent == "seen" and not (family or (shown_in and is_cuda))):
        return None
    if vocabulary.is_the_projects(file, use):
        return None
    is_sure = precedent == "none" and is_needed
    if family:
        return Objection("error" if is_sure else "warning", f"HIP has no {family}")
    if shown_in:
        why = "the fork has only ever used that behind a CUDA guard"
        return Objection("error" if is_sure and is_cuda else "warning", why)
    is_regular = is_raw and bool(translation.guessed_spelling(use.name))
    severity: Severity = "error" if is_regular and is_sure else "warning"
    return Objection(severity, "the fork has never built that for HIP", is_regular)


def _was_translated_unseen(merged: AuditedMerge, file: MergedFile, use: Use) -> bool:
    """ROCm met the name before. With no way of translating in sight, a weaker sign will do."""
    way = merged.profile.translation.way
    precedent = "none" if way == "in-place" else merged.vocabulary.precedent(file, use)
    return precedent == "proven" or (precedent, way) == ("seen", "none")


def _judge_own_header(
    merged: AuditedMerge, file: MergedFile, use: Use, paths: list[str]
) -> Objection | None:
    """Its name says nothing of a header of the project's own, unless hipify takes it for CUDA's."""
    vocabulary = merged.vocabulary
    beside = posixpath.join(posixpath.dirname(file.path), decode(use.name))
    is_quoted = holds(file.text.data, b'"%s"' % use.name)
    if hipified(use.name):
        is_mistaken = is_quoted and beside in paths and not lacks_hipify(merged, file)
        why = f"hipify takes that for CUDA's header, and drops the project's own {beside}"
        return Objection("warning", why) if is_mistaken else None
    texts = [merged.file(path).text for path in paths if not merged.file(path).is_changed]
    inner = (name for text in texts for line, name in text.includes if text.on_hip(line))
    family = next(filter(None, (vocabulary.family(Use("include", name)) for name in inner)), "")
    if (
        not (family or vocabulary.guarded_where(file, use))
        or vocabulary.precedent(file, use) != "none"
    ):
        return None
    why = f"it needs {family}" if family else "the fork has only ever used that behind a CUDA guard"
    return Objection("warning", why)


def _may_be_unused(file: MergedFile, use: Use, line: int) -> bool:
    """An indented import may be optional, a macro never expanded, and an `#ifdef` off."""
    if use.kind == "import":
        return file.text.lines[line][:1] in b" \t"
    text = file.text
    return text.is_in_macro(line) or text.is_optional(line) or text.is_condition(line)


@cached_on_first
def _failing(text: GuardedSource, guards: GuardSettings) -> dict[int, bool]:
    module = holds(text.data, encode(VERSION)) and text.module
    found = failing_uses(module, guards) if module else ()
    return {line: is_certain for line, is_certain in found if text.sides[line] != "cuda"}


def missing_version(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    guards = merged.profile.guards
    if not (file.is_carried or holds(file.arrived, encode(VERSION))):
        return
    if not (now := _failing(file.text, guards)) or not merged.builds.is_built(file.path):
        return
    old = {file.fork.lines[line].strip() for line in _failing(file.fork, guards)}
    if lines := sorted(line for line in now if file.text.lines[line].strip() not in old):
        yield Hit(
            "error" if any(now[line] for line in lines) else "warning",
            file.path,
            lines[0] + 1,
            VERSION,
            f"`{VERSION}` is None on ROCm, and this use of it raises there.",
            "Test the platform first. ROCm's version is `torch.version.hip`.",
            file.text.quote(lines),
        )
