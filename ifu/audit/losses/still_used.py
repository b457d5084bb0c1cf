"""Definitions and files that one side added, that the result lacks, and that it still uses."""

import posixpath
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.python.modules import MissingName, Namespace
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.port.restore import restore_definitions, restore_file
from ifu.syntax.guarded import GuardedSource
from ifu.text.paths import names_header
from ifu.text.quoting import listed, shortened
from ifu.text.words import words_of

_Place = tuple[MergedFile, int]  # with a line, counted from 0


def lost_definitions(
    merged: AuditedMerge, file: MergedFile, side: GuardedSource, dropped: list[int]
) -> Iterator[Hit]:
    """`dropped` are the lines of `side` that the result lacks."""
    if not file.entry or file.language not in ("c", "python"):
        return
    words = words_of(b" ".join(side.code_lines[line] for line in dropped)) - file.base.words
    lines = {name: side.line_at(side.find(name)[0]) for name in words if side.find(name)}
    lost = {n: at for n, at in lines.items() if at in dropped and _defines(side, n)}
    users = _importers if file.language == "python" else _callers
    uses = {name: found for name in sorted(lost) if (found := list(users(merged, file, name)))}
    if uses:
        places, names = [each for found in uses.values() for each in found], list(map(decode, uses))
        yield Hit(
            "error" if file.language == "python" and _is_certain(places) else "warning",
            file.path,
            0,
            " ".join(names),
            f"The merge dropped {listed(names)} from this file, and {places[0][0].path} uses it.",
            "Put the definition back, or remove its uses.",
            _quoted(places),
            remedy=restore_definitions(file.path, side, file.text, lost, uses),
        )


def _defines(text: GuardedSource, name: bytes) -> bool:
    if text.language == "python":
        return name in text.python.names()
    return any(not each.is_member for each in text.declarations(name))


def _importers(merged: AuditedMerge, file: MergedFile, name: bytes) -> Iterator[_Place]:
    missing = MissingName(name, Namespace(file.path))
    for user in map(merged.file, merged.search_near("result", "python", name)):
        for each in user.text.python.imports:
            if each.name == name and merged.modules.imported(user.path, each) == missing:
                yield user, user.text.line_at(each.offset)


def _callers(merged: AuditedMerge, file: MergedFile, name: bytes) -> Iterator[_Place]:
    users = [merged.file(path) for path in merged.search_near("result", "c", name)]
    if not any(user.text.may_declare(name) for user in users):
        for user in (each for each in users if merged.builds.is_built(each.path)):
            lines = user.text.uses_on_hip(name)
            yield from ((user, line) for line in lines if not user.text.is_condition(line))


def lost_file(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """A new module or header of upstream's."""
    if file.entry or file.base or file.language not in ("c", "python"):
        return
    stem = posixpath.basename(file.path.removesuffix(".py").removesuffix("/__init__"))
    users = map(merged.file, merged.search_near("result", file.language, encode(stem)))
    places = [(user, n) for user in users for n in _lines_loading(merged, user, file.path)]
    if places:
        yield Hit(
            "error" if _is_certain(places) else "warning",
            file.path,
            0,
            "missing",
            f"The merge dropped this new file of upstream's, and {places[0][0].path} uses it.",
            "Take the file, or remove its uses.",
            _quoted(places),
            Cause(file.path),
            remedy=restore_file(file.path, file.upstream.data),
        )


def _lines_loading(merged: AuditedMerge, user: MergedFile, path: str) -> Iterator[int]:
    text, folder = user.text, posixpath.dirname(user.path)
    if user.language == "c":
        for line, written in text.includes:
            is_lost = names_header(written, path) and not merged.vocabulary.own_headers(written)
            if is_lost and text.on_hip(line):
                yield line
        return
    for each in text.python.imports:
        inner = each.module + (b"" if each.module.endswith(b".") else b".") + each.name
        modules = (merged.modules_in("upstream").locate(folder, m) for m in (each.module, inner))
        if path in modules and text.side_at(each.offset) != "cuda":
            yield text.line_at(each.offset)


def _is_certain(places: list[_Place]) -> bool:
    def fails(text: GuardedSource, line: int) -> bool:
        is_python = text.language == "python"
        return not (text.outline.heads_around(line) if is_python else text.is_optional(line))

    return any(fails(user.text, line) for user, line in places)


def _quoted(places: list[_Place]) -> tuple[str, ...]:
    return shortened([f"{user.path}:{user.text.quote([line])[0]}" for user, line in places])
