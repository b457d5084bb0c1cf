"""The examples in the manual are run as they are written."""

import re
from pathlib import Path
from typing import get_args

import pytest

from ifu.config.load import ConfigSource, load
from ifu.config.rules import StrategyName
from ifu.text.markers import sides_of

DOCS = Path(__file__).parents[2] / "docs"
STRATEGIES = (DOCS / "strategies.md").read_text()
EXAMPLE = r"In `(\S+)`, ifu (applies|proposes):\n\n```text\n(.*?)```\n\n```text\n(.*?)```"
EXAMPLES = [
    (section.split("\n")[0], *example)
    for section in STRATEGIES.split("\n## ")
    for example in re.findall(EXAMPLE, section, re.DOTALL)
]


@pytest.mark.parametrize(
    ("strategy", "path", "verb", "before", "after"), EXAMPLES, ids=[e[0] for e in EXAMPLES]
)
def test_example(fork, strategy, path, verb, before, after):
    fork.diverge(*({path: t} for t in sides_of(before.encode())))
    options = ["--accept-proposals"] * (verb == "proposes")
    (conflict,) = fork.merge("--no-headers", *options)["conflicts"]
    assert (conflict["state"], conflict["strategy"]) == ("applied", strategy)
    assert ("--accept-proposals" in conflict["reason"]) == (verb == "proposes")
    assert fork.show(path).decode() == after


def test_no_example_is_skipped():
    assert len(EXAMPLES) == STRATEGIES.count("<<<<<<< fork")


def test_every_strategy_is_in_the_manual():
    names = set(get_args(StrategyName))
    assert [name for name in names if f"`{name}`" not in STRATEGIES] == []


def test_the_configs_in_the_manual_load():
    blocks = re.findall(r"```yaml\n(.*?)```", (DOCS / "rules.md").read_text(), re.DOTALL)
    configs = [load("ifu.yaml", ConfigSource({"ifu.yaml": block.encode()}.get)) for block in blocks]
    assert configs[0].rules[0].use == ("header", "take-upstream")
