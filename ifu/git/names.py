"""What a short name can mean. Git picks the tag and only warns, and so merges the wrong commit."""

from collections.abc import Mapping

from ifu.model.errors import UsageError
from ifu.text.phrases import short

_KINDS = {"heads": "a branch", "tags": "a tag", "remotes": "a remote's branch"}


def short_branch(name: str) -> str:
    return name.removeprefix("refs/heads/")


def meanings_of(name: str) -> dict[str, str]:
    """Each full name that a short one can stand for, and what that is."""
    return {f"refs/{folder}/{name}": kind for folder, kind in _KINDS.items()}


def check_one_meaning(name: str, refs: Mapping[str, str], where: str) -> None:
    """`refs` gives objects by their full names."""
    found = {ref: kind for ref, kind in meanings_of(name).items() if ref in refs}
    if len(found) > 1:
        meanings = " and ".join(f"{kind} ({short(refs[ref])})" for ref, kind in found.items())
        raise UsageError(
            f"`{name}` is both {meanings} {where}.",
            f"Say which: write {' or '.join(f'`{ref}`' for ref in found)}.",
        )
