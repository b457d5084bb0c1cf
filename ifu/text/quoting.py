"""Code and names, cut to the size of a finding."""

from ifu.model.value import decode
from ifu.text.phrases import some_of

_MOST_EVIDENCE = 40
_MOST_NAMES = 6
_LONGEST_QUOTE = 160


def shown(data: bytes) -> str:
    text = " ".join(decode(data[: 8 * _LONGEST_QUOTE]).split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def listed(names: list[str]) -> str:
    return some_of([f"`{name}`" for name in names], _MOST_NAMES)


def shortened(evidence: list[str]) -> tuple[str, ...]:
    """A finding's id is made from these lines, so the last one's wording must stay."""
    rest = len(evidence) - _MOST_EVIDENCE
    return (*evidence[:_MOST_EVIDENCE], f"and {rest} more") if rest > 1 else tuple(evidence)
