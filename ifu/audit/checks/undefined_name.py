"""Python names that the merge leaves undefined or unset where they are read."""

import sys
from collections.abc import Iterator

from msgspec.structs import replace
from pyflakes import messages
from pyflakes.checker import Checker

from ifu.audit.drift.python.whereabouts import renamed
from ifu.audit.drift.sweeps import python_changes, sweep_of
from ifu.audit.file import MergedFile
from ifu.audit.python.locals import unset_locals
from ifu.audit.python.modules import MissingName, Namespace, Variable
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.imports import restored
from ifu.port.sweeps import prove_sweep
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.source import python_modules
from ifu.text.markers import one_arm


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.is_blended or file.language != "python":
        return
    unset = {hit.subject: hit for hit in unset_locals(file)} if file.is_settled else {}
    names = _undefined(file.text, file.path) if file.is_settled else _undefined_either_way(file)
    for parent in (file.fork, file.upstream):
        if any(parent.has_word(encode(name)) for name in names):
            known = _undefined(parent, file.path)
            names = {name: lines for name, lines in names.items() if name not in known}
    yield from (hit for name, hit in unset.items() if name not in names)
    for name, lines in names.items():
        removed = file.base.has_word(encode(name)) and not file.upstream.has_word(encode(name))
        yield Hit(
            "warning" if all(map(file.is_in_hunk, lines)) else "error",
            file.path,
            lines[0] + 1,
            name,
            f"`{name}` is not defined.",
            "Restore its import or definition, or use the name that replaced it.",
            file.text.quote(lines),
            Cause(file.path, text=encode(name)) if removed else None,
            remedy=_remedy(merged, file, encode(name), lines),
        )


check_alone = check


def _undefined_either_way(file: MergedFile) -> dict[str, list[int]]:
    """In a file with open conflicts: the fork's uses of what neither of their sides defines."""
    names = _undefined(file.text, file.path) if file.markers else {}
    if not names:
        return {}
    theirs = file.raw.with_data(one_arm(file.raw.data, file.markers, b"="))
    lacking = _undefined(theirs, file.path)
    found = {}
    for name, lines in names.items():
        is_in_theirs = any(file.is_in_hunk(theirs.line_at(at)) for at in theirs.find(encode(name)))
        # The rest of the fork's side is the base's, which upstream's side replaces.
        kept = [n for n in lines if n in file.own_line_set or not file.is_in_hunk(n)]
        if kept and (not is_in_theirs or lacking.get(name)):
            found[name] = kept
    return found


def _remedy(merged: AuditedMerge, file: MergedFile, name: bytes, lines: list[int]) -> Remedy | None:
    """The import that a parent had, if it still works, or else the name's successor."""
    text, modules, home = file.text, merged.modules, Namespace(file.path)
    if all(map(file.is_in_hunk, lines)) or text.python.shadows(name, text.offsets[lines[0]]):
        return None
    for parent in (file.fork, file.upstream):
        for each in (each for each in parent.python.imports if each.bound == name):
            now = modules.imported(file.path, each, whole=True)
            before = merged.modules_before.imported(file.path_in("fork"), each, whole=True)
            is_gone = isinstance(now, MissingName) or (before and not now)
            if not is_gone and (remedy := restored(file.path, text, parent, each, lines[0])):
                package = decode(each.module).partition(".")[0]
                is_foreign = not now and package not in sys.stdlib_module_names
                if parent is file.upstream and is_foreign:
                    return replace(remedy, doubt="The fork had removed it, so ROCm may lack it.")
                return remedy
            home = before.owner if isinstance(before, Namespace | Variable) else home
    named = (each.offsets[0] for each in text.python.references_to(name) if each.names[0] == name)
    uses = [at for at in named if text.line_at(at) in lines]
    if (rename := renamed(merged, home, name)) and rename.new in text.python.names():
        return rename.remedy(file.path, text.data, uses)
    # A parameter or a local is this file's affair.
    sweep = prove_sweep(name, [(file.path, file.base, file.upstream)])
    if sweep and all(text.python.shadows(sweep.new.partition(b".")[0], at) for at in uses):
        return sweep.remedy(file.path, text.data, sweep.changes(uses))
    sweep = sweep_of(merged, "python", name) if home.path != file.path else None
    changes = sweep and python_changes(merged, file, sweep, uses)
    return sweep.remedy(file.path, text.data, changes) if sweep and changes else None


@cached_on_first
def _undefined(text: GuardedSource, path: str) -> dict[str, list[int]]:
    """A very large file is read in pieces. A name that any of them binds at the top is defined."""
    found: dict[str, list[int]] = {}
    bound: list[set[str]] = []
    for tree in python_modules(text.data):
        try:
            checker = tree and Checker(tree, path, withDoctest=False)
        except RecursionError:
            return {}
        if not checker:
            return {}
        for message in sorted(checker.messages, key=lambda message: message.lineno):
            if isinstance(message, messages.UndefinedName | messages.UndefinedLocal):
                found.setdefault(message.message_args[0], []).append(message.lineno - 1)
        top = checker.deadScopes[-1]
        bound.append({*top, "*"} if top.importStarred else set(top))
    elsewhere = set().union(*bound) if len(bound) > 1 else set()
    return {name: lines for name, lines in found.items() if not {name, "*"} & elsewhere}
