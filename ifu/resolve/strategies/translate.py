"""In a fork that is hipified in place, merge as if upstream wrote HIP's names too."""

from itertools import islice

from msgspec.structs import replace

from ifu.model.caching import cached_on_first
from ifu.model.conflicts import Declined
from ifu.model.sides import UPSTREAM, Sides
from ifu.model.value import decode
from ifu.profile.cuda_names import API_USE, declared_names
from ifu.profile.neutral import says_something
from ifu.resolve.context import Answer, ConflictedFile, HunkSite, Offer, Strategy
from ifu.resolve.gates.combining import first_doubt
from ifu.resolve.inquiry import settle_leftover
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.guards import view
from ifu.syntax.source import code_only
from ifu.text.align import arms_of
from ifu.text.diff import squeezed
from ifu.text.diff3 import clean_text, merge3
from ifu.text.lines import split_lines


def on_hunk(site: HunkSite) -> Answer:
    file = site.file
    if file.language != "c" or not file.context.profile.translation.rewrites(file.path):
        return ()
    translated = _translated(file).sites[file.sites.index(site)]
    if translated.hunk == site.hunk:
        return ()
    start = site.line.fork
    if "cuda" in file.fork_sides[max(start - 1, 0) : start + len(site.lines.fork) + 1]:
        return Declined("The fork keeps code to CUDA here, and that keeps CUDA's names.")
    if (offer := _merged(translated)) is None:
        return Declined("The two sides' edits collide even with upstream's lines translated.")
    doubt = offer.doubt or first_doubt(translated, offer.text, _lacks_spelling, _moves_edited_line)
    return [replace(offer, doubt=doubt, merged_from=translated.hunk)]


def _merged(site: HunkSite) -> Offer | None:
    if site.hunk.fork == site.hunk.base:
        reason = "The fork only translated these lines. This is upstream's text, translated."
        return Offer(site.hunk.upstream, reason, lossless=True)
    if (text := clean_text(merge3(site.hunk))) is not None:
        reason = "With upstream's lines translated, the two edits are apart. Both are kept."
        return Offer(text, reason, lossless=True)
    offer = settle_leftover(site)
    return offer and replace(offer, reason=f"Upstream's lines are translated. {offer.reason}")


def _lacks_spelling(site: HunkSite, text: bytes) -> str:
    seen = view(text, "c", site.file.guards, "hip")
    new = set(API_USE.findall(code_only(seen, "c"))) - site.file.names.fork
    for name in sorted(new and new - declared_names(code_only(site.file.sides.upstream, "c"))):
        return f"No HIP name is known for `{decode(name)}`."
    return ""


def _moves_edited_line(site: HunkSite, text: bytes) -> str:
    base, fork, _ = site.file.lines.map(lambda lines: set(squeezed(lines)))
    if any(map(says_something, (base - fork).intersection(squeezed(site.added[UPSTREAM])))):
        return "Upstream brings a line here that the fork has edited or removed elsewhere."
    return ""


@cached_on_first
def _translated(file: ConflictedFile) -> ConflictedFile:
    """The same hunks. A line that the fork has as it is stays as it is."""
    profile, kept = file.context.profile, set(file.lines.fork)

    def with_care(side: bytes) -> list[bytes]:
        text, lines = GuardedSource(side, "c", profile.guards), split_lines(side)
        due = (at for at, line in enumerate(lines) if line not in kept)
        for at, new in profile.translation.translated_lines(file.path, text, list(due)):
            lines[at] = lines[at].replace(text.lines[at], new, 1)
        return lines

    # Where the fork did translate a comment or a CUDA arm, those very lines go on that way.
    shown = {
        line: done
        for line, careful in zip(file.lines.base, with_care(file.sides.base), strict=True)
        if careful not in kept and (done := profile.translation.translated(line)) in kept
    }

    def lines_of(side: bytes) -> list[bytes]:
        pairs = zip(split_lines(side), with_care(side), strict=True)
        return [shown.get(line, careful) for line, careful in pairs]

    # Each part is read in its whole file, which tells a comment or a CUDA arm.
    base, upstream = (iter(lines_of(x)) for x in (file.completed.base, file.completed.upstream))

    def part_of(part: bytes | Sides[bytes]) -> bytes | Sides[bytes]:
        arms = arms_of(part)
        old = b"".join(islice(base, len(split_lines(arms.base))))
        new = b"".join(islice(upstream, len(split_lines(arms.upstream))))
        return new if isinstance(part, bytes) else Sides(old, arms.fork, new)

    old, new = (b"".join(lines_of(side)) for side in (file.sides.base, file.sides.upstream))
    parts = tuple(map(part_of, file.segments))
    return ConflictedFile(file.path, Sides(old, file.sides.fork, new), parts, file.context)


STRATEGY = Strategy("translate", on_hunk, points=5, rewrites=True)
