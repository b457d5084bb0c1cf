"""Merge upstream into the fork's CUDA view, then put the guards and HIP arms back."""

from collections.abc import Sequence

from msgspec.structs import replace

from ifu.merge.context import File
from ifu.merge.diff import similarity, squeezed
from ifu.merge.drafts import Draft, Note, draft_of
from ifu.merge.reguard import Reguarding
from ifu.merge.sides import Sides
from ifu.merge.strategies.leftovers import settle_leftover
from ifu.merge.unguard import own_guards, unguard
from ifu.syntax.guards import Arm, Guard, find_guards
from ifu.syntax.tokens import keys, tokenize

_REASON = "Upstream's edit went into the CUDA side. The fork's guard and HIP side are kept."
_OTHER_EDGE = "The same, with upstream's new lines on the other side of the guard's edge."
_MIRRORED = "Upstream's edit went into the CUDA side, and was repeated in its HIP copy."
_HAS_A_COPY = "The HIP side is a copy of the CUDA side, so it may need the same edit."


def on_file(file: File) -> Sequence[Draft] | str:
    base, fork, upstream = file.sides
    guards = file.setting.config.guards
    own = own_guards(base, fork, file.language, guards)
    if not own:
        return ()
    source = unguard(base, fork, file.language, own)
    view = file.remerged(Sides(base, b"".join(source.view), upstream))
    merged = draft_of(view, settle_leftover, _REASON)
    reguarding = Reguarding(source, merged, file.language)
    first, put_back = reguarding.draft(likelier=True)
    drafts = [first]
    if any(room.low < room.high for room in reguarding.rooms):
        drafts.append(replace(reguarding.draft(likelier=False)[0], reason=_OTHER_EDGE))
    restored = _restored(file, first, put_back)
    if _view_of(file, first, restored) != squeezed(merged.lines):
        return "With the guards back in place, the CUDA view is not what upstream wrote."
    if len(restored) != len(own):
        return drafts
    mirrored, copies = _mirrored(file, first, list(zip(own, restored, strict=True)))
    if copies:
        drafts = [replace(first, notes=[*first.notes, *copies]), *drafts[1:], mirrored]
    return drafts


def _restored(file: File, draft: Draft, put_back: set[int]) -> list[Guard]:
    """The fork's guards, as the parser finds them in the result."""
    found = find_guards(b"".join(draft.lines), file.language, file.setting.config.guards)
    return [guard for guard in found if guard.start in put_back and guard.is_decided_on("cuda")]


def _view_of(file: File, draft: Draft, restored: list[Guard]) -> list[bytes]:
    return squeezed(unguard(b"", b"".join(draft.lines), file.language, restored).view)


def _mirrored(
    file: File, draft: Draft, pairs: list[tuple[Guard, Guard]]
) -> tuple[Draft, list[Note]]:
    """The draft with each CUDA arm's edit repeated in its copy, and where those guards are."""
    lines, notes = list(draft.lines), list(draft.notes)
    copies: list[Note] = []
    for old, new in reversed(pairs):
        old_arms, new_arms = _twins(old), _twins(new)
        if not old_arms or not new_arms or any(new.start < copy.start < new.end for copy in copies):
            continue
        cuda, hip = (b"".join(file.lines.fork[arm.start : arm.end]) for arm in old_arms)
        edited = b"".join(draft.lines[new_arms[0].start : new_arms[0].end])
        if (
            edited == cuda
            or similarity(*(keys(tokenize(t, file.language)) for t in (cuda, hip))) < 0.5
        ):
            continue
        copy = draft_of(file.remerged(Sides(cuda, hip, edited)), settle_leftover, "")
        if squeezed(copy.lines) != squeezed(hip.splitlines()) or copy.notes:
            copies.append(Note(new.start, new.end, _HAS_A_COPY))
            arm = new_arms[1]
            lines[arm.start : arm.end] = copy.lines
            growth = len(copy.lines) - (arm.end - arm.start)
            notes = [_shifted(note, arm.end, growth) for note in notes]
            notes.append(Note(new.start, new.end + growth, _HAS_A_COPY))
    return replace(draft, lines=lines, reason=_MIRRORED, notes=notes), copies


def _shifted(note: Note, after: int, growth: int) -> Note:
    start, end = (at + growth * (at >= after) for at in note[:2])
    return Note(start, end, note.doubt)


def _twins(guard: Guard) -> tuple[Arm, Arm] | None:
    cuda, hip = ([arm for arm in guard.arms if arm.side == side] for side in ("cuda", "hip"))
    return (cuda[0], hip[0]) if len(cuda) == len(hip) == 1 else None
