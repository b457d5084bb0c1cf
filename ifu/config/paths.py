"""Path patterns, as in .gitignore."""

from collections.abc import Callable
from functools import cache

from pathspec import PathSpec


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return matcher(patterns)(path)


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Raises ValueError for a malformed pattern."""
    return PathSpec.from_lines("gitignore", patterns, backend="simple").match_file
