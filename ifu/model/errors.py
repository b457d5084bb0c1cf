"""Errors that a person reads: a cause and a next step, never a traceback."""

from difflib import get_close_matches


class IfuError(Exception):
    """Git, the network, a runner, the forge or ifu itself failed."""

    exit_status = 3

    def __init__(self, cause: str, next_step: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.next_step = next_step

    @property
    def sentences(self) -> str:
        """The cause and the next step, to be quoted in another message."""
        parts = filter(None, (self.cause, self.next_step))
        return " ".join(text if text.endswith((".", "?")) else f"{text}." for text in parts)


class UsageError(IfuError):
    """The command line or the config is wrong."""

    exit_status = 2


def did_you_mean(word: str, choices: list[str], otherwise: str = "") -> str:
    """A hint: the nearest choice, or else `otherwise`, or else all the choices."""
    if close := get_close_matches(word, choices, n=1):
        return f"Did you mean `{close[0]}`?"
    return otherwise or (f"Choose from: {', '.join(choices)}." if choices else "")
