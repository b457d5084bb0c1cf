"""Of two pins of a submodule, take the one that comes later, unless a side held its pin back."""

from ifu.model.conflicts import Declined
from ifu.model.objects import SUBMODULE, Entry
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.context import Answer, PathSite, Strategy
from ifu.text.phrases import short


def on_path(whole: PathSite) -> Answer:
    if not _has_two_pins(whole):
        return ()
    for side in reversed(SIDE_NAMES):
        if evidence := _is_newer(whole, side):
            doubt = _held_back(whole, side.other) or _held_back(whole, side)
            reason = f"{side.subject}'s pin is the newer one: {evidence}."
            return [whole.take(side, reason, doubt or _unknown_order(whole, side))]
    return Declined("Neither pin is known to contain the other. One side's commits would be lost.")


def backwards(whole: PathSite, side: SideName) -> str:
    """A warning if taking this side's pin would move the submodule backwards."""
    if not _has_two_pins(whole):
        return ""
    base, own, other = whole.conflict.entries.base, _pin(whole, side), _pin(whole, side.other)
    if _is_newer(whole, side.other):
        return f"This moves the pin backwards, from {short(other.oid)} to {short(own.oid)}."
    if base and _contains(whole, base, own):
        return f"This moves the pin backwards, from {short(base.oid)} to {short(own.oid)}."
    return ""


def _has_two_pins(whole: PathSite) -> bool:
    _, fork, upstream = whole.conflict.entries
    return whole.conflict.kind == "submodule" and bool(fork and upstream)


def _pin(whole: PathSite, side: SideName) -> Entry:
    pin = whole.conflict.entries[side]
    assert pin
    return pin


def _contains(whole: PathSite, newer: Entry, older: Entry) -> bool | None:
    return whole.context.history.pin_contains(whole.conflict.path, newer.oid, older.oid)


def _moves(whole: PathSite, side: SideName) -> list[tuple[Entry, str]]:
    """Each pin that the side moved to, in order, with the commit that did it."""
    moves: list[tuple[Entry, str]] = []
    pins: dict[str, Entry | None] = {}
    for commit, pin, parents, _ in whole.context.history.steps(whole.conflict.path, side):
        if pin and pin.mode == SUBMODULE and pin not in map(pins.get, parents):
            moves.append((pin, commit))
        pins[commit] = pin
    return moves


def _is_newer(whole: PathSite, side: SideName) -> str:
    own, other = _pin(whole, side), _pin(whole, side.other)
    if (contains := _contains(whole, own, other)) is not None:
        return "it contains the other" if contains else ""
    if own in dict(_moves(whole, side.other)):
        return ""
    if commit := dict(_moves(whole, side)).get(other):
        return f"that side had the other pin in {short(commit)}, and moved on"
    older = whole.context.history.older_pins(whole.conflict.path)
    if whole.conflict.entries.base and own not in older and (commit := older.get(other)):
        return f"the other is the one that upstream had in {short(commit)}, before the base"
    return ""


def _held_back(whole: PathSite, side: SideName) -> str:
    """The side went back, and has not since had the pin that it left or the other side's."""
    left, warning = whole.conflict.entries.base, ""
    # A return to a pin that is known needs no submodule, so it counts in every clone.
    seen = {left, *whole.context.history.older_pins(whole.conflict.path)}
    # A merge can leave the side with a pin that none of its own commits wrote.
    for pin in [*(pin for pin, _ in _moves(whole, side)), _pin(whole, side)]:
        is_settled = pin in (left, _pin(whole, side.other))
        if left and not is_settled and (warning or pin in seen or _contains(whole, left, pin)):
            warning = warning or (
                f"{side.subject} went back from {short(left.oid)} to {short(pin.oid)}, "
                "and may hold the pin back on purpose."
            )
        else:
            left, warning = pin, ""
        seen.add(pin)
    return warning


def _unknown_order(whole: PathSite, side: SideName) -> str:
    """Without the submodule, only this side's history can show that the other never went back."""
    if _contains(whole, _pin(whole, side), _pin(whole, side.other)):
        return ""
    pins = [pin for pin, _ in _moves(whole, side)]
    other = _pin(whole, side.other)
    on_the_way = {whole.conflict.entries.base, other, *pins[: [*pins, other].index(other)]}
    for pin, commit in _moves(whole, side.other):
        if pin not in on_the_way:
            return (
                f"{side.other.subject} had {short(pin.oid)} in {short(commit)}, "
                "and may have gone back from it on purpose."
            )
    return ""


STRATEGY = Strategy("newest-pin", on_path=on_path)
