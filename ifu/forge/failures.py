"""One smoke failure over time. Its comment or issue is the only place where it is stored."""

import re
from base64 import b64decode, b64encode
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from ifu.model.smoke import Diagnosis, StepResult
from ifu.model.value import Value, encode
from ifu.report.escape import code_block, code_span, for_markdown, for_terminal, one_line
from ifu.report.words import clip
from ifu.text.phrases import count, place, short

_STATE = re.compile(r"^<!-- ifu:failure-state ([\w+/=]+) -->\r?$", re.MULTILINE)
_MOST_LINES = 10


class Sighting(Value, frozen=True):
    day: str
    commit: str


class TrackedFailure(Value, frozen=True):
    """Later releases must read this: add fields with defaults, and rename none."""

    key: str
    first: Sighting
    last: Sighting
    count: int = 0
    # Where it still fails, as "target: step", with the id of the last result counted there.
    places: dict[str, str] = msgspec.field(default_factory=dict)
    gone: Sighting | None = None
    error: str = ""
    verdict: str = ""
    details: tuple[tuple[str, str], ...] = ()


def _digest(*parts: str) -> str:
    return blake2b(encode("\0".join(parts)), digest_size=8).hexdigest()


def failure_key(step: StepResult) -> str | None:
    """What a failure is tracked by. A hash, since an untrusted job gave the signature."""
    if step.diagnosis:
        return _digest(step.diagnosis.signature)
    return _digest(step.name) if step.status == "failed" else None


def marker(key: str) -> str:
    return f"<!-- ifu:failure {key} -->"


def read_failure(body: str) -> TrackedFailure | None:
    found = _STATE.search(body)
    try:
        failure = found and msgspec.json.decode(b64decode(found[1]), type=TrackedFailure)
    except (ValueError, msgspec.DecodeError):
        return None
    return failure if failure and re.fullmatch(r"\w+", failure.key) else None


def after(failure: TrackedFailure, step: StepResult, target: str, now: Sighting) -> TrackedFailure:
    """The failure, once this result is known. Telling it the same result twice changes nothing."""
    where = one_line(f"{target}: {step.label}")
    diagnosis = step.diagnosis or Diagnosis(step.reason, "")
    if failure_key(step) == failure.key:
        result = _digest(now.commit, step.finished)
        if failure.places.get(where) == result:
            return failure
        return replace(
            failure,
            last=now,
            count=failure.count + 1,
            places=failure.places | {where: result},
            gone=None,
            error=_kept(diagnosis.message, 2000),
            verdict=diagnosis.classification or "",
            details=_details(diagnosis),
        )
    # A step that never reached the code says nothing about a failure in it.
    proves_nothing = step.status == "not run" or diagnosis.classification == "infrastructure"
    if proves_nothing or where not in failure.places:
        return failure
    places = {other: result for other, result in failure.places.items() if other != where}
    return replace(failure, places=places, gone=None if places else now)


def _kept(text: str, most: int = 400) -> str:
    return clip(for_terminal(text), most)


def _details(diagnosis: Diagnosis) -> tuple[tuple[str, str], ...]:
    details = [
        ("At", place(diagnosis.path, diagnosis.line)),
        ("Evidence", diagnosis.evidence),
        ("First bad upstream commit", diagnosis.first_bad_commit),
        *(("Through", link) for link in diagnosis.chain[:_MOST_LINES]),
        *(("Related", related) for related in diagnosis.related[:_MOST_LINES]),
    ]
    return tuple((name, _kept(text)) for name, text in details if text)


def title(failure: TrackedFailure) -> str:
    """A title has no escapes, so it quotes nothing from a log."""
    steps = sorted({where.partition(": ")[2] for where in failure.places})
    return f"IFU smoke failure {failure.key[:6]} in {', '.join(steps)}"


def render(failure: TrackedFailure) -> str:
    def moment(when: Sighting) -> str:
        return f"{for_markdown(when.day)} on {code_span(short(when.commit))}"

    verdict = f" ({for_markdown(failure.verdict)})" if failure.verdict else ""
    seen = (
        f"Seen {count(failure.count, 'time')}. First seen {moment(failure.first)}, "
        f"last seen {moment(failure.last)}."
    )
    lines = [f"- {for_markdown(name)}: {code_span(text)}" for name, text in failure.details]
    if failure.gone:
        heading, seen = "Gone: smoke failure", f"{seen} Gone since {moment(failure.gone)}."
    else:
        heading = "Smoke failure"
        lines.insert(0, f"- Fails in: {', '.join(map(code_span, sorted(failure.places)))}")
    state = b64encode(msgspec.json.encode(failure)).decode()
    markers = f"{marker(failure.key)}\n<!-- ifu:failure-state {state} -->"
    blocks = (f"### {heading}{verdict}", seen, code_block(failure.error), "\n".join(lines), markers)
    return "\n\n".join(filter(None, blocks))
