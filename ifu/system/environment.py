"""Forge tokens, and how they are kept out of commands and messages."""

import os
import re

from ifu.worker.credentials import TOKEN_VARIABLES

# Shorter values are placeholders, and would match innocent text.
_SHORTEST_SECRET = 8
_URL_CREDENTIALS = re.compile(r"(https?://)[^/\s]+@")


def has_token() -> bool:
    return any(os.environ.get(name, "").strip() for name in TOKEN_VARIABLES)


def secrets() -> list[str]:
    values = (os.environ.get(name, "").strip() for name in TOKEN_VARIABLES)
    return [value for value in values if len(value) >= _SHORTEST_SECRET]


def command_environment() -> dict[str, str]:
    """The environment for a configured command: no token under any name, no injected git config."""
    hidden = secrets()
    return {
        name: value
        for name, value in os.environ.items()
        if name not in TOKEN_VARIABLES
        and not name.startswith("GIT_")
        and not any(secret in value for secret in hidden)
    }


def redact(text: str) -> str:
    for secret in secrets() if len(text) >= _SHORTEST_SECRET else ():
        text = text.replace(secret, "***")
    return _URL_CREDENTIALS.sub(r"\1***@", text) if "@" in text else text
