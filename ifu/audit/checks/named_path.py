"""Paths and dotted names in the fork's strings and scripts, which upstream moved or removed."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.drift.python.whereabouts import module_name, new_home, new_path, renamed
from ifu.audit.file import MergedFile
from ifu.audit.python.modules import Found, MissingName, Modules, Namespace, Variable
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.edits import span_edits
from ifu.syntax.languages import kind_of

_SCRIPTS = ("shell", "docker", "yaml", "toml", "make", "settings", "starlark", "json", "java")
_OTHER_SCRIPT = re.compile(r"(?:\.ini|Jenkinsfile|requirements.*\.(?:txt|in))$")
_WORD = re.compile(rb"[\w./+-]+(?::[A-Za-z_][\w.]*|://\S+)?")
_DOTTED = re.compile(rb"[A-Za-z_]\w*(?:\.\w+)+(?::[\w.]+)?")
# What fails without the file that follows it.
_NEEDS_IT = re.compile(
    rb"\b(?:python[\d.]*|pytest|torchrun|bash|source|cp|cd|cat|patch|COPY|ADD|open|include)[\s(]"
    rb"|(?<!\S)(?:-[rc]|sh|\.) "
)
_SPARES_IT = re.compile(rb"\b(?:rm|echo|if|mkdir|touch)\b|--(?:ignore|deselect|exclude)|\|\||>")


class StaleName(NamedTuple):
    gone: str  # the path or the dotted name
    cause: Cause
    written: bytes
    now: bytes  # what to write instead, if that is known
    is_certain: bool
    doubt: str = ""


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_carried and file.entry and merged.by_upstream):
        return
    found: dict[tuple[str, str], dict[int, StaleName]] = {}
    for word in _words(file):
        path = word[0].partition(b":")[0].rstrip(b".")
        line = file.text.line_at(word.start())
        lead = file.text.data[file.text.offsets[line] : word.start()]
        stale = _path(merged, file, path, lead) or _name(merged, file, word, lead)
        if stale and file.text.sides[line] != "cuda" and merged.builds.is_built(file.path):
            at = word.start() + word[0].rindex(stale.written)
            found.setdefault((stale.gone, stale.doubt), {})[at] = stale
    yield from (_hit(file, places) for places in found.values())


def _words(file: MergedFile) -> Iterator[re.Match[bytes]]:
    """The words with a dot or a slash: in Python's strings, and outside a script's comments."""
    kind = file.language or kind_of(file.path)
    if kind == "python":
        text = file.text.as_python()
        quoting = (each for each in text.outline.statements_on(file.own_lines) if b'"' in each.code)
        spans = sorted({span for each in quoting for span in text.python.clause(each).strings()})
    elif kind in _SCRIPTS or _OTHER_SCRIPT.search(file.path):
        text = file.text
        spans = [
            (
                text.offsets[at],
                text.offsets[at] + len(re.split(rb"(?<!\S)(?:#|// )", text.lines[at])[0]),
            )
            for at in file.own_lines
        ]
    else:
        return
    words = (word for span in spans for word in _WORD.finditer(text.data, *span))
    for word in {word.start(): word for word in words}.values():
        is_own = text.line_at(word.start()) in file.own_line_set
        if is_own and (b"." in word[0] or b"/" in word[0]) and b"://" not in word[0]:
            yield word


@cached_on_first
def _gone(merged: AuditedMerge) -> dict[str, list[str]]:
    """The files and folders that upstream took from the fork, by their last name."""
    paths = {path for path, change in merged.by_upstream.items() if not change.new}
    paths = {p for p in paths if merged.entry("fork", p) and not merged.has("result", p)}
    folders = {p[: slash.start()] for p in paths for slash in re.finditer("/", p)}
    found: dict[str, list[str]] = {}
    for path in sorted(paths | {f for f in folders if not merged.trees.folder("result", f)}):
        found.setdefault(posixpath.basename(path), []).append(path)
    return found


def _path(merged: AuditedMerge, file: MergedFile, word: bytes, lead: bytes) -> StaleName | None:
    """A script may name it from its own folder, from the top, or from some other folder."""
    written, folder = decode(word).rstrip("/"), posixpath.dirname(file.path)
    gone = _gone(merged).get(posixpath.basename(written), [])
    is_needed = bool(_NEEDS_IT.search(lead)) and not _SPARES_IT.search(lead)
    # A bare file name in a string is as likely to be that of a download or an output.
    if not gone or not (is_needed or "/" in written):
        return None
    for root in (folder, ""):
        path = posixpath.normpath(posixpath.join(root, written))
        if path in gone:
            moved = new_path(merged, path)
            now = moved and posixpath.relpath(f"/{moved}", f"/{root}")
            plain = written.removeprefix("./")
            return StaleName(path, Cause(path), encode(plain), encode(now or ""), is_needed)
        if not path.startswith(("/", "..")) and merged.has("result", path):
            return None
    if written.startswith("/") and lead.startswith((b"COPY", b"ADD")):
        return None  # a place in the image
    tail = re.sub(r"^(?:\.*/)+", "", written)
    for path in gone:
        shared = min(path, tail, key=len)
        if not all(f"/{each}".endswith(f"/{shared}") for each in (path, tail)):
            continue
        moved, root = new_path(merged, path) or "", path.removesuffix(shared)
        if "/" not in shared and not (is_needed and "." in shared):
            continue
        if root and any(f"/{shared}/" in f"/{each}/" for each in merged.trees.paths("result")):
            continue
        now = moved.removeprefix(root) if moved.startswith(root) else ""
        doubt = "The folder that this path starts from is not known."
        return StaleName(
            path,
            Cause(path),
            encode(shared),
            encode(now),
            is_needed and not root and "/" in shared,
            doubt,
        )
    return None


def _lookup(modules: Modules, folder: str, names: list[bytes]) -> list[Found]:
    """What each longer start of a dotted name stands for."""
    top = modules.locate(folder, names[0])
    steps: list[Found] = [Namespace(top) if top else None]
    for name in names[1:]:
        steps.append(modules.follow(steps[-1], [name]))
    return steps


def _name(
    merged: AuditedMerge, file: MergedFile, word: re.Match[bytes], lead: bytes
) -> StaleName | None:
    if not _DOTTED.fullmatch(word[0]):
        return None
    names, folder = re.split(rb"[.:]", word[0]), posixpath.dirname(file.path)
    now = _lookup(merged.modules, folder, names)
    if now[0] and not isinstance(now[-1], MissingName):
        return None
    old = _lookup(merged.modules_before, folder, names)
    if not isinstance(old[-1], Namespace | Variable):
        return None
    lost = next(at for at, each in enumerate(now) if not each or isinstance(each, MissingName))
    # How many of the names are the module's.
    size = max(
        at + 1 for at, each in enumerate(old) if isinstance(each, Namespace) and not each.scope
    )
    module, member = old[size - 1], old[min(max(size, lost), len(old) - 1)]
    assert isinstance(module, Namespace)
    written = b".".join(names[:size])
    is_whole = lead.endswith((b'"', b"'", b"-m ", b"= ", b": "))
    doubt = "" if is_whole else "It stands among other words, and may be only a mention."
    stale = StaleName(decode(word[0]), Cause(module.path), written, b"", is_whole, doubt)
    if lost <= size and word[0].startswith(written):
        has_member = size < len(names)
        home = (
            new_home(merged, module.path, names[size])
            if has_member
            else new_path(merged, module.path)
        )
        if home:
            return stale._replace(now=module_name(merged, file.path, written, module.path, home))
    if lost >= size and isinstance(member, Namespace | Variable):
        rename = renamed(merged, member.owner, names[lost])
        stale = stale._replace(cause=Cause(member.path, names[lost]), written=names[lost])
        return stale._replace(now=rename.new, doubt=rename.doubt or doubt) if rename else stale
    return stale._replace(written=names[0])


def _hit(file: MergedFile, places: dict[int, StaleName]) -> Hit:
    text, first, remedy = file.text, places[min(places)], None
    if all(each.now for each in places.values()):
        changes = {(at, at + len(each.written)): each.now for at, each in places.items()}
        edits = span_edits(file.path, text.data, changes)
        remedy = Remedy("rename", f"Upstream moved or renamed {first.gone}.", edits, first.doubt)
    lines = sorted(map(text.line_at, places))
    return Hit(
        "error" if any(each.is_certain for each in places.values()) else "warning",
        file.path,
        lines[0] + 1,
        first.gone,
        f"Upstream {'moved' if first.now else 'removed'} {first.gone}, and this still names it.",
        f"Write `{decode(first.now)}` for `{decode(first.written)}`."
        if first.now
        else "Name what replaced it, or keep a copy in the fork.",
        text.quote(lines),
        first.cause,
        remedy=remedy,
    )
