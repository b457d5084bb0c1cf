"""The base of ifu's plain data."""

import msgspec


class Value(msgspec.Struct, frozen=True):
    """Immutable and comparable. Far cheaper to define at import time than a dataclass."""


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, whatever their encoding."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
