"""What ifu writes about its own commits: versioned trailers, so any clone can read them."""

import json
import re
from typing import Literal, get_args
from zlib import crc32

import msgspec

from ifu.model.assist import ModelAnswer
from ifu.model.errors import IfuError
from ifu.model.fixes import Fix
from ifu.model.value import Value
from ifu.system.json_files import json_or_none

VERSION = 2

# merge: upstream into the fork. catch-up: the moved target into the IFU branch.
# port: the fixes that the rules apply. fix: those that a person chose or declined.
# assist: a model's answer. review: a person accepts or undoes such answers.
RecordKind = Literal["merge", "catch-up", "port", "headers", "resolve", "fix", "assist", "review"]
ANSWER_KINDS = ("resolve", "assist", "review")
# Other kinds are of version 1. An ifu that reads only that would take a model's commit for a
# person's, so it must stop at one.
_VERSIONS = {"assist": VERSION, "review": VERSION}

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
    answer: ModelAnswer | None = None
    reviewed: tuple[tuple[str, str, str], ...] = ()  # an id, its answer's tree, and the verdict


def commit_message(subject: str, body: str, record: Record) -> str:
    trailers = [("Version", str(_VERSIONS.get(record.kind, 1))), ("Kind", record.kind)]
    trailers += [(name.title(), getattr(record, name)) for name in _TEXT_FIELDS]
    trailers += [("Words", _digest(f"{subject} {body}"))]
    trailers += [("Options", " ".join(record.options)), ("Left", " ".join(record.left))]
    trailers += [("Settled", f"{identity} {how}") for identity, how in record.settled]
    trailers += [("Fix", _fix_text(fix)) for fix in record.fixes]
    trailers += [("Model", _answer_text(record.answer))] if record.answer else []
    trailers += [("Reviewed", " ".join(review)) for review in record.reviewed]
    lines = "".join(f"Ifu-{key}: {value}\n" for key, value in trailers if value)
    return "\n\n".join(filter(None, (subject, body, lines)))


def _fix_text(fix: Fix) -> str:
    # Unlike msgspec, `json` can write a path that is not valid UTF-8.
    kept = msgspec.structs.asdict(msgspec.structs.replace(fix, patch=b"", findings=()))
    return json.dumps({key: value for key, value in kept.items() if value}, separators=(",", ":"))


def _answer_text(answer: ModelAnswer) -> str:
    """A forge acts on `fixes #1`, `@name`, links and `[skip ci]`, so those are escaped."""
    text = json.dumps(msgspec.structs.asdict(answer), separators=(",", ":"))
    signs = r"[#@]|\[(?=[A-Za-z])|/(?=/)|(?<=[Gg][Hh])-"
    return re.sub(signs, lambda sign: f"\\u{ord(sign[0]):04x}", text)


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
    known = _VERSIONS.get(values.get("Kind", ""), 1)
    if values["Version"].isdigit() and int(values["Version"]) > known:
        raise IfuError(
            f"A commit holds a record of version {values['Version']}; this ifu reads {known}.",
            "Upgrade ifu.",
        )
    kind = next((kind for kind in get_args(RecordKind) if kind == values.get("Kind")), None)
    if kind is None:
        return None
    settled = (value.partition(" ") for key, value in trailers if key == "Settled")
    reviewed = (value.split() for key, value in trailers if key == "Reviewed")
    answer = json_or_none(values.get("Model", ""), ModelAnswer) if kind == "assist" else None
    if kind == "assist" and not (answer and answer.items):
        # However its message was mangled, it waits for a review.
        answer = ModelAnswer(((values.get("Tree", "")[:8] or "model", ""),), "a model")
    return Record(
        kind,
        **{name: values.get(name.title(), "") for name in _TEXT_FIELDS},
        options=tuple(values.get("Options", "").split()),
        left=tuple(values.get("Left", "").split()),
        settled=tuple((identity, how) for identity, _, how in settled),
        fixes=tuple(
            fix for key, text in trailers if key == "Fix" and (fix := json_or_none(text, Fix))
        ),
        answer=answer,
        reviewed=tuple((each[0], each[1], each[2]) for each in reviewed if len(each) == 3),
    )
