"""Carry a changed list of C or C++ parameters over to a definition or a call."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ifu.model.value import decode
from ifu.syntax.c.api import Parameter, Parameters
from ifu.syntax.c.uses import Arguments
from ifu.syntax.source import Span
from ifu.text.diff import edits
from ifu.text.quoting import listed
from ifu.text.words import words_of

_NUMBER = re.compile(rb"u?int\w*|s?size_t|unsigned|short|long|float|double")


class Reworded(NamedTuple):
    """The new text of a span, and why a person must look at it."""

    span: Span
    text: bytes
    doubt: str = ""


class Resigning(NamedTuple):
    """`data` is the file that holds the new parameters."""

    old: Parameters
    new: Parameters
    data: bytes

    @property
    def origins(self) -> list[int | None]:
        """For each new parameter, its old place: by its name, or as the one that it replaced."""
        old, new = (
            [each.name or each.type for each in listed.items] for listed in (self.old, self.new)
        )
        found = [self.old.names.index(n) if n and n in old else None for n in self.new.names]
        at = new_at = 0
        for edit in [*edits(old, new), None]:
            start, end, new_start, new_end = edit or (len(old), len(old), len(new), len(new))
            found[new_at:new_start] = range(at, start)
            pairs = zip(range(start, end), range(new_start, new_end), strict=False)
            for was, now in pairs if end - start == new_end - new_start else ():
                is_alike = _converts(self.old.items[was], self.new.items[now])
                if found[now] is None and old[was] not in new and is_alike:
                    found[now] = was
            at, new_at = end, new_end
        return found

    @property
    def summary(self) -> str:
        pairs = zip(self.new.items, self.origins, strict=True)
        added = [each for each, origin in pairs if origin is None]
        dropped = [each for at, each in enumerate(self.old.items) if at not in self.origins]
        parts = [f"it {v} {_names(p)}" for v, p in (("adds", added), ("drops", dropped)) if p]
        return " and ".join(parts) or "its types, order or defaults changed"

    def definition(self, data: bytes, own: Parameters) -> Reworded | None:
        """The fork's parameters keep their names, and their types unless upstream's changed."""
        inside = data[slice(*own.span)]
        if len(own.items) != len(self.old.items) or own.is_variadic or re.search(rb"#|//", inside):
            return None
        items, ignored = [], []
        for new, origin in zip(self.new.items, self.origins, strict=True):
            text = self.data[slice(*new.span)]
            if origin is None:
                items.append((_gap(self.data, new.span), text))
                ignored.append(new)
                continue
            mine = own.items[origin]
            if self.old.items[origin].type == new.type:
                text = data[slice(*mine.span)]
            elif new.name:
                text = re.sub(rb"\b%s\b" % new.name, mine.name, text)
            default = data[mine.span.end : own.span.end] if mine.is_optional else b""
            default = default[: _room(own, origin)].rstrip().removesuffix(b",")
            items.append((_gap(data, mine.span), text + default))
        doubt = f"Its body ignores {_names(ignored)}." if ignored else "Its body is as it was."
        return Reworded(*_joined(data, own.span, items), doubt)

    def call(
        self, data: bytes, call: Arguments, passed: Callable[[int], tuple[bytes, str] | None]
    ) -> Reworded | None:
        """`passed` gives the argument for a new parameter's place, and a doubt about it."""
        if self.new.is_variadic or b"//" in data[slice(*call.span)]:
            return None
        given = [at if at is not None and at < len(call.items) else None for at in self.origins]
        last = max((at for at, origin in enumerate(given) if origin is not None), default=-1)
        items, doubts = [], []
        for at, origin in enumerate(given[: max(last + 1, self.new.required)]):
            new = self.new.items[at]
            if origin is not None:
                items.append((_gap(data, call.items[origin]), data[slice(*call.items[origin])]))
                was = self.old.items[origin]
                if (was.name, was.type) != (new.name, new.type):
                    doubts.append(f"The parameter {_names([new])} changed too.")
            elif argument := passed(at):
                items.append((b" ", argument[0]))
                doubts.append(argument[1])
            else:
                return None
        dropped = (data[slice(*span)] for at, span in enumerate(call.items) if at not in given)
        if any(re.search(rb"\w\(|\+\+|--|=(?<![=!<>]=)(?!=)", each) for each in dropped):
            doubts.append("A dropped argument may have had an effect.")
        return Reworded(*_joined(data, call.span, items), " ".join(filter(None, doubts)))


def _converts(old: Parameter, new: Parameter) -> bool:
    """Whether an argument for the one would do for the other."""
    was, now = (words_of(each.type) - {b"const"} for each in (old, new))
    return not old.name or was == now or all(map(_NUMBER.fullmatch, was | now))


def _names(parameters: Sequence[Parameter]) -> str:
    return listed([decode(each.name or each.type) for each in parameters])


def _room(parameters: Parameters, at: int) -> int:
    """From the end of one parameter to the start of the next."""
    starts = [*(each.span.start for each in parameters.items[1:]), parameters.span.end]
    return starts[at] - parameters.items[at].span.end


def _gap(data: bytes, item: Span) -> bytes:
    """The layout and comments between an item and the comma or bracket before it."""
    start = max(item.start - 200, 0)
    found = re.search(rb"(?:\s|\\\n|/\*[^*]*\*/)*$", data[start : item.start])
    return found[0] if found else b""


def _joined(data: bytes, span: Span, items: list[tuple[bytes, bytes]]) -> tuple[Span, bytes]:
    inside = data[slice(*span)]
    lead = inside[: len(inside) - len(inside.lstrip(b" \t\n\\"))]
    parts = [
        (gap or b" ") + text if at else lead + gap.lstrip(b" \t\n\\") + text
        for at, (gap, text) in enumerate(items)
    ]
    return Span(span.start, span.start + len(inside.rstrip(b" \t\n\\"))), b",".join(parts)
