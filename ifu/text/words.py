"""The words of any text, whatever its language."""

import re

_LAYOUT = b" \t\r\f\\,'\"()"
WORD_BYTES = frozenset(byte for byte in range(128) if chr(byte).isalnum() or byte == ord("_"))
_ONLY_WORDS = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256))


def word_list(data: bytes) -> list[bytes]:
    return data.translate(_ONLY_WORDS).split()


def words_of(data: bytes) -> set[bytes]:
    return set(word_list(data))


def longest_word(data: bytes) -> bytes:
    """The one to look a text up by."""
    return max(word_list(data), key=len, default=b"")


def names_in(data: bytes) -> set[bytes]:
    """A text's words, without the numbers."""
    return {word.lstrip(b"0123456789") for word in words_of(data)} - {b""}


def squeeze(data: bytes) -> bytes:
    """What no formatter changes."""
    return data.translate(None, _LAYOUT + b"\n")


def squeezed_lines(data: bytes) -> list[bytes]:
    return data.translate(None, _LAYOUT).split(b"\n")


def are_related(one: bytes, other: bytes) -> bool:
    """Whether two names share a part, as `load_tiles` and `loadAll` do."""
    return one == other or not _parts(one).isdisjoint(_parts(other))


def _parts(name: bytes) -> set[bytes]:
    return {part.lower() for part in re.findall(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
