"""Of two pins of a submodule, take the one that comes later."""

from ifu.merge.context import OTHER, TITLE, Answer, Whole
from ifu.merge.sides import SIDE_NAMES, SideName


def on_path(whole: Whole) -> Answer:
    if whole.conflict.kind != "submodule":
        return ()
    for side in reversed(SIDE_NAMES):
        if evidence := _is_newer(whole, side):
            reason = f"{TITLE[side]}'s pin is the newer one: {evidence}."
            doubt = "The fork may hold it back on purpose." * evidence.endswith("before the base")
            return [whole.take(side, reason, backwards(whole, side) or doubt)]
    return "Neither pin is known to contain the other. One side's commits would be lost."


def _is_newer(whole: Whole, side: SideName) -> str:
    path, outside = whole.conflict.path, whole.setting.outside
    own, other = (getattr(whole.conflict.entries, name) for name in (side, OTHER[side]))
    contains = outside.pin_contains(path, own.oid, other.oid)
    if contains is not None:
        return "it contains the other" if contains else ""
    has_had_ours = own in outside.entries(path, OTHER[side])
    if not has_had_ours and (commit := outside.entries(path, side).get(other)):
        return f"that side had the other pin in {commit[:9]}, and moved on"
    if side == "upstream" and not has_had_ours and (commit := outside.older_pins(path).get(other)):
        return f"the fork's is the one that upstream had in {commit[:9]}, before the base"
    return ""


def backwards(whole: Whole, side: SideName) -> str:
    """A warning if taking this side's pin would move the submodule backwards."""
    base, fork, upstream = whole.conflict.entries
    if whole.conflict.kind != "submodule" or not (fork and upstream):
        return ""
    own, other = (fork, upstream) if side == "fork" else (upstream, fork)
    if _is_newer(whole, OTHER[side]):
        return f"This moves the pin backwards, from {other.oid[:9]} to {own.oid[:9]}."
    if base and whole.setting.outside.pin_contains(whole.conflict.path, base.oid, own.oid):
        return f"This moves the pin backwards, from {base.oid[:9]} to {own.oid[:9]}."
    return ""
