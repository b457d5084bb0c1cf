"""Upstream's changes to C and C++ declarations, against the fork's own lines."""

import posixpath
from collections.abc import Iterator

from ifu.audit.builds import names_header
from ifu.audit.merged import File
from ifu.audit.model import Cause, Hit
from ifu.audit.successors import advice, successor
from ifu.audit.text import Text, shown, words_of
from ifu.audit.view import View
from ifu.syntax.c_api import HEADERS, Parameters, Symbol, argument_count
from ifu.value import decode, encode


def c_drift(merged: View) -> Iterator[Hit]:
    users = [file for file in merged.carried if file.language == "c" and _own_code(file)]
    scripts = [file for file in merged.carried if file.language == "python"]
    used = set().union(*map(_own_code, users))
    for path, change in merged.by_upstream.items():
        home = merged.file(path)
        if home.language != "c" or not change.old:
            continue
        if not change.new:
            yield from _gone_header(merged, path, users)
        if scripts and (home.is_carried or "bind" in path or not merged.upstream_is_ported):
            yield from _gone_bindings(merged, home, scripts)
        if used and (path.endswith(HEADERS) or home.is_carried):
            moved = merged.moved_to(path) if not change.new and used & home.base.words else None
            new = merged.text("upstream", moved or path)
            for name in sorted(_changed_words(home.base, new) & used):
                yield from _drift(merged, (home, new), name, users)


def _own_code(file: File) -> set[bytes]:
    return file.own_words and words_of(b" ".join(file.text.code_lines[n] for n in file.own_lines))


def _changed_words(old: Text, new: Text) -> set[bytes]:
    """Those of the statements that went, which is far cheaper than reading declarations."""
    before, after = (set(t.data.replace(b"{", b";").split(b";")) for t in (old, new))
    return words_of(b" ".join(before - after))


def _named(text: Text, name: bytes) -> list[Symbol]:
    return [each for each in text.symbols if each.name == name] if name in text.data else []


def _drift(
    merged: View, upstream: tuple[File, Text], name: bytes, users: list[File]
) -> Iterator[Hit]:
    home, new = upstream
    is_gone = not new.find(name)
    if not is_gone and name + b"(" not in home.base.data and name + b" (" not in home.base.data:
        return
    before = _named(home.base, name)
    if not before:
        return
    if not home.path.endswith(HEADERS):
        users = [user for user in users if user is home or _includes(home, user)]
    users = [user for user in users if name in user.own_words]
    if is_gone:
        yield from _removed(merged, upstream, before[0], users)
        return
    old = {each.parameters for each in before} - {None}
    now = [each for each in _named(new, name) if each.parameters]
    types = {each.parameters.types for each in now if each.parameters}
    retired = [each for each in old if each and now and each.types not in types]
    for user in users if retired else ():
        yield from _resigned(merged, home, (retired, now), user)


def _includes(home: File, user: File) -> bool:
    return any(names_header(written, user.path) for _, written in home.text.includes)


def _own_offsets(user: File, name: bytes) -> list[int]:
    own = set(user.own_lines)
    return [at for at in user.text.find(name) if user.text.line_at(at) in own]


def _removed(
    merged: View, upstream: tuple[File, Text], symbol: Symbol, users: list[File]
) -> Iterator[Hit]:
    home, new = upstream
    name = symbol.name
    users = [user for user in users if _own_offsets(user, name)]
    if not users or any(
        merged.text("upstream", path).find(name) for path in merged.search("upstream", "c", name)
    ):
        return
    is_kept = any(_named(file.text, name) for file in merged.carried if file.language == "c")
    added = {each.name for each in new.symbols if each.kind == symbol.kind} - home.base.words
    likely = successor(name, home.base.line_at(symbol.offset), home.base, new, added)
    for user in users:
        defined = [each.offset for each in _named(user.text, name) if each.has_body]
        offsets = defined if is_kept else _own_offsets(user, name)
        if symbol.owner and symbol.kind == "variable":
            offsets = [at for at in offsets if user.text.code[at - 1 : at] in b".>:"]
        if offsets and merged.builds.is_built(user.path):
            lines = [user.text.line_at(at) for at in offsets]
            is_called = any(
                likely and other.text.uses_on_hip(encode(likely)) for other in merged.watched
            )
            verb = "defines" if is_kept else "uses"
            yield Hit(
                "error"
                if not is_kept or (is_called and not _named(user.text, encode(likely)))
                else "warning",
                user.path,
                lines[0] + 1,
                decode(name),
                f"Upstream removed `{decode(name)}` from {home.path}; the fork still {verb} it.",
                advice(likely),
                user.text.quote(lines),
                Cause(home.path, text=name),
            )


def _resigned(
    merged: View, home: File, change: tuple[list[Parameters], list[Symbol]], user: File
) -> Iterator[Hit]:
    retired, now = change
    name, text = now[0].name, user.text
    wanted = [each.parameters for each in now if each.parameters]
    declared = _named(text, name)
    own = set(_own_offsets(user, name))
    owners = {each.owner for each in now}
    local = [(s, p) for s in declared if s.offset in own and (p := s.parameters)]
    # The fork may have changed the declaration as well.
    shared = [s for s in _named(home.text, name) if home.text.side_at(s.offset) != "cuda"]
    wanted += [
        p for s in shared if (p := s.parameters) and (user is not home or s.offset not in own)
    ]
    stale = [
        s.offset
        for s, p in local
        if _is_stale(p, retired, wanted) and (s.owner in owners or owners != {b""})
    ]
    if any(p.types == each.types for _, p in local for each in wanted) or _is_unshared(home, name):
        stale = []
    usable = wanted + [p for s, p in local if s.offset not in stale]
    usable += [
        p
        for f in merged.carried
        if f.language == "c" and not f.upstream
        for s in _named(f.text, name)
        if (p := s.parameters) and not _is_stale(p, retired, wanted)
    ]
    calls = [
        at
        for at in sorted(own - {each.offset for each in declared})
        if (count := argument_count(text.code, at + len(name))) is not None
        and any(each.accept(count) for each in retired)
        and not any(each.accept(count) for each in usable)
    ]
    if not (stale or calls) or not merged.builds.is_built(user.path):
        return
    lines = [text.line_at(at) for at in (*stale, *calls)]
    is_sure = owners == {b""} or any(owner in text.words for owner in owners)
    upstream = merged.text("upstream", home.path)
    gained = [n for n in wanted[0].names if n not in retired[0].names]
    yield Hit(
        "error" if is_sure else "warning",
        user.path,
        lines[0] + 1,
        decode(name),
        f"Upstream changed the parameters of `{decode(name)}` in {home.path}, and the fork still "
        f"{'defines' if stale else 'calls'} it the old way.",
        f"Follow the new declaration: {_difference(retired[0], wanted[0])}.",
        (*text.quote(lines), f"upstream: {decode(name)}({shown(now[0].written or b'')})"),
        _cause(home, upstream, now[0], gained),
    )


def _is_stale(own: Parameters, retired: list[Parameters], wanted: list[Parameters]) -> bool:
    """A HIP twin may spell its types differently, so the number of parameters counts too."""
    if any(own.types == each.types for each in wanted):
        return False
    counts = {len(each.types) for each in retired} - {len(each.types) for each in wanted}
    return len(own.types) in counts or any(own.types == each.types for each in retired)


def _is_unshared(home: File, name: bytes) -> bool:
    """Upstream's version is neither declared nor used on HIP, so the fork's is free to differ."""
    own = set(home.own_lines)
    return bool(home.text) and own.issuperset(home.text.uses_on_hip(name))


def _difference(old: Parameters, new: Parameters) -> str:
    parts = [
        f"{verb} {', '.join(f'`{decode(name)}`' for name in names)}"
        for verb, one, other in (("it adds", new, old), ("it drops", old, new))
        if (names := [name for name in one.names if name and name not in other.names])
    ]
    return " and ".join(parts) or "its types changed"


def _cause(home: File, upstream: Text, symbol: Symbol, gained: list[bytes]) -> Cause:
    first = upstream.line_at(symbol.offset)
    span = upstream.lines[first : first + (symbol.written or b"").count(b"\n") + 1]
    fresh = [line for line in span if line not in home.base.lines]
    line = next((line for line in fresh if words_of(line) & set(gained)), next(iter(fresh), b""))
    return Cause(home.path, text=line.strip())


def _gone_header(merged: View, path: str, users: list[File]) -> Iterator[Hit]:
    name = encode(posixpath.basename(path))
    for user in users:
        if name not in user.text.data or merged.entry("result", path):
            continue
        for line, written in user.text.includes:
            if line not in user.own_lines or not names_header(written, path):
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


def _gone_bindings(merged: View, home: File, scripts: list[File]) -> Iterator[Hit]:
    if b".def" not in home.base.data and b".value" not in home.base.data:
        return
    new = {name for _, name in home.upstream.bindings}
    for line, name in home.base.bindings:
        for user in scripts if name not in new else ():
            if name not in user.own_words:
                continue
            offsets = [at for at in _own_offsets(user, name) if user.text.code[at - 1] == ord(".")]
            if not offsets or any(merged.search("result", "c", b'"%s' % name + b'"')):
                continue
            if any(merged.search("result", "python", b"def %s(" % name)):
                continue
            lines = [user.text.line_at(at) for at in offsets]
            likely = successor(name, line, home.base, home.upstream, new - home.base.words)
            yield Hit(
                "error",
                user.path,
                lines[0] + 1,
                decode(name),
                f"Upstream no longer binds `{decode(name)}` in {home.path}; the fork uses it.",
                advice(likely),
                user.text.quote(lines),
                Cause(home.path, text=b'"%s"' % name),
            )
