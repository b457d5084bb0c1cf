"""Take upstream's new signature, call or name, and carry the fork's additions into it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ifu.merge import gates
from ifu.merge.context import Answer, File, Offer, Site
from ifu.merge.diff import edits, similarity
from ifu.merge.diff3 import Region, clean_text, merge3
from ifu.syntax.source import code_only
from ifu.syntax.tokens import Token, keys, names_in
from ifu.value import decode

_PATH = re.compile(rb"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")
_PIECE = re.compile(_PATH.pattern + rb"|\S")
_MOST_CHANGED_LINES = 12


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

        def both(region: Region, fork_first: bool = fork_first) -> list[Token] | None:
            fork = site.tokens.fork[region.spans.fork]
            upstream = site.tokens.upstream[region.spans.upstream]
            if region.spans.base.start < region.spans.base.stop:
                return _carried(site.tokens.base[region.spans.base], fork, upstream)
            return fork + upstream if fork_first else upstream + fork

        if merged := site.merge_tokens(both):
            order = "before" if fork_first else "after"
            reason = f"Upstream's version, with the fork's additions {order} upstream's."
            doubt = "Both sides added at one place. Check the order at every use."
            yield Offer(merged.text, reason, doubt, lossless=True)


def _carried(base: list[Token], fork: list[Token], upstream: list[Token]) -> list[Token] | None:
    """Upstream rewrote a stretch into which the fork only inserted: put the insertions after it."""
    changes = edits(keys(base), keys(fork))
    if any(edit.start < edit.end for edit in changes):
        return None
    return upstream + [token for e in changes for token in fork[e.new_start : e.new_end]]


def _renamed(site: Site, text: bytes) -> Offer | None:
    renames = _renames(site.file)
    code = code_only(site.lead + text, site.file.language)[len(site.lead) :]
    found = [each for each in _PATH.finditer(code) if each[0] in renames]
    if not found:
        return None
    for each in reversed(found):
        text = text[: each.start()] + renames[each[0]] + text[each.end() :]
    old = found[0][0]
    reason = f"Both edits, with upstream's `{decode(renames[old])}` for `{decode(old)}`."
    doubt = gates.first_doubt(site, text, *gates.COMBINING)
    return Offer(text, reason, doubt or "Check that the new name means the same.", lossless=True)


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
    remaining = set(_PATH.findall(file.sides.upstream)) if swaps else set()
    return {
        old: counts.most_common(1)[0][0]
        for old, counts in swaps.items()
        if names_in(old) and old not in remaining and 2 * max(counts.values()) > counts.total()
    }
