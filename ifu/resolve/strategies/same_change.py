"""Both sides made the same change, or one side made the other's change and more."""

import re
from collections import Counter
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import Indel

from ifu.model.conflicts import Declined
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName
from ifu.resolve.context import Answer, HunkSite, Offer, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.gates.spacing import keeps_meaning, loses_spacing
from ifu.resolve.strategies.union import breaks_list
from ifu.syntax.source import code_only
from ifu.text.diff import distance, edits, squeezed
from ifu.text.lines import indent_of
from ifu.text.moves import FEWEST_MOVED, telling
from ifu.text.words import squeeze, word_list

_BRANCHING = re.compile(rb"(?i)[\s#}]*(?:if|ifn?def|elif|else|elseif|endif)\b")
_NOTICE = re.compile(rb"(?i:copyright|spdx|noqa|nolint)|clang-format|(?:#|//)\s*[a-z]+: ?[a-z]")
_LEFT_OUT = "Upstream may have left the rest out on purpose."
_ALIKE = 0.6
_MOST_COMPARED = 200_000  # pairs of lines


def on_hunk(site: HunkSite) -> Answer:
    if site.keys.fork == site.keys.upstream:
        doubt = combining.first_doubt(site, site.hunk.upstream, *combining.MOVES)
        return [Offer(site.hunk.upstream, "Both sides made the same change.", doubt, lossless=True)]
    if site.keys.base in (site.keys.fork, site.keys.upstream):
        return ()
    for side in SIDE_NAMES:
        text = site.hunk[side]
        reason = f"{side.subject} made the other side's change too, and more."
        if site.by_tokens and site.by_tokens.keys == site.keys[side]:
            # Upstream reviewed its version of a large change. The fork's may be an older draft.
            is_draft = side == FORK and distance(site.keys.base, site.keys.upstream) > 20
            doubt = _LEFT_OUT if is_draft else combining.first_doubt(site, text, *_REVIVING)
            return [Offer(text, reason, doubt, lossless=True)]
    for side in SIDE_NAMES:
        base, more, less = map(
            squeezed, (site.lines.base, site.lines[side], site.lines[side.other])
        )
        only_adds = all(edit.start == edit.end for edit in edits(less, more))
        if site.added[side.other] and only_adds and not (set(base) - set(less)) & set(more):
            text = site.hunk[side]
            reason = f"{side.subject} has all of the other side's lines, and more."
            doubt = _LEFT_OUT
            if side == UPSTREAM:
                doubt = combining.first_doubt(
                    site,
                    text,
                    combining.adds_cuda_names,
                    _now_conditional,
                    _in_another_scope,
                    *_REVIVING,
                    combining.other_hunks_collide,
                )
            return [Offer(text, reason, doubt)]
    for side in SIDE_NAMES:
        if _deletes_more(site, side):
            text, reason = site.hunk[side], f"{side.subject} deleted the same lines, and more."
            return [Offer(text, reason, combining.first_doubt(site, text, *_REVIVING))]
    if _differ_in_comments_alone(site):
        reason = "Both sides made the same change to the code. The comments are upstream's."
        doubt = combining.first_doubt(site, site.hunk.upstream, _drops_notice, *combining.MOVES)
        return [Offer(site.hunk.upstream, reason, doubt)]
    return Declined("The two sides made different changes.")


def _deletes_more(site: HunkSite, side: SideName) -> bool:
    """Neither side did anything else. A longer deletion may be a move to another file."""
    base, less, least = site.lines.base, site.lines[side.other], site.lines[side]
    steps = ((base, less), (less, least))
    only_deletes = all(distance(old, new) == len(old) - len(new) for old, new in steps)
    may_be_moved = len(telling(squeezed(base)) - set(squeezed(least))) >= FEWEST_MOVED
    return only_deletes and not may_be_moved and squeezed(less) != squeezed(base)


def _differ_in_comments_alone(site: HunkSite) -> bool:
    language = site.file.language
    base, fork, upstream = (squeeze(code_only(site.lead + arm, language)) for arm in site.hunk)
    is_alike = language in ("c", "python", "cmake") and base != fork == upstream
    return is_alike and keeps_meaning(site, FORK, _as_upstream)


def _as_upstream(site: HunkSite, side: SideName) -> bytes:
    return site.hunk.upstream


def _drops_notice(site: HunkSite, text: bytes) -> str:
    if any(_NOTICE.search(line) and line.strip() not in text for line in site.added[FORK]):
        return "A comment of the fork's names a copyright, or instructs a tool."
    return ""


def _revives(site: HunkSite, text: bytes) -> str:
    """What the larger side seems to add is its new version of a line that the other deleted."""
    more = UPSTREAM if text == site.hunk.upstream else FORK
    base, own = site.worded.base, site.worded[more.other]
    # By words, since a line that was only wrapped anew is not deleted.
    lost = Counter(word_list(site.hunk.base)) - Counter(word_list(site.hunk[more.other]))
    deleted = {
        line
        for line in base - own
        if len(line) > 1 and all(lost[word] >= times for word, times in Counter(line).items())
    }
    gone = {word for line in deleted for word in line}
    added = sorted(site.worded[more] - own)
    suspects = (line for line in added if 5 * sum(map(gone.__contains__, line)) > 2 * len(line))
    old = sorted(base)
    for line in islice(suspects, _MOST_COMPARED // (len(old) or 1) + 1):
        found = process.extractOne(line, old, scorer=Indel.normalized_similarity)
        if found and found[1] >= _ALIKE and found[0] in deleted:
            return f"{more.other.subject} deleted a line that the other side changed."
    return ""


_REVIVING = (
    *combining.MOVES,
    _revives,
    combining.uses_removed_name,
    *combining.MEANING,
    breaks_list,
)


def _now_conditional(site: HunkSite, text: bytes) -> str:
    """Upstream has the fork's lines, but they may run under a condition of its own."""
    _, fork, upstream = (set(map(bytes.rstrip, lines)) for lines in site.lines)
    is_nested = any(line.rstrip() not in upstream for line in site.added[FORK])
    if is_nested or any(_BRANCHING.match(line) for line in upstream - fork):
        return "Upstream may have put the fork's lines under a condition."
    return ""


def _in_another_scope(site: HunkSite, text: bytes) -> str:
    """Before the fork's line, upstream's lines close the block that it was in."""
    fork, shallowest = set(site.lines.fork), None
    for line in filter(bytes.strip, site.lines.upstream):
        depth = len(indent_of(line))
        if line not in fork:
            shallowest = depth if shallowest is None else min(shallowest, depth)
        elif shallowest is not None and shallowest < depth and line in site.added[FORK]:
            return "Upstream has the fork's lines, but in another block."
        elif shallowest is not None and depth <= shallowest:
            shallowest = None
    return ""


STRATEGY = Strategy(
    "same-change", on_hunk, gates=(loses_spacing,), points=5, is_local=True, rewrites=True
)
