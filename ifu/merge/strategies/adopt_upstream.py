"""Take upstream's new signature, call or name, and carry the fork's additions into it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import accumulate

from ifu.merge import gates
from ifu.merge.context import Answer, File, Offer, Site
from ifu.merge.diff import edits, similarity
from ifu.merge.diff3 import Region, clean_text, merge3
from ifu.syntax.source import code_only
from ifu.syntax.tokens import LINE_END, Token, keys
from ifu.syntax.words import names_in
from ifu.value import decode

_PATH = re.compile(rb"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")
_PIECE = re.compile(_PATH.pattern + rb"|\S")
_MOST_CHANGED_LINES = 12
_LIST_POINTS = 6
_GATES = (gates.uses_removed_name, gates.parallel_work, gates.holds_guard, gates.adds_cuda_names)


def on_hunk(site: Site) -> Answer:
    offers = list(_with_both_additions(site))
    merged = clean_text(merge3(site.hunk, touching=False))
    if merged is None and site.by_tokens:
        merged = site.by_tokens.text
    renamed = (_renamed(site, offer.text) for offer in offers[:1] or [Offer(merged or b"", "")])
    return [*filter(None, renamed), *offers] or "The fork's edit is not an addition that fits."


def _with_both_additions(site: Site) -> Iterator[Offer]:
    """Where both sides added to one list. The order is the same at a definition and its uses."""
    if site.by_tokens or not site.keys.base[:-1]:
        return
    for fork_first in (True, False):
        if merged := site.merge_tokens(partial(_both, site, fork_first)):
            order = "before" if fork_first else "after"
            reason = f"Upstream's version, with the fork's additions {order} upstream's."
            doubt = "Check that every use has this order."
            if fork_first:
                doubt = gates.first_doubt(site, merged.text, _has_c_value, *_GATES)
            yield Offer(merged.text, reason, doubt, lossless=True, points=_LIST_POINTS)


def _has_c_value(site: Site, text: bytes) -> str:
    """Nothing here checks that C++ defaults come last, or that an enum's values differ."""
    if site.file.language == "c" and site.keys.fork.count(b"=") > site.keys.base.count(b"="):
        return "The fork's entry has a default or a value. Check its place among upstream's."
    return ""


def _both(site: Site, fork_first: bool, region: Region) -> list[Token] | None:
    base, fork, upstream = (
        tokens[span] for tokens, span in zip(site.tokens, region.spans, strict=True)
    )
    changes = edits(keys(base), keys(fork))
    added = [token for edit in changes for token in fork[edit.new_start : edit.new_end]]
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


def _renamed(site: Site, text: bytes) -> Offer | None:
    renames = _renames(site.file) if text else {}
    code = code_only(site.lead + text, site.file.language)[len(site.lead) :]
    found = [each for each in _PATH.finditer(code) if each[0] in renames]
    if not found:
        return None
    for each in reversed(found):
        text = text[: each.start()] + renames[each[0]] + text[each.end() :]
    old = found[0][0]
    reason = f"Both edits, with upstream's `{decode(renames[old])}` for `{decode(old)}`."
    return Offer(text, reason, gates.first_doubt(site, text, *_GATES))


@lru_cache(maxsize=4)
def _renames(file: File) -> dict[bytes, bytes]:
    """Names that upstream replaced everywhere in this file, mostly with one other name."""
    base, _, upstream = file.lines
    swaps: dict[bytes, Counter[bytes]] = {}
    for change in edits(base, upstream):
        if not 0 < change.end - change.start <= _MOST_CHANGED_LINES:
            continue
        old = _PIECE.findall(b"".join(base[change.start : change.end]))
        new = _PIECE.findall(b"".join(upstream[change.new_start : change.new_end]))
        for start, end, new_start, new_end in edits(old, new) if similarity(old, new) > 0.7 else ():
            if end - start == new_end - new_start == 1 and _PATH.match(new[new_start]):
                swaps.setdefault(old[start], Counter())[new[new_start]] += 1
    return {
        old: counts.most_common(1)[0][0]
        for old, counts in swaps.items()
        if names_in(old) and 2 * max(counts.values()) > counts.total()
        if not any(old in _PATH.findall(line) for line in upstream if old in line)
    }
