"""Hold a strategy to a model: whatever the default preset applies must be the model's merge.

`IFU_SEEDS=20000 pytest tests/resolver/properties` tries more cases than the quick default.
"""

import os
import random
from collections.abc import Callable, Collection
from typing import NamedTuple

from tests.support.resolver import settle


class Case(NamedTuple):
    path: str
    base: str
    fork: str
    upstream: str
    right: Collection[str]  # every text that the model accepts; empty if a person must decide


def seeds(quick: int) -> range:
    return range(int(os.environ.get("IFU_SEEDS", quick)))


def check_against_model(
    strategy: str,
    generate: Callable[[random.Random], Case],
    *,
    least_share: float,
    quick: int = 300,
    meaning: Callable[[str], object] = str,
    **rule,
):
    """`strategy` must settle `least_share` of the conflicts, or the test would prove nothing.

    Texts are compared by their `meaning`.
    """
    conflicts = settled = 0
    for seed in seeds(quick):
        case = generate(random.Random(seed))
        result = settle(case.path, case.base, case.fork, case.upstream, **rule)
        conflicts += bool(result.states)
        if result.states and all(state == "applied" for state, _ in result.states):
            settled += ("applied", strategy) in result.states
            is_right = meaning(result.text) in map(meaning, case.right)
            assert is_right, _described(seed, case, result)
    assert settled >= max(1, least_share * conflicts), f"{strategy}: {settled} of {conflicts}"


def _described(seed, case, result):
    texts = {"base": case.base, "fork": case.fork, "upstream": case.upstream}
    texts |= {"applied": result.text, "right": min(case.right, default="(a person decides)\n")}
    shown = "".join(f"--- {name}\n{text}" for name, text in texts.items())
    return f"seed {seed}, {case.path}, {result.states}\n{shown}"
