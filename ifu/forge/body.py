"""ifu's part of a text that people edit too.

The closing marker holds a short hash of each line that ifu wrote. So a line that a person adds
or changes inside that part is recognised, and moves below it instead of being overwritten.
"""

import re
from base64 import b64encode
from collections.abc import Callable
from hashlib import blake2b

from ifu.model.value import encode

_BEGIN = "<!-- ifu:begin (write above or below this part, which ifu rewrites) -->"
_BEGIN_LINE = re.compile(r"<!-- ifu:begin\b.*?-->\n?")
_END_LINE = re.compile(r"<!-- ifu:end ([\w+/]*) -->\n?")
_TICK = re.compile(r"(?<=[-*] \[)[xX](?=\])")
_HASH_LENGTH = 4
_SMALLEST_PART = 1000


def _hash(line: str) -> str:
    digest = blake2b(encode(_TICK.sub(" ", line.strip())), digest_size=3).digest()
    return b64encode(digest).decode()


def _wrapped(text: str, ticked: dict[str, str]) -> str:
    lines = text.strip("\n").split("\n")
    hashes = "".join(dict.fromkeys(_hash(line) for line in lines if line.strip()))
    shown = "\n".join(ticked.get(line, line) for line in lines)
    return f"{_BEGIN}\n\n{shown}\n\n<!-- ifu:end {hashes} -->"


def _split(body: str) -> tuple[str, str, dict[str, str]]:
    """People's text above and below ifu's part, and the boxes that they ticked in it."""
    end = _END_LINE.search(body)
    if end is None:
        return "", _BEGIN_LINE.sub("", body), {}
    *above, part = _BEGIN_LINE.split(body[: end.start()], maxsplit=1)
    known = set(re.findall(f".{{{_HASH_LENGTH}}}", end[1]))
    lines = part.split("\n")
    added = "\n".join(line if _hash(line) not in known else "" for line in lines)
    below = _joined(re.sub(r"\n{3,}", "\n\n", added), body[end.end() :])
    return "".join(above), below, {_TICK.sub(" ", line): line for line in lines}


def _joined(*parts: str) -> str:
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())


def is_ifus(body: str) -> bool:
    return bool(_BEGIN_LINE.search(body) or _END_LINE.search(body))


def rewritten(body: str, render: Callable[[int], str], limit: int) -> str:
    """`body` with a new part from `render(room)`. The same `body` if there is nothing to change,
    or if people's text leaves no room."""
    plain = body.replace("\r\n", "\n")
    above, below, ticked = _split(plain)
    room = free = limit - _length(above) - _length(below)
    while room >= _SMALLEST_PART:
        result = _joined(above, _wrapped(render(room), ticked), below)
        if (excess := _length(result) - limit) <= 0:
            return body if result == plain.strip("\n") else result
        room = int(0.98 * room * free / (free + excess))
    return body


def _length(text: str) -> int:
    """In UTF-16 units, the strictest way that a forge may count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def field(body: str, name: str) -> str:
    """The value on a `name: value` line, as other workflows read it."""
    found = re.search(rf"(?m)^[ \t]*{name}:[ \t]*(\S+)", body)
    return found[1] if found else ""


def with_fields(body: str, fields: dict[str, str]) -> str:
    missing = ""
    for name, value in fields.items():
        found = re.search(rf"(?m)^[ \t]*{name}:[ \t]*([^\r\n]*)", body)
        if found:
            body = body[: found.start(1)] + value + body[found.end(1) :]
        else:
            missing += f"{name}: {value}\n"
    return _joined(body, missing) if missing else body
