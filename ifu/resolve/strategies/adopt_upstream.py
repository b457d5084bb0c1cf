"""Take upstream's new signature, call or name, and carry the fork's additions into it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate

from ifu.model.caching import cached_on_first
from ifu.model.conflicts import Declined
from ifu.model.value import decode
from ifu.resolve.context import Answer, ConflictedFile, HunkSite, Offer, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.gates.spacing import loses_spacing
from ifu.resolve.methods.token_merge import merge_tokens
from ifu.syntax.tokens import LINE_END, Token, keys
from ifu.text.diff import edits, similarity
from ifu.text.diff3 import Region, clean_text, merge3
from ifu.text.search import find, holds

_PATH = re.compile(rb"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")
_PIECE = re.compile(_PATH.pattern + rb"|\S")
_MOST_CHANGED_LINES = 12
_GATES = (
    combining.uses_removed_name,
    combining.parallel_work,
    combining.holds_guard,
    combining.adds_cuda_names,
)


def on_hunk(site: HunkSite) -> Answer:
    offers = list(_with_both_additions(site))
    merged = clean_text(merge3(site.hunk, touching=False))
    if merged is None and site.by_tokens:
        merged = site.by_tokens.text
    if renamed := _renamed(site, offers[0].text if offers else merged or b""):
        offers.insert(0, renamed)
    return offers or Declined("The fork's edit is not an addition that fits.")


def _with_both_additions(site: HunkSite) -> Iterator[Offer]:
    """Where both sides added to one list. The order is the same at a definition and its uses."""
    if site.by_tokens or not site.keys.base[:-1]:
        return
    for fork_first in (True, False):
        if merged := merge_tokens(site.tokens, site.tokenize, partial(_both, site, fork_first)):
            order = "before" if fork_first else "after"
            reason = f"Upstream's version, with the fork's additions {order} upstream's."
            doubt = "Check that every use has this order."
            if fork_first:
                doubt = combining.first_doubt(site, merged.text, _has_c_value, *_GATES)
            yield Offer(merged.text, reason, doubt, lossless=True)


def _has_c_value(site: HunkSite, text: bytes) -> str:
    """Nothing here checks that C++ defaults come last, or that an enum's values differ."""
    if site.file.language == "c" and site.keys.fork.count(b"=") > site.keys.base.count(b"="):
        return "The fork's entry has a default or a value. Check its place among upstream's."
    return ""


def _both(site: HunkSite, fork_first: bool, region: Region) -> list[Token] | None:
    base, fork, upstream = (
        tokens[span] for tokens, span in zip(site.tokens, region.spans, strict=True)
    )
    changes = edits(keys(base), keys(fork))
    added = [token for edit in changes for token in fork[edit.new]]
    if any(edit.start < edit.end for edit in changes) or not _are_entries(added):
        return None
    if base:
        # Upstream rewrote the entries among which the fork had put its own.
        return upstream + added
    if not _are_entries(upstream) or keys(added)[:2] == keys(upstream)[:2]:
        return None
    return added + upstream if fork_first else upstream + added


def _are_entries(tokens: list[Token]) -> bool:
    """Whole entries of a list bring a comma with them, and close what they open."""
    found = [key for key in keys(tokens) if key != LINE_END]
    # A comment that is still open would swallow what comes after it.
    if b"#" in found and tokens[-1].key != LINE_END:
        return False
    depths = list(accumulate((key in b"([{") - (key in b")]}") for key in found))
    return b"," in found[:1] + found[-1:] and min(depths) == depths[-1] == 0


def _renamed(site: HunkSite, text: bytes) -> Offer | None:
    code = site.code(text)
    base, _, upstream = site.file.sides
    gone = (p for p in set(_PATH.findall(code)) if holds(base, p) and not _has_path(upstream, p))
    renames = {old: new for old in gone if (new := _new_name(site.file, old))}
    found = [each for each in _PATH.finditer(code) if each[0] in renames]
    if not found:
        return None
    for each in reversed(found):
        text = text[: each.start()] + renames[each[0]] + text[each.end() :]
    old = found[0][0]
    reason = f"Both edits, with upstream's `{decode(renames[old])}` for `{decode(old)}`."
    return Offer(text, reason, combining.first_doubt(site, text, *_GATES))


def _new_name(file: ConflictedFile, old: bytes) -> bytes:
    """What upstream mostly replaced a name with in this file."""
    counts = Counter(new for swapped, new in _swaps_in(file) if swapped == old)
    return next((new for new, times in counts.items() if 2 * times > counts.total()), b"")


@cached_on_first
def _swaps_in(file: ConflictedFile) -> list[tuple[bytes, bytes]]:
    """Each name that a small edit of upstream's replaced, with what took its place."""
    base, _, upstream = file.lines
    return [
        swap
        for start, end, new_start, new_end in edits(base, upstream)
        if 0 < end - start <= _MOST_CHANGED_LINES
        for swap in _swaps(b"".join(base[start:end]), b"".join(upstream[new_start:new_end]))
    ]


def _swaps(before: bytes, after: bytes) -> list[tuple[bytes, bytes]]:
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    return [
        (old[start], new[new_start])
        for start, end, new_start, new_end in (
            edits(old, new) if similarity(old, new) > 0.7 else ()
        )
        if end - start == new_end - new_start == 1 and _PATH.match(new[new_start])
    ]


def _has_path(data: bytes, path: bytes) -> bool:
    at = 0
    while (at := find(data, path, at, len(data))) >= 0:
        start, at = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at) + 1 or len(data)
        if path in _PATH.findall(data, start, at):
            return True
    return False


STRATEGY = Strategy(
    "adopt-upstream", on_hunk, gates=(loses_spacing,), points=8, is_local=True, rewrites=True
)
