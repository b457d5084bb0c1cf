"""Submodule pins that did not follow upstream's, or that moved backwards."""

from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.trees import TreeName
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit, Severity
from ifu.model.objects import SUBMODULE
from ifu.model.value import encode

_VERSIONS: tuple[TreeName, ...] = ("base", "fork", "upstream", "result")


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.entry or file.entry.mode != SUBMODULE or not file.is_settled:
        return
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


def _is_unregistered(merged: AuditedMerge, version: TreeName, path: str) -> bool:
    return encode(path) not in merged.text(version, ".gitmodules").data


def _judge(
    merged: AuditedMerge, file: MergedFile, pins: list[str]
) -> tuple[Severity, str, str] | None:
    base, fork, upstream, result = pins
    path = file.path
    if result == fork and upstream in (base, fork):
        return None
    if result == upstream and fork == base:
        # An upstream with a ROCm build has tried its own pin, and its history is long to walk.
        went_back = not merged.upstream_is_ported and _is_older(merged, path, result, fork)
        return ("warning", "Upstream moved the pin backwards.", fork) if went_back else None
    if result == base and upstream not in ("", base):
        return "error", "The pin is stale: upstream moved it, and the merge did not.", upstream
    if fork and (result == base or _is_older(merged, path, result, fork)):
        return "error", "The pin moved backwards from the fork's.", fork
    if upstream not in ("", base) and _is_older(merged, path, result, upstream):
        return "error", "The pin is stale: upstream has moved on from it.", upstream
    if result == fork and upstream and not _is_older(merged, path, upstream, fork):
        return "warning", "Upstream moved this pin, and the fork's own was kept.", upstream
    if result == upstream and fork and not _is_older(merged, path, fork, upstream):
        return "warning", "Upstream's pin replaced one that the fork had chosen.", fork
    return None


def _is_older(merged: AuditedMerge, path: str, pin: str, other: str) -> bool:
    """By the submodule's own history, or else by the order in which a side pinned them."""
    if pin == other or not other:
        return False
    if (known := merged.trees.pin_contains(path, other, pin)) is not None:
        return known
    for side in ("upstream", "fork"):
        past = merged.trees.earlier_pins(side, path)
        if other in past and pin in past:
            return pin in past[past.index(other) :]
    return False
