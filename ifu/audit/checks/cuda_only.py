"""CUDA-only calls, types, includes and imports that are now in the HIP view."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.audit.vocabulary import IMPORTED, Use, Vocabulary, lines_of, looks_like_cuda
from ifu.model.findings import Hit, Severity
from ifu.model.value import decode
from ifu.syntax.c_api import INCLUDE
from ifu.text.quoting import listed
from ifu.text.words import words_of

_FIX = "Guard it, port it, add it to the hipify map, or leave the file out of the ROCm build."


class Verdict(NamedTuple):
    severity: Severity
    why: str


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.is_watched:
        return
    vocabulary = merged.vocabulary
    groups: dict[Verdict, dict[Use, list[int]]] = {}
    suspects = _python_suspects if file.language == "python" else _c_suspects
    for use in sorted(suspects(vocabulary, file)):
        if vocabulary.is_portable(use) or not _is_worth_a_look(merged, file, use):
            continue
        lines = _new_lines(vocabulary, file, use)
        if lines and (verdict := _judge(merged, file, use, lines)):
            groups.setdefault(verdict, {})[use] = lines
    for (severity, why), uses in groups.items():
        lines = sorted(line for each in uses.values() for line in each)
        names = [decode(use.name) for use in sorted(uses, key=uses.__getitem__)]
        subject = " ".join(sorted(names))
        message = f"ROCm now reaches {listed(names)}: {why}."
        quoted = (*file.text.quote(lines), *_guarded_in(vocabulary, file, list(uses)))
        seen = tuple(file.text.lines[line] for line in sorted(set(lines)))
        hit = Hit(severity, file.path, lines[0] + 1, subject, message, _FIX, quoted, uses=seen)
        yield merged.softened(file, hit)


def _is_worth_a_look(merged: AuditedMerge, file: MergedFile, use: Use) -> bool:
    """In the files of an upstream that builds for ROCm, a guess is not."""
    if not merged.upstream_is_ported or merged.vocabulary.family(use):
        return True
    return looks_like_cuda(use) and (
        use.name in file.own or use in merged.vocabulary.learned or use.kind == "import"
    )


def _guarded_in(vocabulary: Vocabulary, file: MergedFile, uses: list[Use]) -> list[str]:
    paths = {vocabulary.guarded_where(file, use) for use in uses} - {""}
    return [f"guarded in {path}" for path in sorted(paths)]


def _python_suspects(vocabulary: Vocabulary, file: MergedFile) -> set[Use]:
    before = b"" if file.is_new else file.fork.data
    named = {package for _, package in IMPORTED.findall(b"\n" + file.text.data)}
    named -= {package for indent, package in IMPORTED.findall(b"\n" + before) if not indent}
    uses = {Use("import", name) for name in named if decode(name) not in sys.stdlib_module_names}
    return {use for use in uses if vocabulary.family(use) or vocabulary.guarded_where(file, use)}


def _c_suspects(vocabulary: Vocabulary, file: MergedFile) -> set[Use]:
    had_guard = not file.is_new and file.fork.has_guard
    # A guard that was lost changes no line inside it.
    fresh = _newly_on_hip(file) if file.is_carried and had_guard else file.arrived
    words, included = words_of(fresh), set(INCLUDE.findall(fresh))
    here = vocabulary.guarded_in(file.fork) if had_guard else set()
    names = words & vocabulary.learned_names | words & {use.name for use in here}
    found = vocabulary.suspects(words) | {Use("name", name) for name in names}
    headers = (Use("include", written) for written in included)
    return found | {
        use
        for use in headers
        if looks_like_cuda(use)
        or vocabulary.family(use)
        or use in here
        or use in vocabulary.learned
    }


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


def _new_lines(vocabulary: Vocabulary, file: MergedFile, use: Use) -> list[int]:
    if any(map(file.fork.on_hip, lines_of(file.fork, use))):
        return []
    text = file.text
    return [
        line
        for line in lines_of(text, use)
        if text.is_shared(line)
        and not vocabulary.is_mapped(use, text.lines[line])
        and not text.is_condition(line)
        and text.is_include(line) == (use.kind == "include")
        # An open conflict may have cut through the guard of a line that the fork had.
        and not (file.markers and text.lines[line] in file.fork.lines)
    ]


def _judge(merged: AuditedMerge, file: MergedFile, use: Use, lines: list[int]) -> Verdict | None:
    vocabulary = merged.vocabulary
    family = vocabulary.family(use)
    shown_in = vocabulary.guarded_where(file, use)
    is_cuda = looks_like_cuda(use)
    if not merged.builds.is_built(file.path):
        return None
    precedent = vocabulary.precedent(file, use)
    if precedent == "proven" or (precedent == "seen" and not (family or (shown_in and is_cuda))):
        return None
    if vocabulary.is_the_projects(file, use):
        return None
    is_sure = precedent == "none" and not all(_may_be_unused(file, use, line) for line in lines)
    is_sure = is_sure and not merged.builds.is_optional(file.path)
    if family:
        return Verdict("error" if is_sure else "warning", f"HIP has no {family}")
    if shown_in:
        why = "the fork has only ever used that behind a CUDA guard"
        return Verdict("error" if is_sure and is_cuda else "warning", why)
    return Verdict("warning", "the fork has never built that for HIP")


def _may_be_unused(file: MergedFile, use: Use, line: int) -> bool:
    """An indented import may be optional, a macro never expanded, and an `#ifdef` off."""
    if use.kind == "import":
        return file.text.lines[line][:1] in b" \t"
    return file.text.is_in_macro(line) or file.text.is_optional(line)
