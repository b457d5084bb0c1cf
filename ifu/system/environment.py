"""The forge's token and the model's keys, and how they are kept out of commands and messages."""

import os
import re
from collections.abc import Iterable

from ifu.worker.credentials import TOKEN_VARIABLES

# Shorter values are placeholders, and would match innocent text.
_SHORTEST_SECRET = 8
_URL_CREDENTIALS = re.compile(r"(https?://)[^/\s]+@")
_model_variables: list[str] = []


def name_model_keys(variables: Iterable[str]) -> None:
    """From now on, these variables are guarded as the forge's token is."""
    _model_variables[:] = variables


def _guarded(for_agent: bool) -> tuple[str, ...]:
    """An agent is the one command that may have the model's keys."""
    return TOKEN_VARIABLES if for_agent else (*TOKEN_VARIABLES, *_model_variables)


def has_token(for_agent: bool = False) -> bool:
    return any(os.environ.get(name, "").strip() for name in _guarded(for_agent))


def secrets(for_agent: bool = False) -> list[str]:
    values = (os.environ.get(name, "").strip() for name in _guarded(for_agent))
    return [value for value in values if len(value) >= _SHORTEST_SECRET]


def command_environment(for_agent: bool = False) -> dict[str, str]:
    """The environment for a configured command: no token under any name, no injected git config."""
    hidden, names = secrets(for_agent), _guarded(for_agent)
    return {
        name: value
        for name, value in os.environ.items()
        if name not in names
        and not name.startswith("GIT_")
        and not any(secret in value for secret in hidden)
    }


def redact(text: str) -> str:
    for secret in secrets() if len(text) >= _SHORTEST_SECRET else ():
        text = text.replace(secret, "***")
    return _URL_CREDENTIALS.sub(r"\1***@", text) if "@" in text else text
