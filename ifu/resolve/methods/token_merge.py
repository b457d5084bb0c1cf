"""A three-way merge of tokens that keeps each side's layout where it can."""

from collections.abc import Callable
from typing import NamedTuple

from ifu.model.sides import Sides
from ifu.syntax.tokens import Token, keys, text_of_tokens
from ifu.text.diff3 import Region, regions

# Settles the tokens of a region that both sides changed, or returns None.
Tiebreak = Callable[[Region], list[Token] | None]


class MergedTokens(NamedTuple):
    text: bytes
    keys: list[bytes]
    regions: list[Region]


def merge_tokens(
    tokens: Sides[list[Token]],
    read: Callable[[bytes], list[Token]],
    tiebreak: Tiebreak = lambda region: None,
) -> MergedTokens | None:
    """None if both sides changed the same tokens. `read` is what cut them from their texts."""
    base, fork, upstream = tokens
    found = list(regions(Sides(*tokens.map(keys)), touching=False))
    merged: list[Token] = []
    at, last = Sides(0, 0, 0), None
    for region in [*found, None]:
        stop = region.spans.base.start if region else len(base)
        size = stop - at.base
        run = Sides(*(side[start : start + size] for side, start in zip(tokens, at, strict=True)))
        merged += _unchanged(run, last)
        if region is None:
            break
        by_fork, by_upstream = fork[region.spans.fork], upstream[region.spans.upstream]
        if not region.by_upstream:
            merged += by_fork
        elif not region.by_fork or keys(by_fork) == keys(by_upstream):
            merged += by_upstream
        elif (settled := tiebreak(region)) is not None:
            merged += settled
        else:
            return None
        at, last = region.spans.map(lambda span: span.stop), region
    text = text_of_tokens(merged)
    # Reading the result again proves that its layout joins or splits no tokens.
    return MergedTokens(text, keys(merged), found) if keys(read(text)) == keys(merged) else None


def _unchanged(run: Sides[list[Token]], after: Region | None) -> list[Token]:
    """Upstream's layout if it changed any of this run's, since the next merge is against that."""
    if not run.base:
        return []
    chosen = run.fork if run.upstream == run.base else run.upstream
    if after and not after.by_upstream and run.upstream[0] == run.base[0]:
        return [run.fork[0], *chosen[1:]]
    return chosen
