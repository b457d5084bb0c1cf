"""Merge upstream into the fork's CUDA view, then put the guards and HIP arms back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ifu.model.conflicts import Declined
from ifu.model.sides import Sides
from ifu.model.value import decode
from ifu.resolve.context import ConflictedFile, Draft, DraftDoubt, Drafts, HunkSite, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.gates.heads import edits_reshaped_function
from ifu.resolve.gates.meaning import follows_jump
from ifu.resolve.gates.order import moves_in_removed_line, revives_moved_line, upstream_moved
from ifu.resolve.methods.drafts import UNSETTLED, draft_of
from ifu.resolve.methods.reguard import Reguarding
from ifu.resolve.methods.unguard import own_guards, unguard, with_cuda_arm
from ifu.syntax.guards import Arm, Guard, find_guards
from ifu.syntax.tokens import keys, tokenize
from ifu.text.diff import edits, similarity, squeezed
from ifu.text.words import names_in

_REASON = "Upstream's edit is merged into the CUDA view. The fork's guard and HIP side are kept."
_MIRRORED = "Upstream's edit went into the CUDA side, and was repeated in its HIP copy."
_HAS_A_COPY = "The HIP side is a copy of the CUDA side, so it may need the same edit."


def on_file(file: ConflictedFile) -> Drafts:
    base, fork, upstream = file.sides
    guards = file.guards
    own = own_guards(base, fork, file.language, guards)
    if not own:
        return ()
    source = unguard(base, fork, file.language, own)
    view = file.remerged(Sides(base, b"".join(source.view), upstream))
    merged = draft_of(view, _REASON)
    reguarding = Reguarding(source, merged, file.language)
    first, put_back = reguarding.draft(likelier=True)
    drafts = [first]
    if any(room.low < room.high for room in reguarding.rooms):
        drafts.append(reguarding.draft(likelier=False)[0])
    restored = _restored(file, first, put_back, own)
    if _view_of(file, first, restored) != squeezed(merged.lines):
        return Declined("With the guards back in place, the CUDA view is not what upstream wrote.")
    doubts = []
    clashes = [note.end - note.start for note in first.notes if note.doubt == UNSETTLED]
    if combining.is_reworked(clashes, len(file.sites)):
        doubts.append(DraftDoubt(0, len(first.lines), combining.OTHERS_COLLIDE))
    if len(restored) == len(own):
        twins = list(_edited_twins(file, first, zip(own, restored, strict=True)))
        doubts += [
            DraftDoubt(t.guard.start, t.guard.end, d) for t in twins if (d := _twin_doubt(t))
        ]
        if any(twin.mirrored for twin in twins):
            drafts.append(_mirrored(first, twins))
    return [replace(first, notes=[*first.notes, *doubts]), *drafts[1:]]


def _restored(
    file: ConflictedFile, draft: Draft, put_back: set[int], own: list[Guard]
) -> list[Guard]:
    """The fork's guards, as the parser finds them in the result."""
    chosen = {g.condition: [arm.on_cuda for arm in g.arms].index(True) for g in own if _taken(g)}
    found = find_guards(b"".join(draft.lines), file.language, file.guards)
    return [
        guard if guard.is_decided_on("cuda") else with_cuda_arm(guard, chosen[guard.condition])
        for guard in found
        if guard.start in put_back and (guard.is_decided_on("cuda") or guard.condition in chosen)
    ]


def _taken(guard: Guard) -> bool:
    return any(arm.on_cuda for arm in guard.arms)


def _view_of(file: ConflictedFile, draft: Draft, restored: list[Guard]) -> list[bytes]:
    return squeezed(unguard(b"", b"".join(draft.lines), file.language, restored).view)


class _EditedGuard(NamedTuple):
    """A guard with one arm for each platform, of which upstream edited the CUDA one."""

    guard: Guard  # in the draft
    keys: Sides[list[bytes]]  # the CUDA arm as the base, the HIP arm as the fork, the edited arm
    mirrored: Draft | None  # the HIP arm with the same edit, if it is a copy that the edit changes


def _edited_twins(
    file: ConflictedFile, draft: Draft, pairs: Iterable[tuple[Guard, Guard]]
) -> Iterator[_EditedGuard]:
    for old, new in pairs:
        if not (old_arms := _twins(old)) or not (new_arms := _twins(new)):
            continue
        cuda, hip = (b"".join(file.lines.fork[arm.start : arm.end]) for arm in old_arms)
        arms = Sides(cuda, hip, b"".join(draft.lines[new_arms[0].start : new_arms[0].end]))
        if arms.upstream == cuda:
            continue
        found = arms.map(lambda text: keys(tokenize(text, file.language)))
        if found.upstream == found.base:
            continue
        copy = None
        if _likeness(found.base, found.fork) >= 0.5:
            copy = draft_of(file.remerged(arms))
        changes_it = copy and squeezed(copy.lines) != squeezed(hip.splitlines())
        yield _EditedGuard(new, found, copy if changes_it else None)


def _likeness(cuda: list[bytes], hip: list[bytes]) -> float:
    """By words: any two calls share their punctuation, and any two assignments their target."""
    one, other = ([key for key in arm if key[:1].isalnum() or b"_" in key] for arm in (cuda, hip))
    return similarity(one, other) if len(set(one) & set(other)) > 1 else 0


def _twin_doubt(twin: _EditedGuard) -> str:
    cuda, hip, edited = twin.keys
    if twin.mirrored or _likeness(cuda, hip) >= 0.6:
        return _HAS_A_COPY
    for name in sorted(names_in(b" ".join(set(cuda) - set(edited))) & set(hip)):
        return f"The CUDA side no longer uses `{decode(name)}`, but the HIP side does."
    if similarity(cuda, edited) < 0.6:
        return "Upstream rewrote the CUDA side, so the HIP side may be out of date."
    return ""


def _mirrored(draft: Draft, twins: list[_EditedGuard]) -> Draft:
    lines, notes = list(draft.lines), list(draft.notes)
    done = len(lines)
    for guard, _, copy in reversed(twins):
        if copy and guard.end <= done:
            arm = next(a for a in guard.arms if a.side == "hip" and a.on_hip is not False)
            lines[arm.start : arm.end] = copy.lines
            growth, done = len(copy.lines) - (arm.end - arm.start), guard.start
            notes = [_shifted(note, arm.end, growth) for note in notes]
            notes.append(
                DraftDoubt(guard.start, guard.end + growth, "It may belong to CUDA alone.")
            )
    return replace(draft, lines=lines, reason=_MIRRORED, notes=notes)


def _shifted(note: DraftDoubt, after: int, growth: int) -> DraftDoubt:
    start, end = (at + growth if at >= after else at for at in note[:2])
    return DraftDoubt(start, end, note.doubt)


def _twins(guard: Guard) -> tuple[Arm, Arm] | None:
    cuda = [arm for arm in guard.arms if arm.on_cuda]
    hip = [arm for arm in guard.arms if arm.side == "hip" and arm.on_hip is not False]
    return (cuda[0], hip[0]) if len(cuda) == len(hip) == 1 else None


def upstream_rewrote(site: HunkSite, text: bytes) -> str:
    base, _, upstream = site.keys
    lost = sum(edit.end - edit.start for edit in edits(base, upstream))
    return "Upstream rewrote most of these lines." if lost > max(8, 0.4 * len(base)) else ""


STRATEGY = Strategy(
    "keep-guards",
    on_file=on_file,
    gates=(
        combining.uses_removed_name,
        combining.uses_removed_local,
        upstream_moved,
        moves_in_removed_line,
        upstream_rewrote,
        revives_moved_line,
        follows_jump,
        edits_reshaped_function,
        combining.fork_keeps_its_own,
    ),
    points=3,
    rewrites=True,
    combines=True,
    knows_code=True,
)
