"""Put a hunk's offers in order."""

from typing import NamedTuple

from ifu.merge.context import Site
from ifu.merge.options import Option


class Ranked(NamedTuple):
    option: Option
    evidence: str
    is_backed: bool


def rank(site: Site, options: list[Option]) -> list[Ranked]:
    seen: dict[object, Ranked] = {}
    for option in options:
        seen.setdefault((option.offer.text, option.offer.patches), Ranked(option, "", True))
    return list(seen.values())
