"""One side's changes to Python modules, against the other side's lines.

Each name on such a line is followed twice: in the line's own parent, and in the result.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ifu.audit.drift.python.inheritance import inheritance_drift
from ifu.audit.drift.python.whereabouts import module_name, new_home, new_path, renamed
from ifu.audit.drift.renames import NO_SUCCESSOR
from ifu.audit.drift.sweeps import python_changes, sweep_of
from ifu.audit.file import MergedFile
from ifu.audit.lookups import Keys, indexed
from ifu.audit.python.modules import Found, MissingName, Namespace, Variable
from ifu.audit.python.references import References, Resolved
from ifu.audit.trees import ParentName
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit, Severity
from ifu.model.fixes import FixKind, Remedy
from ifu.model.value import decode, encode
from ifu.port.calls import arguments_of, refitted
from ifu.port.edits import Offsets, span_edits
from ifu.port.imports import (
    dotted_uses,
    redirected,
    with_module_renamed,
    with_name_renamed,
    without_import,
)
from ifu.port.renames import Rename
from ifu.syntax.languages import kind_of
from ifu.syntax.python.clauses import Import, Reference
from ifu.syntax.python.signatures import Signature
from ifu.syntax.python.statements import Statement
from ifu.text.paths import module_stem
from ifu.text.search import holds
from ifu.text.words import words_of

Changes = dict[Offsets, bytes]
_PLAIN_VALUE = re.compile(rb"-?[\w.]+")
_SET_ON_SELF = re.compile(rb"^self\.(\w+)\s*(?::|=(?!=))")
_LITERAL = re.compile(rb"None|True|False|-?\d+")


class Drift(NamedTuple):
    """What broke. All the places that it breaks in one file make one hit."""

    severity: Severity
    name: bytes
    message: str
    fix: str
    cause: Cause
    reason: str = ""  # of its remedy
    doubt: str = ""
    kind: FixKind = "rename"


class Breakage(NamedTuple):
    offset: int
    drift: Drift
    changes: Changes | None = None  # what mends this place


def python_drift(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    lines: dict[ParentName, list[int]] = {
        "fork": file.own_lines if is_at_risk(merged, file) else [],
        "upstream": _new_lines_on_the_forks_changes(merged, file),
    }
    for parent in filter(lines.get, lines):
        statements = merged.modules.text(file.path).outline.statements_on(lines[parent])
        found: dict[Drift, list[Breakage]] = {}
        for each in _DriftFinder(merged, file, parent).breakages(statements, set(lines[parent])):
            found.setdefault(each.drift, []).append(each)
        yield from (_hit(file, drift, places) for drift, places in found.items())
        yield from inheritance_drift(merged, file, parent, lines[parent])


def _hit(file: MergedFile, drift: Drift, places: list[Breakage]) -> Hit:
    text, remedy = file.text, None
    changes = {span: new for each in places for span, new in (each.changes or {}).items()}
    # One call may be an argument of another.
    is_apart = all(one[1] <= other[0] for one, other in pairwise(sorted(changes)))
    if is_apart and all(each.changes for each in places):
        edits = span_edits(file.path, text.data, changes)
        remedy = Remedy(drift.kind, drift.reason, edits, drift.doubt)
    lines = sorted(text.line_at(each.offset) for each in places)
    head = (drift.severity, file.path, lines[0] + 1, decode(drift.name))
    return Hit(*head, drift.message, drift.fix, text.quote(lines), drift.cause, remedy=remedy)


def is_at_risk(merged: AuditedMerge, file: MergedFile) -> bool:
    """The fork has lines in it, ROCm runs it, and upstream changed some Python."""
    has_own = file.is_carried and _upstream_changed_python(merged) and bool(file.own_lines)
    return has_own and merged.builds.is_built(file.path)


@cached_on_first
def _upstream_changed_python(merged: AuditedMerge) -> bool:
    changed = (path for path, change in merged.by_upstream.items() if change.old)
    return any(kind_of(path) in ("python", "cython") for path in changed)


def _new_lines_on_the_forks_changes(merged: AuditedMerge, file: MergedFile) -> list[int]:
    if not (file.is_changed and file.entry and (changed := merged.index(_changed_by_the_fork))):
        return []
    text = merged.modules.text(file.path)
    lines = {text.line_at(at) for name in changed.among(text.words) for at in text.find(name)}
    known, own = set(file.fork.bare_lines()) if lines else set(), file.own_line_set
    spans = (range(each.start, each.end) for each in text.outline.statements_on(lines))
    return [
        line
        for span in spans
        if own.isdisjoint(span) and not known.issuperset(text.lines[at].strip() for at in span)
        for line in span
        if text.on_hip(line)
    ]


@indexed
def _changed_by_the_fork(file: MergedFile) -> Keys:
    """Names whose definitions the fork may have removed or re-signed."""
    if file.language != "python" or not file.is_carried or not (old := file.upstream):
        return set()
    if not file.entry:
        return {module_stem(file.path)} - {b"__init__"}
    names: set[bytes] = set()
    for edit in old.edits_to(file.text):
        for each in old.outline.statements_on(range(max(edit.start - 1, 0), edit.end)):
            offset = old.offsets[each.start]
            scope = old.outline.scope_at(offset)
            if scope and (scope.is_class or scope.start == offset):
                names.add(scope.name)
                if scope.parent and scope.name == b"__init__":
                    names.add(scope.parent.name)
            elif scope:
                names |= {n for n in _SET_ON_SELF.findall(each.code) if not file.fork.find(n)}
            elif each.end > edit.start < edit.end:
                names |= words_of(each.code) & (
                    old.python.names().keys() - file.text.python.names().keys()
                )
    return names - {b"__init__"}


class _DriftFinder:
    def __init__(self, merged: AuditedMerge, file: MergedFile, parent: ParentName) -> None:
        self.merged, self.file, self.is_forks = merged, file, parent == "fork"
        self.now, self.before = merged.modules, merged.modules_in(parent)
        self.text, self.old_path = self.now.text(file.path), file.path_in(parent)
        self.references = References(self.text, file.path, self.now)
        self.references_before = References(self.text, self.old_path, self.before)

    def breakages(self, statements: list[Statement], lines: set[int]) -> Iterator[Breakage]:
        text, broken = self.text, set()
        for each in text.python.imports:
            if (line := text.line_at(each.offset)) in lines and (found := self._import(each)):
                broken.add(each.bound)
                if not text.is_tried(line):
                    yield found
        for statement in statements:
            for reference in text.python.references_in(statement):
                is_echo = (reference.maker or reference.names)[0] in broken
                if not is_echo and (found := self._use(reference)):
                    yield found

    def _import(self, imported: Import) -> Breakage | None:
        now = self.now.imported(self.file.path, imported, whole=True)
        if now is None and self.now.locate(posixpath.dirname(self.file.path), imported.module):
            return None
        if now and not isinstance(now, MissingName):
            return None
        old = self.before.imported(self.old_path, imported, whole=True)
        module = self.before.locate(posixpath.dirname(self.old_path), imported.module)
        if now is None:
            drift = self._gone_module(module) if module else None
        else:
            drift = self._gone(old, now)
        if not drift or not module or not self.is_forks:
            return drift and Breakage(imported.offset, drift)
        if now and (rename := self._rename(old, now.name)):
            return Breakage(
                imported.offset, drift, with_name_renamed(self.text, imported, rename.new)
            )
        if changes := self._moved_import(imported, module):
            return Breakage(imported.offset, drift, changes)
        return self._replaced(imported, drift) or Breakage(imported.offset, drift)

    def _replaced(self, imported: Import, drift: Drift) -> Breakage | None:
        """Upstream's uses took something else, such as a method in place of a function."""
        sweep = imported.bound == imported.name and sweep_of(self.merged, "python", imported.name)
        uses = dotted_uses(self.text, (imported.bound,))
        if not sweep or not (changes := python_changes(self.merged, self.file, sweep, uses)):
            return None
        told = drift._replace(fix=sweep.reason, reason=sweep.reason, doubt=sweep.doubt)
        return Breakage(imported.offset, told, changes | without_import(self.text, imported))

    def _moved_import(self, imported: Import, module: str) -> Changes:
        """Mends every name of the statement that moved, so that its hits share one remedy."""
        merged, text, user = self.merged, self.text, self.file.path
        if not imported.name:
            moved = new_path(merged, module)
            name = module_name(merged, user, imported.module, module, moved) if moved else b""
            return with_module_renamed(text, imported, name) if name else {}
        moves, renames = {}, {}
        for each in text.python.clause_at(imported.offset).imports():
            now = self.now.imported(user, each)
            old = self.before.imported(self.old_path, each)
            if (now and not isinstance(now, MissingName)) or isinstance(old, MissingName):
                continue
            if isinstance(old, Namespace) and not old.scope and each.name != b"*":
                if moved := new_path(merged, old.path):
                    whole = each.module + (b"" if each.module.endswith(b".") else b".") + each.name
                    name = module_name(merged, user, whole, old.path, moved)
                    package, dot, leaf = name.rpartition(b".")
                    moves[each] = package + (b"" if package.strip(b".") else dot)
                    if leaf != each.name:
                        renames[each.offset, each.end] = b"%s as %s" % (leaf, each.bound)
                continue
            homes = (new_home(merged, p, each.name) for p in (module, old.path if old else module))
            home = next(filter(None, homes), None)
            if path := new_path(merged, module) if each.name == b"*" else home:
                moves[each] = module_name(merged, user, each.module, module, path)
        if imported not in moves or not all(moves.values()):
            return {}
        changes = redirected(text, moves)
        is_split = any(start <= at < end for start, end in changes for at, _ in renames)
        return {} if is_split or not changes else changes | renames

    def _use(self, reference: Reference) -> Breakage | None:
        now = self.references.resolve(reference)
        last, index = now.steps[-1], len(now.steps) - 1
        if isinstance(last, MissingName) and last.name not in self.text.probed:
            if not index and reference.names[0] in self.references.imports:
                return None  # the import is at fault
            old = self.references_before.resolve(reference).at(index)
            return self._gone_at(reference.offsets[index], old, last)
        is_whole = len(now.steps) == len(reference.names)
        if is_whole and reference.call and isinstance(last, Namespace) and last.scope:
            return self._call(reference, now, last)
        return None

    def _call(self, reference: Reference, now: Resolved, callee: Namespace) -> Breakage | None:
        call, index = reference.call, len(now.steps) - 1
        assert call and callee.scope
        # Where the merge changed the call too, its arguments may have moved with the parameters.
        is_as_before = holds(
            self.before.text(self.old_path).data, self.text.data[reference.offsets[-1] : call.end]
        )
        if is_as_before and not self.now.has_changed_from(self.before, callee):
            return None
        signature = self.now.signature(callee, now.is_bound)
        old = self.references_before.resolve(reference).at(index)
        if not signature:
            return self._unknown_field(reference, old, callee)
        was = isinstance(old, Namespace) and self.before.signature(old, now.is_bound)
        if not isinstance(old, Namespace) or not was or (is_as_before and was.refusal_of(call)):
            return None
        refusal = signature.refusal_of(call)
        why = refusal or (is_as_before and signature.shift_from(was, call.positional))
        if not why:
            return None
        name, home = callee.scope.name, self.now.callable_of(callee).path
        changed = f"parameters of `{decode(name)}` in {home}"
        if not self.is_forks:
            message = f"The fork changed the {changed}, and upstream's new call does not fit"
        elif was == signature:
            message = f"The merge changed this call, and it does not fit the {changed}"
        else:
            message = f"The {changed} changed, and this call no longer fits"
        drift = Drift(
            "error" if refusal else "warning",
            name,
            f"{message}: {why}.",
            f"Follow the new signature: {decode(name)}({self.now.parameters_shown(callee)}).",
            Cause(home, encode(signature.first_change_from(was)))
            if self.is_forks
            else self._own_cause(name),
        )
        owner = self.before.callable_of(old)
        unknown = [key for key in call.keywords if key in was.keywords - signature.keywords]
        renames = [renamed(self.merged, owner, encode(key)) for key in unknown if self.is_forks]
        proven = list(filter(None, renames))
        if not proven or len(proven) < len(unknown):
            passed = partial(self._passed, reference, signature)
            refit = refitted(self.text, call, was, signature, passed) if is_as_before else {}
            doubt = "The arguments are matched by their parameters' names alone."
            told = drift._replace(reason=f"The {changed} changed.", doubt=doubt, kind="signature")
            return Breakage(reference.offsets[-1], told, None if proven else refit)
        changes = {((at := call.keywords[decode(r.old)]), at + len(r.old)): r.new for r in proven}
        reason, doubt = proven[0].reason, next((r.doubt for r in proven if r.doubt), "")
        return Breakage(reference.offsets[-1], drift._replace(reason=reason, doubt=doubt), changes)

    def _passed(self, reference: Reference, signature: Signature, name: str) -> bytes | None:
        """For a new parameter: its namesake here, or what the other side's calls all give it."""
        python, at, called = self.text.python, reference.offsets[-1], reference.names[-1]
        if python.shadows(encode(name), at):
            return encode(name)
        side: ParentName = "upstream" if self.is_forks else "fork"
        paths = self.merged.search_near(side, "python", called + b"(")
        given = {
            argument.value
            for text in (self.merged.text(side, path) for path in paths)
            for each in text.python.references_to(called)
            if each.call and each.names[-1] == called and not signature.refusal_of(each.call)
            for argument in arguments_of(text, each.call, signature)
            if argument.name == name
        }
        if len(given) != 1 or not _PLAIN_VALUE.fullmatch(value := given.pop()):
            return None
        root = value.partition(b".")[0]
        is_known = python.shadows(root, at) or root in python.names()
        return value if is_known or _LITERAL.fullmatch(root) else None

    def _unknown_field(
        self, reference: Reference, old: Found, record: Namespace
    ) -> Breakage | None:
        """A class that a library gives its `__init__` takes its attributes as keywords."""
        if not reference.call or isinstance(self.now.member(record, b"__init__"), Namespace):
            return None
        for name, offset in reference.call.keywords.items():
            now = self.now.member(record, encode(name))
            if isinstance(now, MissingName):
                return self._gone_at(offset, self.before.follow(old, [now.name]), now)
        return None

    def _gone_at(self, offset: int, old: Found, now: MissingName) -> Breakage | None:
        drift, rename = self._gone(old, now), self._rename(old, now.name)
        new = rename.new if rename else self._new_sibling(old)
        changes = {(offset, offset + len(now.name)): new} if new else None
        return drift and Breakage(offset, drift, changes)

    def _new_sibling(self, old: Found) -> bytes:
        """The new name of a module that upstream renamed within its package."""
        if not self.is_forks or not isinstance(old, Namespace) or old.scope:
            return b""
        moved = new_path(self.merged, old.path)
        is_beside = moved and posixpath.dirname(moved) == posixpath.dirname(old.path)
        return module_stem(moved) if moved and is_beside else b""

    def _rename(self, old: Found, name: bytes) -> Rename | None:
        if self.is_forks and isinstance(old, Namespace | Variable) and old != Namespace(old.path):
            return renamed(self.merged, old.owner, name)
        return None

    def _own_cause(self, name: bytes) -> Cause:
        return Cause(self.file.path, name)

    def _gone_module(self, path: str) -> Drift | None:
        if not self.is_forks:
            message = f"The fork has no module {path}, and upstream's new code imports it."
            fix = "Import what the fork uses in its place, or restore it."
            return Drift("error", encode(path), message, fix, Cause(self.file.path))
        if self.merged.entry("result", path):
            return None
        moved = new_path(self.merged, path)
        message = f"Upstream removed the module {path}, and the fork still imports it."
        fix = f"It is `{moved}` now." if moved else NO_SUCCESSOR
        reason = f"Upstream moved {path} to {moved}." if moved else f"Upstream split up {path}."
        return Drift("error", encode(path), message, fix, Cause(path), reason)

    def _gone(self, old: Found, now: MissingName) -> Drift | None:
        merged, name, home = self.merged, now.name, now.place.path
        if not isinstance(old, Namespace | Variable):
            return None
        if old == Namespace(old.path) and not merged.entry("result", old.path):
            return self._gone_module(old.path)
        is_dynamic = isinstance(self.now.member(now.place, b"__getattr__"), Namespace)
        severity: Severity = "warning" if is_dynamic else "error"
        if not self.is_forks:
            message = (
                f"The fork has no `{decode(name)}` in {home}, and upstream's new code uses it."
            )
            return Drift(severity, name, message, "Restore it there.", self._own_cause(name))
        origin = next((path for path in (home, old.path) if _removes(merged, path, name)), None)
        if not origin:
            message = f"`{decode(name)}` is no longer in {home}, and the fork still uses it."
            return Drift(severity, name, message, "Restore it there.", Cause(home, name), message)
        message = f"Upstream removed `{decode(name)}` from {origin}, and the fork still uses it."
        drift = Drift(severity, name, message, NO_SUCCESSOR, Cause(origin, name))
        if not old.owner.scope and (moved := new_home(merged, old.path, name)):
            reason = f"Upstream moved `{decode(name)}` to {moved}."
            return drift._replace(fix=f"It moved to {moved}.", reason=reason)
        if rename := self._rename(old, name):
            return drift._replace(fix=rename.advice, reason=rename.reason, doubt=rename.doubt)
        return drift


def _removes(merged: AuditedMerge, path: str, name: bytes) -> bool:
    """Whether it was upstream, and not the resolution."""
    old, new = merged.text("base", path), merged.modules_in("upstream").text(path)
    return path in merged.by_upstream and bool(old.find(name)) and name not in new.python.names()
