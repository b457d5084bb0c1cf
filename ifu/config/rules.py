"""Rules: which strategies may settle a conflict, by path."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from ifu.config.fields import Name, Origin, Pattern, doc
from ifu.config.paths import matches
from ifu.model.value import Value

# The registry: each name is a `Strategy` in resolve/strategies/. Narrow ones come first.
StrategyName = Literal[
    "header",
    "same-change",
    "keep-guards",
    "translate",
    "already-upstream",
    "layout",
    "reformat",
    "union",
    "adjacent",
    "tokens",
    "adopt-upstream",
    "follow-move",
    "newest-pin",
    "remembered",
    "regenerate",
    "command",
    "take-fork",
    "take-upstream",
    "keep-both",
    "keep-deleted",
    "manual",
]


Seconds = Annotated[int, Meta(gt=0), doc("How many seconds the command may take.")]


class Rule(Value, frozen=True):
    paths: Annotated[tuple[Pattern, ...], doc("Patterns as in .gitignore.")]
    use: Annotated[
        tuple[StrategyName, ...], doc("Tried in order; the first verified result is applied.")
    ] = ()
    propose: Annotated[
        tuple[StrategyName, ...], doc("Their results wait for a person to accept one.")
    ] = ()
    drop_guards: Annotated[
        bool, doc("Let `take-upstream` and `keep-deleted` delete guarded ROCm code.")
    ] = False
    run: Annotated[str, doc("The shell command behind `regenerate` or `command`.")] = ""
    timeout: Seconds = 600
    origin: Origin = ""

    def __post_init__(self) -> None:
        if not self.paths:
            raise ValueError("`paths` is empty, so the rule matches nothing")
        if not self.use and not self.propose:
            raise ValueError("a rule needs `use` or `propose`; `use: manual` leaves all to people")
        if {"regenerate", "command"} & {*self.use, *self.propose} and not self.run:
            raise ValueError("`regenerate` and `command` need a `run` key with the command")


class Formatter(Value, frozen=True):
    paths: Annotated[tuple[Pattern, ...], doc("The files that it formats.")]
    run: Annotated[Name, doc("A shell command that rewrites the files given as its arguments.")]
    style_files: Annotated[
        tuple[Name, ...], doc("Files such as `.clang-format` that it needs from upstream's commit.")
    ] = ()
    timeout: Seconds = 600


NO_RULE = Rule(paths=("*",), use=("manual",), origin="no rule matches")


def rule_for(rules: Sequence[Rule], path: str) -> Rule:
    return next((rule for rule in rules if matches(rule.paths, path)), NO_RULE)
