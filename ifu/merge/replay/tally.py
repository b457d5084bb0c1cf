"""Count a replay's outcomes."""

from collections import Counter
from collections.abc import Callable, Sequence

from ifu.merge.replay.score import Outcome

COLUMNS = ("matched", "differed", "left", "best_matched")

Table = dict[str, Counter[str]]

_GROUPINGS: dict[str, Callable[[Outcome], str]] = {
    "merge": lambda outcome: outcome.merge[:9],
    "rule": lambda outcome: outcome.rule,
    "strategy": lambda outcome: outcome.strategy,
    "path": lambda outcome: outcome.path,
}


def counted(outcomes: Sequence[Outcome]) -> Counter[str]:
    counts: Counter[str] = Counter(dict.fromkeys(COLUMNS, 0))
    counts.update(outcome.verdict for outcome in outcomes)
    counts[COLUMNS[-1]] = sum(o.best_matches for o in outcomes if o.verdict == "left")
    return counts


def tables(outcomes: Sequence[Outcome]) -> dict[str, Table]:
    """Merges stay in order. Other rows come worst first."""
    found = {}
    for title, key in _GROUPINGS.items():
        groups: dict[str, list[Outcome]] = {}
        for outcome in outcomes:
            groups.setdefault(key(outcome), []).append(outcome)
        rows = [(name, counted(group)) for name, group in groups.items()]
        if title != "merge":
            rows.sort(key=lambda row: (-row[1]["differed"], -row[1]["left"], row[0]))
        found[title] = dict(rows)
    return found
