"""Upstream changed CUDA code whose HIP twin stayed as it was."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import edits, similarity
from ifu.text.words import squeeze, squeezed_lines

_PLATFORM_IN_PATH = re.compile(r"(?i)[_-](?:rocm|hip|amd)(?![a-z])|(?<![a-z])(?:rocm|hip|amd)[_/-]")
_PLATFORM_IN_NAME = re.compile(rb"(?i)cuda|hip|rocm|roc|cu")
# Below this the HIP arm is another implementation, which upstream's change may not concern.
_COPY = 0.4


class Twins(NamedTuple):
    cuda: list[int]
    hip: list[int]
    cuda_text: bytes
    hip_text: bytes


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.is_blended or file.is_watched:
        if file.language not in ("c", "python", "cmake") or not file.is_settled:
            return
        # Where both arms are upstream's, and it builds for ROCm, it has seen to both.
        if file.adds_guard or (not merged.upstream_is_ported and file.text.has_guard):
            yield from _arms(merged, file)
    elif file.is_carried and file.entry and file.language in ("c", "python") and not file.upstream:
        yield from _twin_file(merged, file)


def _twins(text: GuardedSource) -> Iterator[Twins]:
    for guard in text.guards:
        cuda, hip = (
            [
                line
                for arm in guard.arms
                if arm.side == side
                for line in range(arm.start, arm.end)
                if text.code_lines[line].strip()
            ]
            for side in ("cuda", "hip")
        )
        if cuda and hip:
            yield Twins(cuda, hip, _bare(text, cuda), _bare(text, hip))


def _bare(text: GuardedSource, lines: list[int]) -> bytes:
    """Without layout and trailing comments."""
    return squeeze(b"".join(text.lines[n][: len(text.code_lines[n].rstrip())] for n in lines))


def _tokens(text: GuardedSource, lines: list[int]) -> list[bytes]:
    code = b" ".join(text.lines[line] for line in lines)
    return re.findall(rb"\w+|[^\w\s]", _PLATFORM_IN_NAME.sub(b"", code))


def _arms(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    text, fork = file.text, file.fork
    before: dict[bytes, list[Twins]] = {}
    for twins in _twins(fork):
        before.setdefault(twins.hip_text, []).append(twins)
    for now in _twins(text):
        same_hip = before.get(now.hip_text, [])
        if not same_hip or any(old.cuda_text == now.cuda_text for old in same_hip):
            continue
        tokens = _tokens(text, now.cuda)
        old = max(same_hip, key=lambda each: similarity(_tokens(fork, each.cuda), tokens))
        changed = [n for n in now.cuda if _bare(text, [n]) not in old.cuda_text]
        if changed and set(changed) <= set(file.own_lines):
            continue
        gone = [n for n in old.cuda if _bare(fork, [n]) not in now.cuda_text]
        is_copy = similarity(_tokens(fork, old.cuda), _tokens(fork, old.hip)) >= _COPY
        # A line that both arms had shows that the change concerns both.
        is_shared = any(len(bare := _bare(fork, [n])) > 8 and bare in old.hip_text for n in gone)
        yield Hit(
            "warning" if is_copy or is_shared else "note",
            file.path,
            now.hip[0] + 1,
            now.hip_text[:200].hex(),
            f"Upstream changed the CUDA arm at line {now.cuda[0] + 1}, but not its HIP twin.",
            "Mirror the change in the HIP arm, or waive this if it concerns CUDA alone.",
            text.quote(changed) or tuple(f"gone, {each}" for each in fork.quote(gone)),
            Cause(
                file.path,
                (text.lines[changed[0]] if changed else fork.lines[(gone or old.cuda)[0]]).strip(),
            ),
        )


def _twin_file(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """As fused_attn_rocm/api.cpp is to fused_attn/api.cpp."""
    plain = _PLATFORM_IN_PATH.sub("", file.path)
    named = re.sub(r"(?<![a-z])(?:rocm|hip)(?![a-z])(?=.*\.)", "cuda", file.path)
    paths = [p for path in (plain, named) for p in (path, posixpath.splitext(path)[0] + ".cu")]
    path = next((p for p in paths if p != file.path and p in merged.by_upstream), None)
    if path is None or not (twin := merged.file(path)).base or not twin.upstream:
        return
    old, own = squeezed_lines(twin.base.code), set(squeezed_lines(file.text.code))
    kept = squeeze(twin.upstream.code)
    copied = [
        line
        for edit in edits(old, squeezed_lines(twin.upstream.code))
        for line in range(edit.start, edit.end)
        if len(old[line]) > 8 and old[line] in own and old[line] not in kept
    ]
    yield Hit(
        "warning" if copied else "note",
        file.path,
        0,
        path,
        f"Upstream changed {path}, and this twin of it stayed as it was.",
        "Mirror the change here, or waive this if it concerns CUDA alone.",
        tuple(f"changed there, {each}" for each in twin.base.quote(copied)),
        Cause(path),
    )
