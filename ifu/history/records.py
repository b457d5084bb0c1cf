"""What ifu writes about its own commits: versioned trailers, so any clone can read them."""

import json
import re
from typing import Literal, get_args
from zlib import crc32

import msgspec

from ifu.model.errors import IfuError
from ifu.model.fixes import Fix
from ifu.model.value import Value

VERSION = 1

# merge: upstream into the fork. catch-up: the moved target into the IFU branch.
# port: the fixes that the rules apply. fix: those that a person chose or declined.
RecordKind = Literal["merge", "catch-up", "port", "headers", "resolve", "fix"]

_TRAILER = re.compile(r"^Ifu-([A-Za-z-]+): (.*?)\r?$", re.MULTILINE)
_TEXT_FIELDS = ("tree", "fork", "upstream", "base", "target", "source")


class Record(Value, frozen=True):
    kind: RecordKind
    tree: str  # as ifu wrote it; another tree means that someone amended the commit
    fork: str = ""
    upstream: str = ""
    base: str = ""
    target: str = ""
    source: str = ""
    options: tuple[str, ...] = ()  # update, chosen-base, accept-proposals, no-headers, no-port
    left: tuple[str, ...] = ()  # the ids of the conflicts that it left for people
    settled: tuple[tuple[str, str], ...] = ()  # a conflict's id, and how
    fixes: tuple[Fix, ...] = ()  # without their patches, which the commit itself holds


def commit_message(subject: str, body: str, record: Record) -> str:
    trailers = [("Version", str(VERSION)), ("Kind", record.kind)]
    trailers += [(name.title(), getattr(record, name)) for name in _TEXT_FIELDS]
    trailers += [("Words", _digest(f"{subject} {body}"))]
    trailers += [("Options", " ".join(record.options)), ("Left", " ".join(record.left))]
    trailers += [("Settled", f"{identity} {how}") for identity, how in record.settled]
    trailers += [("Fix", _fix_text(fix)) for fix in record.fixes]
    lines = "".join(f"Ifu-{key}: {value}\n" for key, value in trailers if value)
    return "\n\n".join(filter(None, (subject, body, lines)))


def _fix_text(fix: Fix) -> str:
    # Unlike msgspec, `json` can write a path that is not valid UTF-8.
    kept = msgspec.structs.asdict(msgspec.structs.replace(fix, patch=b"", findings=()))
    return json.dumps({key: value for key, value in kept.items() if value}, separators=(",", ":"))


def _read_fix(text: str) -> Fix | None:
    try:
        return msgspec.convert(json.loads(text), Fix)
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None


def is_reworded(message: str) -> bool:
    written = dict(_TRAILER.findall(message)).get("Words")
    return written not in (None, _digest(_TRAILER.sub("", message)))


def _digest(text: str) -> str:
    # Git may tidy the spacing, and encodes anew what is not valid UTF-8.
    words = re.sub(r"[^\x00-\x7f]+", "?", text).split()
    return f"{crc32(' '.join(words).encode()):08x}"


def read_records(message: str) -> list[Record]:
    """Oldest first. A squashed commit's message can hold several."""
    groups: list[list[tuple[str, str]]] = []
    # `git merge --squash` indents the messages that it quotes.
    for key, value in _TRAILER.findall(re.sub(r"(?m)^ +(?=Ifu-)", "", message)):
        if key == "Version":
            groups.append([])
        if groups:
            groups[-1].append((key, value))
    return [record for group in groups if (record := _record(group))]


def _record(trailers: list[tuple[str, str]]) -> Record | None:
    values = dict(trailers)
    if values["Version"].isdigit() and int(values["Version"]) > VERSION:
        raise IfuError(
            f"A commit holds a record of version {values['Version']}; this ifu reads {VERSION}.",
            "Upgrade ifu.",
        )
    kind = next((kind for kind in get_args(RecordKind) if kind == values.get("Kind")), None)
    if kind is None:
        return None
    settled = (value.partition(" ") for key, value in trailers if key == "Settled")
    return Record(
        kind,
        **{name: values.get(name.title(), "") for name in _TEXT_FIELDS},
        options=tuple(values.get("Options", "").split()),
        left=tuple(values.get("Left", "").split()),
        settled=tuple((identity, how) for identity, _, how in settled),
        fixes=tuple(fix for key, text in trailers if key == "Fix" and (fix := _read_fix(text))),
    )
