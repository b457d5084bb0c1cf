"""The blunt strategies: one side, both sides, or the deletion."""

from ifu.resolve.context import Answer, Offer, Site, Whole
from ifu.syntax.guards import guard_names_in, line_sides
from ifu.syntax.languages import language_of
from ifu.text.diff import edits, squeezed
from ifu.text.lines import split_lines
from ifu.text.markers import line_end

_WOULD_DROP = "It would delete a guarded ROCm branch. `drop_guards: true` in the rule allows that."


def fork_hunk(site: Site) -> Answer:
    return [Offer(site.hunk.fork, "The fork's side.")]


def upstream_hunk(site: Site) -> Answer:
    if not site.file.setting.rule.drop_guards and drops_guarded_code(site, site.hunk.upstream):
        return _WOULD_DROP
    return [Offer(site.hunk.upstream, "Upstream's side.")]


def drops_guarded_code(site: Site, text: bytes) -> bool:
    """Whether `text` lacks a guard that the fork added here, or a line that it wrote for HIP."""
    file, guards = site.file, site.file.setting.profile.guards
    lost = set(squeezed(site.added["fork"])) - set(squeezed(split_lines(text)))
    if not lost:
        return False
    sides = file.fork_sides[site.line.fork : site.line.fork + len(site.lines.fork)]
    return any(
        side == "hip" or guard_names_in(line, file.language, guards)
        for line, side in zip(site.lines.fork, sides, strict=False)
        if b"".join(line.split()) in lost
    )


def both_hunks(site: Site) -> Answer:
    """Lines that the two sides share are kept once."""
    _, fork, upstream = site.lines
    if not squeezed(fork) or not squeezed(upstream):
        return "One side has no lines here."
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
        lines += first[at : edit.end] + second[edit.new_start : edit.new_end]
        at = edit.end
    return lines + first[at:]


def fork_path(whole: Whole) -> Answer:
    return [whole.take("fork", "The fork's side.")]


def upstream_path(whole: Whole) -> Answer:
    if whole.deleter == "upstream" and _loses_guards(whole):
        return _WOULD_DROP
    return [whole.take("upstream", "Upstream's side.")]


def keep_deleted(whole: Whole) -> Answer:
    if whole.deleter is None:
        return ()
    if whole.deleter == "upstream" and _loses_guards(whole):
        return _WOULD_DROP
    who = "the fork" if whole.deleter == "fork" else "upstream"
    return [whole.take(whole.deleter, f"It stays deleted, as {who} has it.")]


def _loses_guards(whole: Whole) -> bool:
    setting = whole.setting
    base, fork, _ = whole.contents
    language, guards = language_of(whole.conflict.path), setting.profile.guards
    known = set(split_lines(base))
    return not setting.rule.drop_guards and any(
        line not in known and (side == "hip" or guard_names_in(line, language, guards))
        for line, side in zip(split_lines(fork), line_sides(fork, language, guards), strict=True)
    )
