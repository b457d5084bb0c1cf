"""One C or C++ declaration that upstream removed, renamed or moved, against the fork's lines."""

import re
from collections.abc import Iterator

from ifu.audit.c.includes import included, sees
from ifu.audit.c.names import TranslationUnit, can_mean, unit_of
from ifu.audit.drift.c.changes import severity_at, users_of
from ifu.audit.drift.c.headers import missing_include
from ifu.audit.drift.c.namespaces import in_old_namespace
from ifu.audit.drift.c.overloads import is_resigned
from ifu.audit.drift.c.signatures import resigned
from ifu.audit.drift.c.wrapped import is_retyped, unwrapped_uses
from ifu.audit.drift.renames import advice, proven_rename
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import noted_property
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.renames import Rename, Rewrite
from ifu.syntax.c.api import HEADERS, Symbol
from ifu.syntax.c.uses import access_at, locals_at
from ifu.syntax.guarded import GuardedSource


class BaseSymbol:
    """One symbol of the base's `home`, which is `now` in the result."""

    def __init__(
        self, merged: AuditedMerge, home: MergedFile, now: MergedFile, old: Symbol
    ) -> None:
        self.merged, self.home, self.now, self.old = merged, home, now, old

    def breakage(self) -> Iterator[Hit]:
        merged, old = self.merged, self.old
        if not (users := list(users_of(merged, self.now, "fork", old.name))):
            return
        place = self._place(old.name, old.owner)
        if place is self.now and not self._is_changed:
            return
        users = [(user, uses) for user, uses in users if self._concerns(user)]
        if not place:
            for user, uses in users:
                yield from self._removed(user, unit_of(merged, user.path, self.now.path), uses)
            return
        yield from resigned(merged, self.home.base, place, old, users)
        yield from (hit for each in users for hit in unwrapped_uses(merged, place, old, *each))
        for user, uses in users if not old.is_member and old.kind != "namespace" else ():
            yield from in_old_namespace(merged, place, old, user, uses)
            if place is not self.now and (uses := [a for a in uses if can_mean(user.text, a, old)]):
                yield from missing_include(merged, (self.now, place), old.name, user, uses)

    @property
    def _is_changed(self) -> bool:
        old, new = self.old, self._new
        is_housed = any(each.namespaces == old.namespaces for each in new.declarations(old.name))
        return not is_housed or is_resigned(self.home.base, new, old) or is_retyped(new, old)

    def _concerns(self, user: MergedFile) -> bool:
        """A source may define a function without ever including its prototype."""
        is_prototype = self.old.kind == "function" and not (self.old.has_body or self.old.owner)
        may_link = is_prototype and not user.path.endswith(HEADERS)
        defined = user.text.declarations(self.old.name) if may_link else ()
        return any(each.has_body for each in defined) or sees(self.merged, user, self.now)

    def _place(self, name: bytes, owner: bytes | None) -> MergedFile | None:
        """The file in which upstream declares it now."""

        def declares(text: GuardedSource) -> bool:
            return any(owner in (None, each.owner) for each in text.declarations(name))

        if declares(self._new):
            return self.now
        headers = (p for p in self.merged.search_near("upstream", "c", name) if p.endswith(HEADERS))
        files = map(self.merged.file, headers)
        gaining = (f for f in files if len(f.upstream.find(name)) > len(f.base.find(name)))
        return next((f for f in gaining if declares(f.upstream) and not declares(f.base)), None)

    @property
    def _new(self) -> GuardedSource:
        return self.merged.text("upstream", self.now.path)

    @noted_property
    def _scope(self) -> GuardedSource:
        """Upstream's file that has the class now."""
        place = self._place(self.old.owner, None) if self.old.owner else None
        return place.upstream if place else self._new

    @noted_property
    def _is_unknown_upstream(self) -> bool:
        """No code that could mean it has the name any more, so nothing else supplies it."""
        merged, name = self.merged, self.old.name
        for path in merged.search("upstream", "c", name):
            text = merged.text("upstream", path)
            is_apart = not self.old.is_member and text.may_declare(name) and path != self.now.path
            if is_apart and self.now.path not in included(merged, "result", path):
                continue  # it has a namesake of its own
            for at in text.find(name):
                is_field = (access := access_at(text, at)) and access.operator != b"::"
                if bool(is_field) == self.old.is_member and not text.is_include(text.line_at(at)):
                    return False
        return True

    @noted_property
    def _rename(self) -> Rename | None:
        old, before = self.old, self.home.base
        is_scope_gone = not any(each.owner == old.owner for each in self._scope.symbols)
        known = {each.name for each in before.symbols if is_scope_gone or each.owner == old.owner}
        peers = [each for each in self._scope.symbols if is_scope_gone or each.owner == old.owner]
        constants = {"macro", "variable", "enumerator"}
        kinds = constants if old.kind in constants else {old.kind}
        gained = {each.name for each in peers if each.kind in kinds} - known
        # A field may have moved into a struct that its class holds.
        holders = {e.owner for e in self._scope.declarations(old.name) if e.is_member}
        gained |= {b"%s.%s" % (each.name, old.name) for each in peers if each.type in holders}
        home = Rewrite(before.code, self._new.code)
        found = proven_rename(self.merged, home, self.home.path, old.name, old.offset, gained)
        now = [each.parameters for each in peers if found and each.name == found.new]
        if found and old.parameters and not any(p and p.types == old.parameters.types for p in now):
            return found._replace(doubt=found.doubt or "Its parameters changed too.")
        return found

    def _removed(self, user: MergedFile, unit: TranslationUnit, uses: list[int]) -> Iterator[Hit]:
        old, text = self.old, user.text
        owner = next((e for e in self.home.base.declarations(old.owner) if e.kind == "type"), None)
        if owner and not self._scope.declarations(old.owner):
            # The class's own rename may have been ported already.
            moved = BaseSymbol(self.merged, self.home, self.now, owner)._rename
            old = old._replace(owner=moved.new) if moved and text.has_word(moved.new) else old
        meanings = {at: unit.means(at, old) for at in uses}
        uses = [at for at in uses if meanings[at] is not False]
        own = [each for each in text.declarations(old.name) if each.offset in uses]
        if not uses:
            return
        if old.is_member:
            uses = self._lost_member(unit, {at: meanings[at] for at in uses}, own)
            sure = [at for at in uses if meanings[at]]
        else:
            uses, sure = self._lost_name(user, unit, uses, own)
        if not uses:
            return
        rename, name = self._rename, decode(old.name)
        doubt = "" if all(map(meanings.get, uses)) else "The object's type is not written down."
        bare = (at for at in uses if not access_at(text, at))
        if rename and (
            any(locals_at(text, rename.new, at) for at in bare)
            or (user is not self.now and text.declarations(rename.new))
        ):
            doubt = f"This file has a `{decode(rename.new)}` of its own."
        verb = "defines" if any(each.offset in uses for each in own) else "uses"
        yield Hit(
            severity_at(user, sure),
            user.path,
            text.line_at(uses[0]) + 1,
            name,
            f"Upstream removed `{name}` from {self.home.path}, and the fork still {verb} it.",
            advice(rename),
            text.quote(map(text.line_at, uses)),
            Cause(self.home.path, text=old.name),
            remedy=rename and rename.remedy(user.path, text.data, uses, doubt),
        )

    def _lost_member(
        self, unit: TranslationUnit, meanings: dict[int, bool | None], own: list[Symbol]
    ) -> list[int]:
        old = self.old
        others = [
            each
            for path, each in unit.declarations(old.name)
            if each.is_member
            and not each.is_override
            and not self._is_residue(path, each)
            # A body outside its class declares nothing.
            and not (each.has_body and access_at(self.merged.file(path).text, each.offset))
        ]
        # A base or a derived class may have it, and so may a macro in the class's body.
        family = unit.ancestry(old.owner)
        if any(e.owner in family or old.owner in unit.ancestry(e.owner) for e in others):
            is_needed = self._rename and not any(each.owner in family for each in others)
            return [each.offset for each in own if each.is_override or is_needed]
        classes = [each for each in self._scope.declarations(old.owner) if each.kind == "type"]
        is_plain = classes and not any(
            each.type or re.search(rb"\n\s*[A-Z_]+\(", self._scope.code[slice(*each.span)])
            for each in classes
        )
        sure = [at for at, means in meanings.items() if means]
        if not self._is_unknown_upstream:
            return sure if is_plain or self._rename else []
        # A short plain word, such as `begin`, is some library's member too.
        is_telling = self._rename or re.search(rb"[a-z][A-Z]|[a-z]_[a-z]", old.name)
        return list(meanings) if is_telling and not others else sure

    def _is_private(self, text: GuardedSource, own: list[Symbol]) -> bool:
        """A definition that cannot be the one which upstream's prototype links to."""
        wanted = self.old.parameters and len(self.old.parameters.items)
        return any(
            re.search(rb"\bstatic\b", text.code[each.span.start : each.offset])
            or (each.parameters and len(each.parameters.items) != wanted)
            for each in own
        )

    def _is_residue(self, path: str, symbol: Symbol) -> bool:
        """The base's declaration, which an open conflict still shows."""
        file = self.merged.file(path)
        is_own = file.text.line_at(symbol.offset) in file.own_line_set
        is_same = file is self.now and symbol.owner == self.old.owner
        return is_same and not (file.is_settled or is_own)

    def _lost_name(
        self, user: MergedFile, unit: TranslationUnit, uses: list[int], own: list[Symbol]
    ) -> tuple[list[int], list[int]]:
        """The uses to report, and those of them that certainly fail."""
        old, text, merged = self.old, user.text, self.merged
        is_kept = self.now.is_settled and not self.now.upstream and self.now.text
        if is_kept:
            return [], []  # with the whole file, which upstream deleted
        visible = (p for p, each in unit.declarations(old.name) if not each.is_member)
        is_supplied = any(merged.file(path).upstream.declarations(old.name) for path in visible)
        if is_supplied and not (old.owner and self._scope.declarations(old.owner)):
            return [], []
        if not self._is_unknown_upstream:
            accesses = ((at, access_at(text, at)) for at in uses)
            uses = [at for at, a in accesses if old.owner and a and a.subject == old.owner]
        headers = (f for f in merged.by_own_word("c")[old.name] if f.path.endswith(HEADERS))
        copies = [
            each
            for file in (user, *headers)
            for each in file.text.declarations(old.name)
            if file.text.line_at(each.offset) in file.own_line_set and not each.is_member
        ]
        is_bodiless = old.has_body and not any(each.has_body for each in copies)
        if old.kind == "namespace":
            if not self._rename:
                return [], []
        elif copies and not (is_bodiless and user is self.now):
            # A copy of an inline function never stood for upstream's.
            is_copy = user is not self.now and (old.has_body or self._is_private(text, own))
            if is_copy or not (self._rename and any(each.has_body for each in own)):
                return [], []
            # If HIP calls the new name, the fork's definition under the old one no longer links.
            new = self._rename.new
            callers = [file for file in merged.holding("c", new) if file.text.uses_on_hip(new)]
            return ([], []) if user in callers else (uses, uses if callers else [])
        sure = [at for at in uses if not text.is_condition(text.line_at(at))]
        return uses if self._rename else sure, sure
