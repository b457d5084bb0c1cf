"""Rules: which strategies may settle a conflict, and which fixes are applied, by path."""

from collections.abc import Sequence
from typing import Annotated, Literal

from ifu.config.fields import Name, Origin, Pattern, Positive, doc
from ifu.config.paths import matches
from ifu.model.conflicts import State
from ifu.model.fixes import FixKind
from ifu.model.value import Value

# Each name is a `Strategy` in resolve/strategies/. Narrow ones come first.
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


Seconds = Annotated[Positive, doc("How many seconds the command may take.")]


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


class FixRule(Value, frozen=True):
    paths: Annotated[tuple[Pattern, ...], doc("Patterns as in .gitignore.")]
    use: Annotated[tuple[FixKind, ...], doc("Kinds of fix that are applied once verified.")] = ()
    propose: Annotated[
        tuple[FixKind, ...], doc("Kinds that wait for a person to accept them.")
    ] = ()
    leave: Annotated[tuple[FixKind, ...], doc("Kinds that not even `ifu fix --all` writes.")] = ()
    origin: Origin = ""

    def __post_init__(self) -> None:
        if not self.paths:
            raise ValueError("`paths` is empty, so the rule matches nothing")
        if not self.states:
            raise ValueError("a rule for fixes needs `use`, `propose` or `leave`")
        if len(self.states) < len(self.use + self.propose + self.leave):
            raise ValueError("a kind of fix may appear only once in a rule")
        if "guard" in self.use:
            raise ValueError("a `guard` turns a feature off on ROCm, so it can only be proposed")

    @property
    def states(self) -> dict[FixKind, State]:
        kinds: dict[State, tuple[FixKind, ...]]
        kinds = {"applied": self.use, "proposed": self.propose, "open": self.leave}
        return {kind: state for state in kinds for kind in kinds[state]}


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


def fix_rule_for(
    fix_rules: Sequence[FixRule], rules: Sequence[Rule], path: str, kind: FixKind
) -> tuple[State, str]:
    """The most that may become of such a fix, and where that was written."""
    found = next((r for r in fix_rules if kind in r.states and matches(r.paths, path)), None)
    state, origin = (found.states[kind], found.origin) if found else ("proposed", "")
    rule = rule_for(rules, path)
    # Whoever keeps a file's conflicts for people does not want it edited unasked.
    if state == "applied" and rule is not NO_RULE and rule.use == ("manual",):
        return "proposed", rule.origin
    return state, origin
