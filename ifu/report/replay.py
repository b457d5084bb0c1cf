"""What `ifu replay` and `ifu learn` print."""

import json
from collections.abc import Sequence

from msgspec.structs import asdict

from ifu.merge.replay.learn import Suggestion
from ifu.merge.replay.replay import Replay
from ifu.merge.replay.score import COLUMNS, ReplayedConflict, counted, model_counts, tables
from ifu.model.assist import AssistResult
from ifu.model.value import encode
from ifu.report.data import plain
from ifu.report.escape import for_markdown, one_line, visible
from ifu.report.patches import patch
from ifu.report.summary import model_total
from ifu.text.phrases import and_more, place, short, some_of

_MOST_ROWS = 25


def headline(result: Replay) -> str:
    merges, outcomes = result.merges, result.outcomes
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


def _model_headline(outcomes: Sequence[ReplayedConflict], used: AssistResult) -> str:
    counts, left = model_counts(outcomes), counted(outcomes)["left"]
    return (
        f"Of the {left} that were left, the model was asked about {counts['asked']}: "
        f"{counts['matched']} matched the maintainers, {counts['differed']} differed and "
        f"{counts['unanswered']} got no answer that passed. On the same conflicts, the rules' best "
        f"candidate matched {counts['best_matched']}. {model_total(used).text}."
    )


def replay_data(result: Replay, used: AssistResult | None) -> dict[str, object]:
    outcomes = result.outcomes
    return {
        "merges": result.merges,
        "total": counted(outcomes),
        **{f"by_{title}": table for title, table in tables(outcomes).items()},
        **({"assist": plain(used) | model_counts(outcomes)} if used else {}),
        "conflicts": list(map(asdict, outcomes)),
        "notes": result.notes,
    }


def replay_text(result: Replay, used: AssistResult | None, markdown: bool) -> str:
    outcomes, escape = result.outcomes, for_markdown if markdown else one_line
    differed = (each for each in outcomes if each.verdict == "differed")
    blocks = list(dict.fromkeys(_difference(each, markdown) for each in differed))
    for title, table in tables(outcomes).items() if outcomes else ():
        rows = [[title, *COLUMNS]]
        rows += [[escape(name), *(str(c[k]) for k in COLUMNS)] for name, c in table.items()]
        if len(table) > _MOST_ROWS:
            rows[_MOST_ROWS + 1 :] = [[and_more(len(table) - _MOST_ROWS), "", "", "", ""]]
        blocks.append(_markdown(rows) if markdown else _aligned(rows))
    notes = [*result.notes, headline(result), *([_model_headline(outcomes, used)] if used else [])]
    return "\n\n".join([*blocks, *map(escape, notes)])


def _difference(outcome: ReplayedConflict, markdown: bool) -> str:
    """A patch from what the rules applied to what people committed."""
    title = (
        f"{short(outcome.merge)} {place(outcome.path, outcome.line)}: {outcome.strategy} differed"
    )
    lines = ["@@ people kept another version of this path"]
    if outcome.line:
        title += " (- applied, + committed)"
        lines = patch(encode(outcome.applied), encode(outcome.committed))
    head = f"{for_markdown(title)}\n" if markdown else one_line(title)
    return head + "".join(f"\n    {visible(line)}" for line in lines)


def _aligned(rows: list[list[str]]) -> str:
    """Names come last, so that a long path pushes no number out of its column."""
    return "\n".join(
        "  ".join([*(n.rjust(len(title)) for n, title in zip(counts, COLUMNS, strict=True)), name])
        for name, *counts in rows
    )


def _markdown(rows: list[list[str]]) -> str:
    rows = [rows[0], ["---", *["---:"] * len(COLUMNS)], *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_yaml(suggestions: Sequence[Suggestion]) -> str:
    lines = ["rules:"]
    for each in suggestions:
        merges = some_of(list(map(short, each.merges)), 4)
        lines += [
            f"  # {each.strategy} matches {each.matched} of the {each.conflicts} conflicts that"
            f" today's rules leave here,",
            f"  # in {len(each.merges)} merges: {merges}",
            f"  - paths: [{json.dumps(each.pattern, ensure_ascii=False)}]",
            f"    use: [{', '.join(each.use)}]",
            *([f"    propose: [{', '.join(each.propose)}]"] if each.propose else []),
        ]
    return "\n".join(lines)
