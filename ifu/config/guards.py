"""The names that tell ROCm code from CUDA code."""

from typing import Annotated

from ifu.config.fields import ADDITIVE, Name, doc
from ifu.model.value import Value


class GuardNames(Value, frozen=True):
    hip: Annotated[tuple[Name, ...], ADDITIVE, doc("True on ROCm, false on CUDA.")] = ()
    cuda: Annotated[tuple[Name, ...], ADDITIVE, doc("True on CUDA, false on ROCm.")] = ()


class GuardSettings(Value, frozen=True):
    c: GuardNames = GuardNames()
    python: GuardNames = GuardNames()
    cmake: GuardNames = GuardNames()
    skips: Annotated[
        tuple[Name, ...], ADDITIVE, doc("Python decorators that keep a test from running on ROCm.")
    ] = ()

    def of(self, language: str | None) -> GuardNames:
        known = {"c": self.c, "python": self.python, "cmake": self.cmake}
        return known.get(language or "", GuardNames())
