"""The parameters of a Python function or record class, and whether a call fits them."""

import ast
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ifu.syntax.python.clauses import CallShape


class RecordField(NamedTuple):
    """A field of a dataclass or a NamedTuple."""

    name: str
    is_required: bool
    is_keyword_only: bool


class Signature(NamedTuple):
    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: frozenset[str]
    more_positional: bool = False
    more_keywords: bool = False

    @staticmethod
    def of_function(args: ast.arguments, skips_first: bool) -> "Signature":
        positional = [arg.arg for arg in (*args.posonlyargs, *args.args)]
        required = positional[: len(positional) - len(args.defaults)]
        required += [a.arg for a, d in zip(args.kwonlyargs, args.kw_defaults, strict=True) if not d]
        skipped = set(positional[:skips_first])
        return Signature(
            tuple(positional[skips_first:]),
            frozenset(arg.arg for arg in (*args.args, *args.kwonlyargs)) - skipped,
            frozenset(required) - skipped,
            bool(args.vararg),
            bool(args.kwarg),
        )

    @staticmethod
    def of_record(inherited_first: Iterable[RecordField]) -> "Signature":
        fields = {each.name: each for each in inherited_first}.values()
        return Signature(
            tuple(each.name for each in fields if not each.is_keyword_only),
            frozenset(each.name for each in fields),
            frozenset(each.name for each in fields if each.is_required),
        )

    def refusal_of(self, call: CallShape) -> str:
        """Why the call fails, if it does."""
        return self._refusal(call.positional, call.keywords, call.is_complete)

    def takes_all_of(self, other: "Signature") -> bool:
        """Whether it can be given everything that the other takes, as an override must."""
        named = sorted(other.keywords - set(other.positional))
        by_position = self._refusal(len(other.positional), named)
        return not by_position or not self._refusal(0, sorted(other.keywords))

    def shift_from(self, old: "Signature", count: int) -> str:
        """Whether one of so many positional arguments now goes to another parameter."""
        for was, now in zip(old.positional[:count], self.positional, strict=False):
            if was != now and (was in self.keywords or now in old.keywords):
                return f"what it passes for `{was}` now goes to `{now}`"
        return ""

    def first_change_from(self, old: "Signature") -> str:
        """A parameter that came or went, or else one that gained or lost its default."""
        return min((old.keywords ^ self.keywords) or (old.required ^ self.required), default="")

    def _refusal(self, count: int, keywords: Collection[str], is_complete: bool = True) -> str:
        if count > len(self.positional) and not self.more_positional:
            return f"it passes {count} by position, and the most is {len(self.positional)}"
        given = self.positional[:count]
        for name in keywords:
            if name in given and name in self.keywords:
                return f"it passes `{name}` twice"
            if name not in self.keywords and not self.more_keywords:
                return f"there is no parameter `{name}`"
        missing = sorted(self.required - {*given, *keywords})
        return f"it does not pass `{missing[0]}`" if missing and is_complete else ""
