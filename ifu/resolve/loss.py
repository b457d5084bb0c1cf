"""What an answer to a conflict leaves out of the two sides' work."""

from collections import Counter

from msgspec.structs import replace

from ifu.model.conflicts import Dropped
from ifu.model.objects import is_binary
from ifu.model.sides import FORK, SIDE_NAMES, Sides
from ifu.model.value import decode
from ifu.resolve.context import Offer
from ifu.text.diff import squeezed
from ifu.text.lines import split_lines, stripped_lines
from ifu.text.loss import dropped
from ifu.text.words import word_list


def checked_for_loss(sides: Sides[bytes], offer: Offer) -> Offer:
    """No strategy is taken at its word that it lost nothing. Every added word must be there."""
    if not offer.lossless:
        return offer
    sides = offer.merged_from or sides
    base, *others = (Counter(word_list(text)) for text in sides)
    kept = Counter(word_list(offer.written))
    for side, words in zip(SIDE_NAMES, others, strict=True):
        for word in words - base - kept:
            doubt = f"It lacks `{decode(word)}`, which {side.subject.lower()} added here."
            return replace(offer, lossless=False, doubt=offer.doubt or doubt)
    return offer


def dropped_lines(sides: Sides[bytes], result: bytes) -> tuple[Dropped, ...]:
    """The lines that a side added and the result lacks. A second copy of a line counts too."""
    if any(map(is_binary, sides)):
        return ()
    keys = sides.map(stripped_lines)
    found = []
    for side in SIDE_NAMES:
        lines = split_lines(sides[side])
        if lost := dropped(keys.base, keys[side], keys[side.other], stripped_lines(result)):
            found.append(Dropped(side, tuple(lines[at] for at in lost)))
    return tuple(found)


def loses_edit_to_deletion(sides: Sides[bytes], lost: tuple[Dropped, ...]) -> bool:
    """Whether lines of the fork's go where upstream only deleted, so nothing takes their place."""
    base, upstream = (Counter(squeezed(split_lines(text))) for text in (sides.base, sides.upstream))
    return upstream < base and any(each.side == FORK for each in lost)
