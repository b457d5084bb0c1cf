"""Upstream's changes to C and C++ declarations, against the fork's own lines."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from ifu.audit.c_names import can_mean
from ifu.audit.drift.signatures import resigned
from ifu.audit.drift.successors import advice, successor
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.profile.builds.verdicts import names_header
from ifu.syntax.c_api import HEADERS, Symbol
from ifu.syntax.guarded import GuardedSource
from ifu.text.search import holds
from ifu.text.words import longest_word, words_of

_CALLED = re.compile(rb"(\w++)\s*+(?:<[^;(){}#]*>\s*)?\(")
_DECLARING = re.compile(rb"(?:(?<!return)(?<!else)(?<=[\w>*&:])\s+|\w ?[*&]|::|;\s*\n\s*)$")
_KEYWORDS = frozenset((b"if", b"for", b"while", b"switch", b"sizeof", b"defined", b"return"))


class Needs(NamedTuple):
    """What the fork's own lines rely on."""

    calls: set[bytes]
    names: set[bytes]  # without those that upstream's version of the same file still uses


def c_drift(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    """What upstream's change to this file breaks."""
    path, change = home.path, merged.by_upstream.get(home.path)
    if not change or not change.old:
        return
    if not change.new:
        yield from _gone_header(merged, path)
    may_bind = home.is_carried or "bind" in path or not merged.upstream_is_ported
    if may_bind and _has_scripts(merged):
        yield from _gone_bindings(merged, home)
    if (path.endswith(HEADERS) or home.is_carried) and any(wanted := _all_needs(merged)):
        yield from _changed_declarations(merged, home, wanted)


@lru_cache(maxsize=1)
def _has_scripts(merged: AuditedMerge) -> bool:
    return any(file.language == "python" and file.own_lines for file in merged.carried)


@lru_cache(maxsize=1)
def _all_needs(merged: AuditedMerge) -> Needs:
    needs = [_needs(file) for file in merged.carried if file.language == "c"]
    return Needs(*(set().union(*(each[part] for each in needs)) for part in (0, 1)))


def _needs(file: MergedFile) -> Needs:
    if not file.own_lines:
        return Needs(set(), set())
    code = b"\n".join(file.text.code_lines[line] for line in file.own_lines)
    names = {word for word in words_of(code) if len(word) > 2 and not word[:1].isdigit()}
    return Needs(
        set(_CALLED.findall(code)) - _KEYWORDS, set(filterfalse(file.upstream.has_word, names))
    )


def _users(merged: AuditedMerge, home: MergedFile, name: bytes) -> list[MergedFile]:
    """Those of a source file's name are compiled together with it."""
    return [
        user
        for user in merged.by_own_word("c")[name]
        if user is home
        or home.path.endswith(HEADERS)
        or any(names_header(written, user.path) for _, written in home.text.includes)
    ]


def _changed_declarations(merged: AuditedMerge, home: MergedFile, wanted: Needs) -> Iterator[Hit]:
    old, new = home.base, home.upstream
    if not new and any(map(old.declarations, old.words & (wanted.calls | wanted.names))):
        new = merged.text("upstream", merged.moved_to(home.path) or home.path)
    # Comparing statements as text is far cheaper than reading the declarations.
    before, after = (text.data.replace(b"{", b";").split(b";") for text in (old, new))
    went = b";".join(set(before).difference(after))
    words, maybe_declared = words_of(went), _maybe_declared(went)
    for name in sorted(words & wanted.calls | words & wanted.names):
        if name in wanted.names and not new.find(name):
            if declared := old.declarations(name):
                yield from _removed(merged, (home, new), declared, _users(merged, home, name))
        elif name in wanted.calls and name in maybe_declared:
            yield from resigned(merged, (home, new), name, _users(merged, home, name))


def _maybe_declared(statements: bytes) -> set[bytes]:
    """The names that have a type or `#define` before them, and a bracket after them."""
    return {
        call[1]
        for call in re.finditer(rb"\b(\w++)\s*\(", statements)
        if _DECLARING.search(statements[max(call.start() - 40, 0) : call.start()])
    }


def _removed(
    merged: AuditedMerge,
    upstream: tuple[MergedFile, GuardedSource],
    declared: list[Symbol],
    users: list[MergedFile],
) -> Iterator[Hit]:
    home, new = upstream
    symbol = declared[0]
    name = symbol.name
    users = [user for user in users if user.own_uses(name) and merged.builds.is_built(user.path)]
    keepers = [file for file in merged.by_own_word("c")[name] if file.text.declarations(name)]
    if keepers and symbol.has_body:
        users = [user for user in users if user is home and new]  # others have their own
    if symbol.is_member:
        users = [user for user in users if _reaches_member(user, symbol)]
    paths = merged.search("upstream", "c", name) if users else ()
    if not users or any(merged.text("upstream", path).find(name) for path in paths):
        return
    added = {each.name for each in new.symbols if each.kind == symbol.kind} - home.base.words
    likely = encode(successor(name, home.base.line_at(symbol.offset), home.base, new, added))
    # If HIP calls the new name, the fork's definition under the old one no longer links.
    is_needed = bool(likely) and any(
        file.text.uses_on_hip(likely) for file in merged.by_word("c")[likely]
    )
    for user in users:
        defined = [each.offset for each in user.text.declarations(name) if each.has_body]
        is_kept = any(each is user or each.path.endswith(HEADERS) for each in keepers)
        offsets = defined if is_kept else user.own_uses(name)
        offsets = [at for at in offsets if any(can_mean(user.text, at, each) for each in declared)]
        if lines := [user.text.line_at(at) for at in offsets]:
            breaks = not is_kept or (is_needed and not user.text.uses_on_hip(likely))
            # A member of that name may be another class's.
            breaks &= any(not each.is_member or user.text.has_word(each.owner) for each in declared)
            yield Hit(
                "error" if breaks else "warning",
                user.path,
                lines[0] + 1,
                decode(name),
                f"Upstream removed `{decode(name)}` from {home.path}, and the fork still "
                f"{'defines' if is_kept else 'uses'} it.",
                advice(decode(likely)),
                user.text.quote(lines),
                Cause(home.path, text=name),
            )


def _reaches_member(user: MergedFile, member: Symbol) -> bool:
    """A bare name is a local one, unless the file can be inside that class."""
    code = user.text.code
    return user.text.has_word(member.owner) or any(
        code[at - 1 : at] in b".>:" for at in user.own_uses(member.name)
    )


def _gone_header(merged: AuditedMerge, path: str) -> Iterator[Hit]:
    name = encode(posixpath.basename(path))
    for user in merged.by_own_word("c")[longest_word(name)]:
        if name not in user.own or merged.entry("result", path):
            continue
        for line, written in user.text.includes:
            if line not in user.own_lines or not names_header(written, path):
                continue
            beside = posixpath.join(posixpath.dirname(user.path), decode(written))
            if merged.builds.generated(beside) or merged.builds.generated(path):
                continue
            if not any(names_header(written, other) for other in merged.trees.files("result")):
                yield Hit(
                    "error",
                    user.path,
                    line + 1,
                    decode(written),
                    f"Upstream removed {path}, and the fork still includes it.",
                    advice(merged.moved_to(path) or ""),
                    user.text.quote([line]),
                    Cause(path),
                )


def _gone_bindings(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    if not holds(home.base.data, b".def") and not holds(home.base.data, b".value"):
        return
    new = {name for _, name in home.upstream.bindings}
    for line, name in home.base.bindings:
        for user in merged.by_own_word("python")[name] if name not in new else ():
            text = user.text
            uses = user.own_uses(name)
            imported = {each.offset for each in text.python.imports} if uses else set()
            lines = [
                text.line_at(at) for at in uses if text.code[at - 1] == ord(".") or at in imported
            ]
            if (
                not lines
                or name in text.probed
                or any(merged.search("result", "c", b'"%s"' % name))
            ):
                continue
            if any(merged.search("result", "c", b'"%s(' % name)) or any(
                merged.search("result", "python", b"def %s(" % name)
            ):
                continue
            likely = successor(name, line, home.base, home.upstream, new - home.base.words)
            yield Hit(
                "error",
                user.path,
                lines[0] + 1,
                decode(name),
                f"Upstream no longer binds `{decode(name)}` in {home.path}, and the fork still "
                "uses it.",
                advice(likely),
                text.quote(lines),
                Cause(home.path, text=b'"%s"' % name),
            )
