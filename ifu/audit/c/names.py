"""Whether a word in C or C++ stands for a given declaration, and does not just share its name."""

import re
from collections.abc import Iterator

from ifu.audit.c.includes import included
from ifu.audit.merged import MergedTree
from ifu.model.caching import cached_on_first, noted_property
from ifu.syntax.c.api import Symbol, plain_type
from ifu.syntax.c.uses import Access, access_at, function_at, locals_at
from ifu.syntax.guarded import GuardedSource
from ifu.text.words import words_of

_OFFSETOF = re.compile(rb"offsetof\s*\(([^(),]+),\s*$")
_BUILT_IN = words_of(
    b"bool char short int long float double unsigned size_t int32_t int64_t uint32_t uint64_t void "
    b"auto const struct class typename public protected private virtual std"
)


def can_mean(text: GuardedSource, at: int, symbol: Symbol) -> bool:
    """Whether the word at this offset may stand for the symbol, judged by this file alone."""
    if symbol.kind == "macro":
        # One with parameters leaves variables and fields of its name alone.
        return not (symbol.parameters and (access_at(text, at) or locals_at(text, symbol.name, at)))
    if not (access := access_at(text, at)):
        own = next((each for each in text.declarations(symbol.name) if each.offset == at), None)
        if own:
            is_alike = own.is_member == symbol.is_member
            return is_alike and (own.is_member or set(own.namespaces) <= set(symbol.namespaces))
        return not locals_at(text, symbol.name, at)
    if access.operator != b"::" or not (qualifier := access.subject):
        return bool(symbol.owner)
    # hipify renames namespaces, and a derived class or an alias may stand in for the owner.
    return (
        not {qualifier, qualifier.replace(b"hip", b"cuda")}.isdisjoint(symbol.namespaces)
        or (bool(symbol.owner) and text.has_word(symbol.owner))
        or bool(re.search(rb"namespace\s+%s\s*=" % qualifier, text.code))
    )


@cached_on_first
def unit_of(merged: MergedTree, path: str, home: str) -> "TranslationUnit":
    return TranslationUnit(merged, path, home)


class TranslationUnit:
    """A file of the result with all that it includes, and with `home` whether it does or not."""

    def __init__(self, merged: MergedTree, path: str, home: str) -> None:
        self._merged, self._path, self._home = merged, path, home
        self.text = merged.file(path).text

    @noted_property
    def _texts(self) -> dict[str, GuardedSource]:
        paths = (*included(self._merged, "result", self._path), self._home)
        return {path: self._merged.file(path).text for path in paths}

    @cached_on_first
    def declarations(self, name: bytes) -> list[tuple[str, Symbol]]:
        """The declarations of a name that HIP sees, each with its path."""
        return [
            (path, each)
            for path, text in self._texts.items()
            if text.has_word(name)
            for each in text.declarations(name)
            if text.side_at(each.offset) != "cuda"
        ]

    @cached_on_first
    def ancestry(self, written: bytes) -> set[bytes]:
        """The words of a type, and those of its bases and of what it is an alias for."""
        found = list(words_of(written))
        for word in found:
            declared = self.declarations(word) if word not in _BUILT_IN else ()
            types = (each.type for _, each in declared if each.kind == "type")
            found += words_of(b" ".join(types)).difference(found)
        return set(found)

    def aliased(self, written: bytes) -> bytes:
        """A type, with what each alias in it stands for."""

        def target(word: re.Match[bytes]) -> bytes:
            found = self.declarations(word[0]) if word[0] not in _BUILT_IN else ()
            types = (each.type for _, each in found if each.kind == "type")
            return next((each for each in types if each[:1] not in b":"), word[0])

        return plain_type(re.sub(rb"\w+", target, written))

    def means(self, at: int, symbol: Symbol) -> bool | None:
        """None for a member of an object whose type is not written down."""
        text = self.text
        access = access_at(text, at)
        if symbol.name == symbol.owner:
            return can_mean(text, at, symbol._replace(owner=b""))
        if not symbol.is_member:
            return can_mean(text, at, symbol) and bool(
                access or not self._is_member(at, symbol.name)
            )
        if within := _OFFSETOF.search(text.code, max(at - 200, 0), at):
            return symbol.owner in self.ancestry(within[1])
        if access and access.subject != b"this":
            kinds = {self._is_a(each, symbol.owner, access) for each in self._types(access)}
            return kinds.pop() if len(kinds) == 1 else None
        own = next((each for each in text.declarations(symbol.name) if each.offset == at), None)
        holder = own or function_at(text, at)
        if not holder or (not (own or access) and locals_at(text, symbol.name, at)):
            return False
        return symbol.owner in self.ancestry(holder.owner)

    def _is_member(self, at: int, name: bytes) -> bool:
        """Whether the name is a member of the class whose method holds this offset."""
        holder = function_at(self.text, at)
        family = self.ancestry(holder.owner) if holder else set()
        return bool(family) and any(
            e.is_member and e.owner in family for _, e in self.declarations(name)
        )

    def _types(self, access: Access) -> Iterator[bytes]:
        if access.operator == b"::":
            yield access.subject
            return
        is_member = bool(access_at(self.text, access.offset))
        found = [] if is_member else locals_at(self.text, access.subject, access.offset)
        for local in found[-1:]:
            made = re.match(rb"[\w:]*?(?:_cast|make_\w+)<([^(]*)>|new (\w+)", local.value)
            yield made[1] or made[2] if made and local.type == b"auto" else local.type
        for _, each in self.declarations(access.subject) if access.subject and not found else ():
            has_members = each.kind == "type" or each.type not in _BUILT_IN - {b"auto"}
            if has_members and (each.is_member or not is_member):
                yield each.name if each.kind == "type" else each.type

    def _is_a(self, written: bytes, owner: bytes, access: Access) -> bool | None:
        words = self.ancestry(written)
        if owner in words:
            # `list.size()` is the container's own, unlike `list[0].size()`.
            is_contained = owner not in self.ancestry(written.partition(b"<")[0])
            after = self.text.code[access.offset + len(access.subject) :][:1]
            return None if is_contained and after == b"." else True
        return None if not words or words & self._open_types else False

    @noted_property
    def _open_types(self) -> set[bytes]:
        """The words that may stand for any type."""
        generic = re.findall(rb"(?:typename|class)\s+(\w+)\s*[,>=]", self.text.code)
        return {b"auto", b"typename", b"decltype", *generic}
