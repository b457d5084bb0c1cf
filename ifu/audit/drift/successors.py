"""The likely new name of something that upstream removed."""

from collections.abc import Iterable
from difflib import get_close_matches

from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.text.words import words_of


def successor(
    name: bytes, line: int, old: GuardedSource, new: GuardedSource, added: Iterable[bytes]
) -> str:
    """Of the names that the file gained, one that took its line's place or else looks like it."""
    candidates = set(added)
    edit = next((e for e in old.edits_to(new) if e.start <= line < e.end), None)
    in_place = edit and candidates & words_of(b" ".join(new.lines[edit.new_start : edit.new_end]))
    names = sorted(map(decode, in_place or candidates))
    least = 0.6 if not in_place else 0 if len(in_place) == 1 else 0.4
    return next(iter(get_close_matches(decode(name), names, 1, least)), "")


def python_successor(name: bytes, old: GuardedSource, new: GuardedSource) -> str:
    owners = [None, *(scope for scope in new.python.scopes if scope.is_class)]
    added = {each for owner in owners for each in new.python.names(owner)} - old.words
    return successor(name, old.line_at(min(old.find(name), default=0)), old, new, added)


def advice(
    new_name: str, otherwise: str = "Use what replaced it, or keep a copy in the fork."
) -> str:
    return f"It is probably `{new_name}` now." if new_name else otherwise
