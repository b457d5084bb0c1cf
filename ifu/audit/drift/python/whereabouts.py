"""Where upstream put a path, a Python module or a Python name, as far as its changes prove it."""

import posixpath
import re

from ifu.audit.drift.renames import proven_rename
from ifu.audit.python.modules import MissingName, Namespace
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.value import encode
from ifu.port.renames import Rename, Rewrite
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.api import offset_of
from ifu.syntax.python.clauses import Import
from ifu.syntax.python.outline import Scope
from ifu.text.words import squeeze


@cached_on_first
def new_path(merged: AuditedMerge, path: str) -> str | None:
    """Where upstream moved a file, or a folder whose moved files all went to one place."""
    folder = posixpath.dirname(path) if path.endswith("/__init__.py") else path
    inside = {
        new.removesuffix(old[len(folder) :])
        for new, old in merged.renames("upstream").items()
        if old.startswith(folder + "/") and not old.endswith("/__init__.py")
    }
    if len(inside) == 1 and merged.trees.folder("result", *inside):
        return inside.pop() + path[len(folder) :]
    # Git pairs files that hold little by chance.
    moved = merged.moved_to(path)
    return moved if moved and not path.endswith("/__init__.py") else None


def module_name(merged: AuditedMerge, user: str, written: bytes, old: str, new: str) -> bytes:
    """How `user` should name the module at `new`, given how it named the one at `old`."""
    old, new = (posixpath.splitext(p)[0].removesuffix("/__init__") for p in (old, new))
    folder = posixpath.dirname(user)
    if written.startswith(b"."):
        parts = [p for p in posixpath.relpath(f"/{new}", f"/{folder}").split("/") if p != "."]
        ups = parts.count("..")
        if merged.entry(
            "result", posixpath.normpath(posixpath.join(folder, *parts[:ups], "__init__.py"))
        ):
            return encode("." * (ups + 1) + ".".join(parts[ups:]))
    root = old.removesuffix(written.decode().replace(".", "/"))
    if root == old or not new.startswith(root):
        root = posixpath.dirname(new)
        while root and merged.entry("result", f"{root}/__init__.py"):
            root = posixpath.dirname(root)
    return encode(new.removeprefix(root).strip("/").replace("/", "."))


@cached_on_first
def new_home(merged: AuditedMerge, old: str, name: bytes) -> str | None:
    """The module that now offers a top-level name which `old` defined."""
    for path in (old, new_path(merged, old)):
        if path and merged.entry("result", path):
            found = merged.modules.member(Namespace(path), name)
            if found and not isinstance(found, MissingName):
                return path
    holders = [p for p in merged.search_near("upstream", "python", name) if p in merged.by_upstream]
    homes = [
        path
        for path in holders
        if _definition(merged.text("upstream", path), name)
        and not _definition(merged.file(path).base, name)
    ]
    was = _definition(merged.text("base", old).as_python(), name)
    same = [path for path in homes if _definition(merged.text("upstream", path), name) == was]
    if len(same) == 1:
        return same[0]
    followed = {
        getattr(merged.modules_in("upstream").imported(path, now), "path", None)
        for path in (holders if homes else ())
        for before in merged.file(path).base.python.imports
        if before.name == name
        and getattr(merged.modules_before.imported(path, before), "path", None) == old
        for now in merged.text("upstream", path).python.imports
        if now.name == name
    }
    proven = [path for path in homes if path in followed]
    return proven[0] if len(proven) == 1 else None


def _definition(text: GuardedSource, name: bytes) -> bytes:
    """The code that defines a top-level name, without its layout."""
    for each in text.python.names().get(name, []) if text.has_word(name) else ():
        if isinstance(each, Scope):
            return squeeze(text.code[each.start : each.end])
        if not isinstance(each, Import):
            return squeeze(text.outline.statement_at(each).code)
    return b""


@cached_on_first
def renamed(merged: AuditedMerge, owner: Namespace, name: bytes) -> Rename | None:
    """What upstream made of a name of a module or a class, or of a function's parameter."""
    now = new_path(merged, owner.path) or owner.path
    texts = merged.text("base", owner.path).as_python(), merged.text("upstream", now).as_python()
    old, new = (_defined(text, owner.scope) for text in texts)
    if name not in old or name in new:
        return None
    home = Rewrite(texts[0].code, texts[1].code)
    line = texts[0].line_at(old[name])
    rename = proven_rename(
        merged, home, owner.path, name, old[name], new.keys() - old.keys(), "python"
    )
    if not rename or not rename.followed:
        return rename
    # Uses also change places when one thing replaces another, but then the definition differs.
    scope = texts[0].outline.scope_at(old[name])
    is_whole = rename.doubt and scope and scope.name == name
    was = (
        texts[0].code[scope.start : scope.end] if scope and is_whole else texts[0].code_lines[line]
    )
    expected = re.sub(rb"\b%s\b" % re.escape(name), rename.new, was)
    if squeeze(expected) in squeeze(texts[1].code):
        return rename
    doubt = "Its definition changed in more than the name."
    return None if rename.doubt else rename._replace(doubt=doubt)


def _defined(text: GuardedSource, elsewhere: Scope | None) -> dict[bytes, int]:
    """The offset of each name's definition."""
    scope = text.python.counterpart(elsewhere)
    if elsewhere and not scope:
        return {}
    if scope and not scope.is_class:
        names = text.python.clause(text.outline.head(scope)).parameters()
        return {name: next(text.spots(name, scope.name_end), 0) for name in names}
    firsts = {name: bindings[0] for name, bindings in text.python.names(scope).items()}
    return {name: offset_of(each) for name, each in firsts.items() if not isinstance(each, Import)}
