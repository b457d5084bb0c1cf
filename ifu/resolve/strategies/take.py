"""The blunt strategies: one side, both sides, or the deletion."""

from ifu.model.conflicts import Declined
from ifu.model.sides import FORK, UPSTREAM
from ifu.resolve.context import Answer, HunkSite, Offer, PathSite, Strategy
from ifu.syntax.guards import guard_names_in, line_sides
from ifu.syntax.languages import language_of
from ifu.text.diff import edits, squeezed
from ifu.text.lines import line_end, split_lines

_WOULD_DROP = Declined(
    "It would delete a guarded ROCm branch. `drop_guards: true` in the rule allows that."
)


def fork_hunk(site: HunkSite) -> Answer:
    return [Offer(site.hunk.fork, "The fork's side.")]


def upstream_hunk(site: HunkSite) -> Answer:
    if not site.file.context.rule.drop_guards and drops_guarded_code(site, site.hunk.upstream):
        return _WOULD_DROP
    return [Offer(site.hunk.upstream, "Upstream's side.")]


def drops_guarded_code(site: HunkSite, text: bytes) -> bool:
    """Whether `text` lacks a guard that the fork added here, or a line that it wrote for HIP."""
    file, guards = site.file, site.file.guards
    lost = set(squeezed(site.added[FORK])) - set(squeezed(split_lines(text)))
    if not lost:
        return False
    sides = file.fork_sides[site.line.fork : site.line.fork + len(site.lines.fork)]
    return any(
        side == "hip" or guard_names_in(line, file.language, guards)
        for line, side in zip(site.lines.fork, sides, strict=False)
        if b"".join(line.split()) in lost
    )


def both_hunks(site: HunkSite) -> Answer:
    """Lines that the two sides share are kept once."""
    _, fork, upstream = site.lines
    if not squeezed(fork) or not squeezed(upstream):
        return Declined("One side has no lines here.")
    offers = []
    for first, second, order in ((fork, upstream, "the fork's"), (upstream, fork, "upstream's")):
        if not first[-1].endswith(b"\n"):
            first = [*first[:-1], first[-1] + line_end(site.file.sides.fork)]
        reason = f"Both sides, with {order} first."
        offers.append(Offer(b"".join(_interleaved(first, second)), reason))
    return offers


def _interleaved(first: list[bytes], second: list[bytes]) -> list[bytes]:
    changes = edits(first, second)
    shared = len(first) - sum(edit.end - edit.start for edit in changes)
    # Two unrelated blocks may well share a brace or a blank line.
    if 3 * shared < 2 * min(len(first), len(second)) or not changes:
        return first + second
    lines, at = [], 0
    for edit in changes:
        lines += first[at : edit.end] + second[edit.new]
        at = edit.end
    return lines + first[at:]


def fork_path(whole: PathSite) -> Answer:
    return [whole.take(FORK, "The fork's side.")]


def upstream_path(whole: PathSite) -> Answer:
    if whole.deleter == UPSTREAM and _loses_guards(whole):
        return _WOULD_DROP
    return [whole.take(UPSTREAM, "Upstream's side.")]


def keep_deleted(whole: PathSite) -> Answer:
    if whole.deleter is None:
        return ()
    if whole.deleter == UPSTREAM and _loses_guards(whole):
        return _WOULD_DROP
    who = "the fork" if whole.deleter == FORK else UPSTREAM
    return [whole.take(whole.deleter, f"It stays deleted, as {who} has it.")]


def _loses_guards(whole: PathSite) -> bool:
    context = whole.context
    base, fork, _ = whole.contents
    language, guards = language_of(whole.conflict.path), context.profile.guards
    known = set(split_lines(base))
    return not context.rule.drop_guards and any(
        line not in known and (side == "hip" or guard_names_in(line, language, guards))
        for line, side in zip(split_lines(fork), line_sides(fork, language, guards), strict=True)
    )


TAKE_FORK = Strategy("take-fork", fork_hunk, on_path=fork_path, is_blunt=True, takes=FORK)
TAKE_UPSTREAM = Strategy(
    "take-upstream", upstream_hunk, on_path=upstream_path, is_blunt=True, takes=UPSTREAM
)
KEEP_BOTH = Strategy("keep-both", both_hunks, is_blunt=True)
KEEP_DELETED = Strategy("keep-deleted", on_path=keep_deleted)
