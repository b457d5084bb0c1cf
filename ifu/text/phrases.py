"""Numbers, places and lists, as every message words them."""

from collections.abc import Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def and_more(number: int, noun: str = "") -> str:
    return f"and {count(number, f'more {noun}')}" if noun else f"and {number:,} more"


def at_most(lines: Sequence[str], most: int, lead: str = "", noun: str = "") -> list[str]:
    """The first lines, then one that starts with `lead` and counts the rest."""
    rest = len(lines) - most
    return [*lines[:most], lead + and_more(rest, noun)] if rest > 0 else list(lines)


def some_of(names: Sequence[str], most: int) -> str:
    """Such as `a, b and 3 more`."""
    shown, rest = ", ".join(names[:most]), len(names) - most
    return f"{shown} {and_more(rest)}" if rest > 0 else shown


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


def short(sha: str) -> str:
    """Long enough to paste into a command, in a repository of millions of objects."""
    return sha[:10]


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min"
