"""Put decisions into files, and give each conflict its id."""

from collections.abc import Callable, Iterable
from hashlib import sha1

from ifu.model.conflicts import (
    Conflict,
    DecidedFile,
    DecidedHunk,
    Decision,
    Patch,
    PathConflict,
    TextConflict,
)
from ifu.model.value import encode
from ifu.text.align import in_parents
from ifu.text.markers import format_hunk, marker_size


class Ids:
    """Short ids made from content, so they stay the same from run to run and clone to clone."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._last: dict[bytes, str] = {}

    def new(self, path: str, *parts: bytes) -> str:
        seed = sha1(b"\0".join((encode(path), *parts)), usedforsecurity=False).digest()
        digest = self._last.get(seed, seed.hex())
        while digest[:6] in self._taken:
            digest = sha1(digest.encode(), usedforsecurity=False).hexdigest()
        self._last[seed] = digest
        self._taken.add(digest[:6])
        return digest[:6]


def assemble(file: TextConflict, decided: DecidedFile, ids: Ids) -> tuple[bytes, list[Conflict]]:
    """The file with applied text and markers for the rest, and its conflicts."""
    left = [
        p.sides for p in decided if isinstance(p, DecidedHunk) and p.decision.state != "applied"
    ]
    size = (
        marker_size([file.sides.fork, file.sides.upstream, *(h.base for h in left)]) if left else 0
    )
    pieces, conflicts, line = [], [], 1
    segments = tuple(part if isinstance(part, bytes) else part.sides for part in decided)
    gits = set(file.segments)
    for index, part in enumerate(decided):
        if isinstance(part, bytes):
            text = part
        else:
            identity = ids.new(file.path, *part.sides)
            real = None if part.sides in gits else in_parents(segments, index, file.sides)
            head = (identity, file.path, line, file.kind, part.decision)
            conflict = Conflict(*head, part.sides, parents=real)
            conflicts.append(conflict)
            if conflict.needs_person:
                text = format_hunk(part.sides, size)
            else:
                text = part.decision.candidates[0].text
        pieces.append(text)
        line += text.count(b"\n")
    return b"".join(pieces), conflicts


def path_conflict(whole: PathConflict, decision: Decision, ids: Ids) -> Conflict:
    versions = (entry.oid.encode() if entry else b"" for entry in whole.entries)
    identity = ids.new(whole.path, whole.kind.encode(), *versions)
    return Conflict(identity, whole.path, 0, whole.kind, decision, whole=whole)


def apply_patches(
    patches: Iterable[Patch], read: Callable[[str], bytes | None]
) -> dict[str, bytes] | None:
    """The patched files, or None if some patch has no single place."""
    patched: dict[str, bytes] = {}
    for patch in patches:
        data = patched[patch.path] if patch.path in patched else read(patch.path)
        if data is None or data.count(patch.old) != 1:
            return None
        patched[patch.path] = data.replace(patch.old, patch.new)
    return patched
