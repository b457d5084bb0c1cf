"""C and C++ headers that upstream removed or moved, against the fork's own lines."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from ifu.audit.c.includes import headers_named, included
from ifu.audit.c.names import unit_of
from ifu.audit.drift.c.changes import severity_at, uses_by
from ifu.audit.drift.renames import NO_SUCCESSOR
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import decode, encode
from ifu.port.renames import Rename
from ifu.syntax.c.api import HEADERS, INCLUDE
from ifu.text.paths import names_header, path_beside, relative_to
from ifu.text.words import longest_word


def gone_header(merged: AuditedMerge, path: str) -> Iterator[Hit]:
    name = encode(posixpath.basename(path))
    for user in merged.by_own_word("c")[longest_word(name)]:
        text = user.text
        for line, written in text.includes if name in user.own else ():
            is_own = line in user.own_line_set and text.on_hip(line)
            if not (is_own and names_header(written, path)) or _is_found(
                merged, user, written, path
            ):
                continue
            at = next(INCLUDE.finditer(text.data, text.offsets[line])).start(1)
            new, remedy = merged.moved_to(path), None
            if new:
                rename = Rename(written, _spelling(merged, user, written, path, new), 0)
                remedy = rename.remedy(user.path, text.data, [at], _doubt(merged, path, new))
            yield Hit(
                severity_at(user, [at]),
                user.path,
                line + 1,
                decode(written),
                f"Upstream removed {path}, and the fork still includes it.",
                f"It is `{new}` now." if new else NO_SUCCESSOR,
                text.quote([line]),
                Cause(path),
                remedy=remedy,
            )


def _is_found(merged: AuditedMerge, user: MergedFile, written: bytes, old: str) -> bool:
    beside = path_beside(user.path, written)
    # An open conflict keeps a file that upstream deleted, until a person has decided.
    named = [p for p in headers_named(merged, "result", user.path, written) if merged.file(p).text]
    if named == [merged.moved_to(old)] and named != [beside]:
        # Upstream's own includes tell whether its new folder is on the include path.
        spellings = _upstreams_spellings(merged, named[0])
        return not spellings or written in spellings
    return bool(named or merged.builds.generated(beside) or merged.builds.generated(old))


def _upstreams_spellings(merged: AuditedMerge, header: str) -> Counter[bytes]:
    """Upstream's includes of a header that rely on the include path, and so work anywhere."""
    return Counter(
        written
        for path in merged.search_near("upstream", "c", encode(posixpath.basename(header)))
        for _, written in merged.text("upstream", path).includes
        if names_header(written, header) and header != path_beside(path, written)
    )


def _spelling(merged: AuditedMerge, user: MergedFile, written: bytes, old: str, new: str) -> bytes:
    """How to include `new`, in a file that reaches `old` by writing this."""
    if posixpath.dirname(old) == posixpath.dirname(new):
        return encode(posixpath.join(posixpath.dirname(decode(written)), posixpath.basename(new)))
    root = old.removesuffix(decode(written))
    if root != old and (spellings := _upstreams_spellings(merged, new)):
        return spellings.most_common(1)[0][0]
    if root != old and new.startswith(root):
        return encode(new.removeprefix(root))
    return encode(relative_to(user.path, new))


def _doubt(merged: AuditedMerge, old: str, new: str) -> str:
    """Git pairs two short headers by their licence alone, so upstream's includes must agree."""
    was, now = (encode(posixpath.basename(each)) for each in (old, new))
    is_same = was == now or merged.text("base", old).code == merged.text("upstream", new).code
    users = map(merged.file, merged.search_near("upstream", "c", now))
    is_followed = any(was in file.base.data for file in users if file.path != new)
    return "" if is_same or is_followed else "No include of upstream's shows that it is the same."


def dropped_includes(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """Upstream no longer includes a header here, and the fork's own lines need it."""
    if not (file.is_blended and file.is_settled and file.fork and file.upstream):
        return
    text, fork = file.text, file.fork
    kept = {written for each in (text, file.upstream) for _, written in each.includes}
    gone = {written for _, written in file.base.includes} - kept
    for line, written in fork.includes:
        if written in gone and fork.is_shared(line) and (uses := _needing(merged, file, written)):
            earlier = {each for at, each in fork.includes if at < line}
            tops = [n for n, each in text.includes if text.sides[n] == "both"]
            tops = [n for n in tops if n < min(uses) and not text.is_optional(n)]
            after = [n + 1 for n, each in text.includes if each in earlier and n in tops]
            reason = f"Upstream dropped the include of `{decode(written)}`, which the fork needs."
            places = after[-1:] or tops[:1] or [min(line, *uses)]
            edits = tuple(LineEdit(file.path, n, n, fork.lines[line] + b"\n") for n in places)
            doubt = "" if tops else "No other include shows where it belongs."
            yield Hit(
                "warning",
                file.path,
                min(uses) + 1,
                decode(written),
                reason,
                "Include it again.",
                text.quote(uses),
                Cause(file.path, text=written),
                remedy=Remedy("import", reason, edits, doubt),
            )


def _needing(merged: AuditedMerge, file: MergedFile, written: bytes) -> list[int]:
    """The fork's lines that use a name of that header's, which nothing else supplies now."""
    if not (headers := headers_named(merged, "result", file.path, written)):
        # The standard library names many headers after their class.
        name = b"std::" + written
        names = {written} if name in file.own and name not in file.upstream.code else set()
    else:
        symbols = merged.file(headers[0]).text.symbols
        names = {each.name for each in symbols if not each.is_member and each.kind != "namespace"}
        unit = unit_of(merged, file.path, file.path)
        names = (names & file.own_words) - file.upstream.words
        names = {name for name in names if not unit.declarations(name)}
    reached = included(merged, "result", file.path) if names else ()
    if any(each == written for path in reached for _, each in merged.file(path).text.includes):
        return []
    return sorted({file.text.line_at(at) for name in names for at in uses_by(file, "fork", name)})


def missing_include(
    merged: AuditedMerge,
    move: tuple[MergedFile, MergedFile],
    name: bytes,
    user: MergedFile,
    uses: list[int],
) -> Iterator[Hit]:
    """A declaration moved from a header that a source includes to one that it does not."""
    old, new = move
    if user.path.endswith(HEADERS) or not (old.is_settled and user.is_settled):
        return
    text, unit = user.text, unit_of(merged, user.path, user.path)
    lines = [(n, each) for n, each in text.includes if names_header(each, old.path)]
    if not lines or new.path in included(merged, "result", user.path) or unit.declarations(name):
        return
    line, written = lines[0]
    added = text.lines[line].replace(written, _spelling(merged, user, written, old.path, new.path))
    moved = f"Upstream moved `{decode(name)}` from {old.path} to {new.path}"
    yield Hit(
        "warning",
        user.path,
        line + 1,
        new.path,
        f"{moved}, which this file does not include.",
        "Include it.",
        text.quote(map(text.line_at, uses)),
        Cause(old.path, text=name),
        remedy=Remedy(
            "rename", f"{moved}.", (LineEdit(user.path, line + 1, line + 1, added + b"\n"),)
        ),
    )
