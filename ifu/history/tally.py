"""Count a replay's outcomes, and lay the counts out as tables."""

import html
from collections import Counter
from collections.abc import Callable, Sequence

from ifu.history.score import Outcome
from ifu.report.escape import for_markdown, one_line

COLUMNS = ("matched", "differed", "left", "best_matched")
_MOST_ROWS = 25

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


def headline(outcomes: Sequence[Outcome], merges: int) -> str:
    counts = counted(outcomes)
    applied = counts["matched"] + counts["differed"]
    agreement = (
        f" {counts['matched'] / applied:.0%} of what was applied matched." if applied else ""
    )
    return (
        f"Merges replayed: {merges}. Conflicts: {len(outcomes)}, of which {counts['matched']}"
        f" matched the maintainers, {counts['differed']} differed and {counts['left']} were left."
        + agreement
    )


def render(outcomes: Sequence[Outcome], notes: Sequence[str], output_format: str) -> str:
    """`notes` come last, the headline among them."""
    escape = {"markdown": for_markdown, "html": _for_html}.get(output_format, one_line)
    blocks = []
    for title, table in tables(outcomes).items() if outcomes else ():
        rows = [[title, *COLUMNS]]
        rows += [[escape(name), *(str(c[k]) for k in COLUMNS)] for name, c in table.items()]
        if len(table) > _MOST_ROWS:
            rows[_MOST_ROWS + 1 :] = [[f"and {len(table) - _MOST_ROWS} more", "", "", "", ""]]
        blocks.append(_markdown(rows) if output_format == "markdown" else _aligned(rows))
    text = "\n\n".join([*blocks, *map(escape, notes)])
    if output_format == "html":
        return (
            f'<!doctype html>\n<meta charset="utf-8">\n<title>ifu replay</title>\n<pre>{text}</pre>'
        )
    return text


def _for_html(text: str) -> str:
    return html.escape(one_line(text))


def _aligned(rows: list[list[str]]) -> str:
    """Names come last, so that a long path pushes no number out of its column."""
    return "\n".join(
        "  ".join([*(n.rjust(len(title)) for n, title in zip(counts, COLUMNS, strict=True)), name])
        for name, *counts in rows
    )


def _markdown(rows: list[list[str]]) -> str:
    rows = [rows[0], ["---", *["---:"] * len(COLUMNS)], *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
