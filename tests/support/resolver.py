"""Settle one file in process, as in a fork that has no history."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from msgspec.structs import replace

from ifu.config.load import load_preset
from ifu.config.rules import Rule, rule_for
from ifu.model.conflicts import DecidedHunk, TextConflict
from ifu.model.sides import Sides
from ifu.model.value import decode, encode
from ifu.resolve.applying import accepted
from ifu.resolve.assemble import Ids, assemble
from ifu.resolve.context import RuleContext
from ifu.resolve.history import Habits
from ifu.resolve.registry import STRATEGIES
from ifu.resolve.settle_file import settle_file
from ifu.text.diff3 import merge3
from tests.support.profiles import profile_of

preset = cache(lambda: load_preset("rocm"))


class NoHistory:
    def versions(self, path, side):
        return []

    def resolutions(self, path):
        return []

    attempted = resolutions

    def habits(self, path):
        return Habits(Counter(), Counter())

    def destinations(self, path, probes):
        return {}


class NoCommands:
    def reformatted(self, path):
        return None


@dataclass
class Settled:
    file: TextConflict
    parts: tuple

    @property
    def decisions(self):
        return [part.decision for part in self.parts if isinstance(part, DecidedHunk)]

    @property
    def decision(self):
        (only,) = self.decisions
        return only

    @property
    def states(self):
        return [(decision.state, decision.strategy) for decision in self.decisions]

    @property
    def candidates(self):
        return [decode(candidate.text) for candidate in self.decision.candidates]

    @property
    def declined(self):
        return {each.strategy: each.reason for each in self.decision.declined}

    @property
    def text(self):
        return decode(assemble(self.file, self.parts, Ids())[0])

    @property
    def accepted(self):
        parts = [
            part if isinstance(part, bytes) else replace(part, decision=accepted(part.decision))
            for part in self.parts
        ]
        return Settled(self.file, tuple(parts))


def settle(path, base, fork, upstream, **rule):
    """With the default preset, or with one rule that has these keys."""
    sides = Sides(base, fork, upstream).map(encode)
    segments = merge3(sides)
    config = preset()
    chosen = Rule(paths=("*",), **rule) if rule else rule_for(config.rules, path)
    profile = profile_of({path: base}, {path: fork}, config)
    context = RuleContext(chosen, STRATEGIES, profile, NoHistory(), NoCommands())
    file = TextConflict(path, "text", sides, segments)
    has_hunks = any(not isinstance(part, bytes) for part in segments)
    return Settled(file, settle_file(file, context) if has_hunks else segments)
