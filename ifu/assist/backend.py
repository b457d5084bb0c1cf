"""What every way of reaching a model offers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec import field

from ifu.model.errors import IfuError
from ifu.model.value import Value


class Reply(Value, frozen=True):
    """All of it is untrusted."""

    text: str = ""
    files: dict[str, bytes | None] = field(default_factory=dict)  # an agent's edits; None deletes
    flaw: str = ""  # why it cannot be an answer, whatever it says
    tokens: int = 0
    seconds: float = 0.0


class Refusal(NamedTuple):
    reply: Reply
    reason: str

    @property
    def feedback(self) -> str:
        return (
            f"ifu refused that answer: {self.reason}\n"
            "Nothing of it was kept. Give the whole answer again, mended, or decline."
        )


class Question(NamedTuple):
    tree: str
    brief: str
    refusals: Sequence[Refusal]  # oldest first
    seconds: float
    tokens: int  # what is left of the run's limit


class NoReply(IfuError):
    """This task got no reply, but the next may. Any other error ends the run."""


class Backend(Protocol):
    def ask(self, question: Question) -> Reply: ...

    def close(self) -> None: ...
