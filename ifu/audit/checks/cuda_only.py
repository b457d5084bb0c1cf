"""CUDA-only calls, types, includes and imports that are now in the HIP view."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.merged import File
from ifu.audit.model import Hit, Severity
from ifu.audit.text import listed, words_of
from ifu.audit.view import View
from ifu.audit.vocabulary import CUDA_HEADER, CUDA_NAME, Use, Vocabulary, lines_of
from ifu.syntax.c_api import INCLUDE
from ifu.value import decode

_FIX = "Guard it, port it, add it to the hipify map, or leave the file out of the ROCm build."
_IMPORTED = re.compile(rb"\n[ \t]*+(?:import|from) +(\w+)")


class Verdict(NamedTuple):
    severity: Severity
    why: str


def check(merged: View) -> Iterator[Hit]:
    vocabulary = merged.vocabulary
    for file in merged.watched:
        groups: dict[Verdict, dict[Use, list[int]]] = {}
        suspects = _python_suspects if file.language == "python" else _c_suspects
        for use in sorted(suspects(vocabulary, file)):
            lines = _new_lines(vocabulary, file, use)
            if lines and (verdict := _judge(merged, file, use, lines)):
                groups.setdefault(verdict, {})[use] = lines
        for (severity, why), uses in groups.items():
            lines = sorted(line for each in uses.values() for line in each)
            names = [decode(use.name) for use in sorted(uses, key=uses.__getitem__)]
            subject = " ".join(sorted(names))
            message = f"ROCm now reaches {listed(names)}: {why}."
            quoted = (*file.text.quote(lines), *_guarded_in(vocabulary, file, list(uses)))
            hit = Hit(severity, file.path, lines[0] + 1, subject, message, _FIX, quoted)
            yield merged.softened(file, hit)


def _guarded_in(vocabulary: Vocabulary, file: File, uses: list[Use]) -> list[str]:
    paths = {vocabulary.guarded_where(file, use) for use in uses} - {""}
    return [f"guarded in {path}" for path in sorted(paths)]


def _python_suspects(vocabulary: Vocabulary, file: File) -> set[Use]:
    # An import that leaves its guard moves to the left, so its line is a new one too.
    named = set(_IMPORTED.findall(b"\n" + file.arrived))
    uses = {Use("import", name) for name in named if decode(name) not in sys.stdlib_module_names}
    return {use for use in uses if vocabulary.family(use) or use in vocabulary.learned("python")}


def _c_suspects(vocabulary: Vocabulary, file: File) -> set[Use]:
    # A guard that was lost changes no line inside it.
    fresh = file.text.data if file.is_carried and file.fork.has_guard else file.arrived
    words = words_of(fresh) - (set() if file.fork.has_guard else file.fork.words)
    names = {Use("name", word) for word in words}
    included = {Use("include", written) for written in INCLUDE.findall(fresh)}
    return (
        (names | included) & (vocabulary.learned("c").keys() | vocabulary.guarded_in(file.fork))
        | {use for use in names if vocabulary.suspect_name.fullmatch(use.name)}
        | {use for use in included if CUDA_HEADER.fullmatch(use.name) or vocabulary.family(use)}
    )


def _new_lines(vocabulary: Vocabulary, file: File, use: Use) -> list[int]:
    if vocabulary.is_portable(use) or any(map(file.fork.on_hip, lines_of(file.fork, use))):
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


def _judge(merged: View, file: File, use: Use, lines: list[int]) -> Verdict | None:
    vocabulary = merged.vocabulary
    family = vocabulary.family(use)
    shown_in = vocabulary.guarded_where(file, use)
    looks = CUDA_NAME if use.kind == "name" else CUDA_HEADER
    is_cuda = use.kind == "import" or looks.fullmatch(use.name)
    if merged.upstream_is_ported and not family and not (shown_in and is_cuda):
        return None
    if not merged.builds.is_built(file.path) or _is_the_projects(merged, file, use):
        return None
    precedent = vocabulary.precedent(file, use)
    if precedent == "proven" or (precedent == "seen" and not (family or (shown_in and is_cuda))):
        return None
    is_sure = precedent == "none" and not all(_may_be_unused(file, use, line) for line in lines)
    if family:
        return Verdict("error" if is_sure else "warning", f"HIP has no {family}")
    if shown_in:
        why = "the fork has only ever used that behind a CUDA guard"
        return Verdict("error" if is_sure and is_cuda else "warning", why)
    return Verdict("warning", "the fork has never built that for HIP")


def _may_be_unused(file: File, use: Use, line: int) -> bool:
    """An indented import may be optional, and a macro may never be expanded."""
    if use.kind == "import":
        return file.text.lines[line][:1] in b" \t"
    return file.text.is_in_macro(line)


def _is_the_projects(merged: View, file: File, use: Use) -> bool:
    """Where the project's own names exist is for `guard-contract` to judge."""
    if use.kind == "import":
        return merged.modules.locate(file.path.rpartition("/")[0], use.name) is not None
    if use.kind == "include":
        return False
    paths = [file.path] if merged.upstream_is_ported else merged.search("result", "c", use.name)
    return any(s.name == use.name for path in paths for s in merged.file(path).text.symbols)
