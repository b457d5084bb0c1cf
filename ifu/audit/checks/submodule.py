"""Submodule pins that did not follow upstream's, or that moved backwards."""

from collections.abc import Iterator

from ifu.audit.merged import File, Version
from ifu.audit.model import Cause, Hit, Severity
from ifu.audit.view import View
from ifu.merge.sides import SUBMODULE
from ifu.value import encode

_VERSIONS: tuple[Version, ...] = ("base", "fork", "upstream", "result")


def check(merged: View) -> Iterator[Hit]:
    for file in merged.files:
        if not file.entry or file.entry.mode != SUBMODULE or not file.is_settled:
            continue
        entries = (merged.entry(version, file.path) for version in _VERSIONS)
        pins = [entry.oid if entry and entry.mode == SUBMODULE else "" for entry in entries]
        if not merged.trees.is_withheld(file.path) and (verdict := _judge(merged, file, pins)):
            severity, message, right = verdict
            evidence = tuple(f"{v}: {pin}" for v, pin in zip(_VERSIONS, pins, strict=True) if pin)
            fix = f"Pin it to {right}, or to a later commit."
            yield Hit(severity, file.path, 0, pins[-1], message, fix, evidence, Cause(file.path))
        if _is_unregistered(merged, "result", file.path) and not any(
            merged.entry(side, file.path) and _is_unregistered(merged, side, file.path)
            for side in _VERSIONS[1:3]
        ):
            message = "This submodule is not in .gitmodules, so no clone can fetch it."
            yield Hit("error", file.path, 0, "unlisted", message, "Add its section to .gitmodules.")


def _is_unregistered(merged: View, version: Version, path: str) -> bool:
    return encode(path) not in merged.text(version, ".gitmodules").data


def _judge(merged: View, file: File, pins: list[str]) -> tuple[Severity, str, str] | None:
    base, fork, upstream, result = pins
    if result == fork and upstream in (base, fork):
        return None
    if result == upstream and fork == base:
        # An upstream with a ROCm build has tried its own pin, and its history is long to walk.
        past = [] if merged.upstream_is_ported else merged.trees.earlier_pins("base", file.path)
        return ("warning", "Upstream moved the pin backwards.", fork) if result in past else None
    if result == base:
        if upstream and upstream != base:
            return "error", "The pin is stale: upstream moved it, and the merge did not.", upstream
        return (
            ("error", "The pin moved backwards: the fork's update was undone.", fork)
            if fork
            else None
        )
    # The submodule's own history is not at hand, so each side's past pins give the order.
    theirs = merged.trees.earlier_pins("upstream", file.path)
    ours = merged.trees.earlier_pins("fork", file.path)
    if result != fork and (result in ours or _is_older(result, fork, theirs)):
        return "error", "The pin moved backwards from the fork's.", fork
    if upstream and upstream != base and result != upstream:
        if _is_older(result, upstream, theirs):
            return "error", "The pin is stale: upstream has moved on from it.", upstream
        if result == fork and upstream not in ours:
            return "warning", "Upstream moved this pin, and the fork's own was kept.", upstream
    if result == upstream and fork and fork not in theirs:
        return "warning", "Upstream's pin replaced one that the fork had chosen.", fork
    return None


def _is_older(pin: str, other: str, newest_first: list[str]) -> bool:
    return {pin, other} <= {*newest_first} and newest_first.index(pin) > newest_first.index(other)
