"""A model's answers, and what asking for them used."""

from typing import Literal

from ifu.model.value import Value

TaskKind = Literal["conflicts", "finding", "twin", "smoke"]
TaskState = Literal["answered", "declined", "refused", "failed", "not asked"]


class ModelAnswer(Value, frozen=True):
    """What the commit of a model's answer records."""

    items: tuple[tuple[str, str], ...]  # the id and the path of each thing that it answers
    by: str
    kind: TaskKind = "conflicts"
    confidence: int | None = None  # in percent, as the model gave it
    reason: str = ""
    drops: str = ""  # what the model said that it leaves out
    lost: tuple[str, ...] = ()  # each side's own lines that ifu no longer finds word for word
    tokens: int = 0
    seconds: int = 0


class Unreviewed(Value, frozen=True):
    """Something that a model answered, and that no person has accepted yet."""

    id: str
    path: str
    commit: str
    answer: ModelAnswer


class TaskOutcome(Value, frozen=True):
    kind: TaskKind
    ids: tuple[str, ...]
    path: str
    state: TaskState
    reason: str = ""


class AssistResult(Value, frozen=True):
    """One run of a model. `tokens` is 0 for an agent, which does not count them for ifu."""

    by: str
    tasks: tuple[TaskOutcome, ...] = ()
    requests: int = 0
    tokens: int = 0
    seconds: float = 0.0
    fault: str = ""  # why the model could not be asked any further
