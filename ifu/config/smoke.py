"""Settings of the smoke test."""

from ifu.config.fields import Name
from ifu.value import Value


class Step(Value, frozen=True):
    name: Name
    run: Name
    timeout: int = 3600


class SmokeSettings(Value, frozen=True):
    steps: tuple[Step, ...] = ()
