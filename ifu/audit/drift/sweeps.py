"""A library's, a generator's or CMake's name that upstream gave up, against the fork's lines.

No definition shows such a change. Upstream's own uses do, as when it moves to a newer library.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.edits import Offsets
from ifu.port.imports import added_import
from ifu.port.sweeps import NAMES, Sweep, code_line, offsets_of, prove_sweep
from ifu.syntax.c.api import HEADERS
from ifu.syntax.c.uses import locals_at
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language
from ifu.syntax.python.clauses import Import
from ifu.text.phrases import count

# The language's own names never go away, and a plain word may be anyone's.
_LASTING = re.compile(rb"std::.*|[a-z]+|[A-Z]+|[a-z\d_]+_t|\d.*")


def swept_names(merged: AuditedMerge) -> Iterator[Hit]:
    for language in ("c", "cmake"):
        for name, users in sorted(_dropped(merged, language).items()):
            sweep = sweep_of(merged, language, name)
            if not sweep or _is_still_used(merged, language, name):
                continue
            if language == "cmake" or not _is_the_projects(merged, name):
                hits = [hit for user in users for hit in _left_behind(user, sweep)]
                yield from _warning_once(merged, hits)


def _warning_once(merged: AuditedMerge, hits: list[Hit]) -> Iterator[Hit]:
    """Whether the fork's own files follow upstream to another library is one decision."""
    own = [hit for hit in hits if not merged.file(hit.path).upstream]
    yield from (hit for hit in hits if hit not in own)
    if len(own) > 1:
        others = count(len(own) - 1, "more file")
        own[0] = replace(own[0], message=f"{own[0].message} Notes name {others} of the fork's.")
    yield from (*own[:1], *(replace(hit, severity="note") for hit in own[1:]))


@cached_on_first
def sweep_of(merged: AuditedMerge, language: Language, name: bytes) -> Sweep | None:
    paths = (p for p in merged.search_near("base", language, name) if p in merged.by_upstream)
    return prove_sweep(name, ((p, merged.text("base", p), _after(merged, p)) for p in paths))


def python_changes(
    merged: AuditedMerge, file: MergedFile, sweep: Sweep, uses: list[int]
) -> dict[Offsets, bytes]:
    """With the import that upstream's files have for the new name, unless this one has it."""
    text, root = file.text, sweep.new.partition(b".")[0]
    theirs = (
        (source, each)
        for source in (_after(merged, path) for path in sweep.paths)
        for each in source.python.imports
        if each.bound == root and not each.module.startswith(b".")
    )
    source, wanted = next(theirs, (None, None))
    if not (source and wanted and uses) or any(text.python.shadows(root, at) for at in uses):
        return {}
    if bindings := text.python.names().get(root):
        is_same = all(isinstance(each, Import) and each[:3] == wanted[:3] for each in bindings)
        return sweep.changes(uses) if is_same else {}
    return sweep.changes(uses) | added_import(text, source, wanted, text.line_at(min(uses)))


def _after(merged: AuditedMerge, path: str) -> GuardedSource:
    return merged.text("upstream", merged.moved_to(path) or path)


def _dropped(merged: AuditedMerge, language: Language) -> dict[bytes, list[MergedFile]]:
    """The names on the fork's lines that have left each file of upstream's which had them."""
    users, names = defaultdict(list), NAMES[language]
    for file in merged.carried_in(language):
        for name in set(names.findall(file.own)):
            users[name].append(file)
    gone, kept = set[bytes](), set[bytes]()
    for path, change in merged.by_upstream.items() if users else ():
        if change.old and change.new and merged.language(path) == language:
            old, new = merged.text("base", path), merged.text("upstream", path)
            went = b"\n".join(set(old.lines).difference(new.lines))
            for name in (users.keys() & names.findall(went)) - kept:
                (kept if _uses(new, name) else gone).add(name)
    return {name: users[name] for name in gone - kept if not _LASTING.fullmatch(name)}


def _uses(text: GuardedSource, name: bytes) -> bool:
    lines = map(text.line_at, text.spots(name))
    return any(name in NAMES[text.language].findall(code_line(text, line)) for line in lines)


def _is_still_used(merged: AuditedMerge, language: Language, name: bytes) -> bool:
    paths = merged.search("upstream", language, name)
    return any(_uses(merged.text("upstream", path), name) for path in paths)


def _is_the_projects(merged: AuditedMerge, name: bytes) -> bool:
    """Its definition then tells what became of it."""
    if decode(name).endswith(HEADERS):
        return any(f"/{path}".endswith(f"/{decode(name)}") for path in merged.by_upstream)
    word = name.rpartition(b"::")[2]
    texts = (merged.text("fork", path) for path in merged.search("fork", "c", word))
    return any(text.may_declare(word) and text.declarations(word) for text in texts)


def _left_behind(user: MergedFile, sweep: Sweep) -> Iterator[Hit]:
    text, name = user.text, sweep.old
    uses = offsets_of(text, name, filter(text.on_hip, user.own_lines))
    if not uses or _has_its_own(user, name, uses):
        return
    lines = list(map(text.line_at, uses))
    yield Hit(
        "warning",
        user.path,
        lines[0] + 1,
        decode(name),
        f"{sweep.reason} It has none left, and the fork still uses it.",
        f"Write `{decode(sweep.new)}`, or waive this if the old name still works.",
        text.quote(lines),
        Cause(sweep.paths[0], name),
        remedy=sweep.remedy(user.path, text.data, sweep.changes(uses)),
    )


def _has_its_own(user: MergedFile, name: bytes, uses: list[int]) -> bool:
    text = user.text
    if user.language == "cmake":
        defined = rb"(?i:set|option|function|macro|add_library)\s*\(\s*%s\b" % re.escape(name)
        return len(uses) > 1 and bool(re.search(defined, user.own))
    return any(locals_at(text, name, at) for at in uses)
