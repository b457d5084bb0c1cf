"""One conflict on one screen: its context, both sides' patches and the candidates."""

from collections.abc import Sequence
from itertools import accumulate, dropwhile, zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ifu.model.conflicts import Candidate, Conflict
from ifu.model.report import Context
from ifu.model.sides import FORK, UPSTREAM, SideName
from ifu.report import summary
from ifu.report.escape import one_line
from ifu.report.highlight import Pieces, marked_patch, origins
from ifu.report.patches import lines_of, side_effects, side_patches
from ifu.report.words import clip, commit_line, whereabouts
from ifu.text.phrases import count, place

_SIDE_BY_SIDE = 160  # columns
_LONGEST_LINE = 2000
_COLOURS = {"-": "red", "+": "green", "@": "yellow", "fork": "magenta", "upstream": "blue"}
_STATES = {"open": "bold red", "proposed": "bold yellow", "applied": "bold green"}
_ORIGINS = {"": " ", "fork": "F", "upstream": "U", "new": "*"}


class _Pane(NamedTuple):
    head: list[Text]
    rows: list[Text]


class Card:
    """A rich renderable of at most `height` lines, with candidate `selected` (from 0) in full.

    What does not fit scrolls, in every pane at once. Rendering sets `most_scroll`.
    """

    def __init__(
        self,
        conflict: Conflict,
        context: Context,
        height: int | None = None,
        selected: int = 0,
        scroll: int = 0,
        remark: str = "",
    ) -> None:
        self.conflict, self.context, self.remark = conflict, context, remark
        self.height, self.selected, self.scroll = height, selected, scroll
        self.most_scroll = 0
        self._is_roomy = True

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        # The lines around the conflict are the first to go.
        self._is_roomy = True
        lines = self._lines(console, width)
        if self.most_scroll:
            self._is_roomy = False
            lines = self._lines(console, width)
        # Why strategies declined fills what room is left.
        declined = self._declined(console, width)
        if (room := (self.height or len(lines) + len(declined)) - len(lines)) > 2:
            lines += _window(declined, room, self.scroll)
            self.most_scroll = max(self.most_scroll, len(declined) - room + (len(declined) > room))
        for line in lines[: self.height]:
            line.truncate(width, overflow="ellipsis")
            line.no_wrap = True
            yield line

    def _lines(self, console: Console, width: int) -> list[Text]:
        if width >= _SIDE_BY_SIDE:
            half = (width - 3) // 2
            panes = [_beside(self._patch(FORK, half), self._patch(UPSTREAM, half), half)]
        else:
            panes = [self._patch(FORK, width), self._patch(UPSTREAM, width)]
        panes.append(self._answers(console, width))
        top = self._heading(console, width)
        wanted = [len(pane.rows) for pane in panes]
        if self.height is None:
            shares = wanted
        else:
            shares = _share(wanted, self.height - len(top) - sum(len(p.head) for p in panes))
        self.most_scroll = max(w - s + (w > s > 1) for w, s in zip(wanted, shares, strict=True))
        for pane, share in zip(panes, shares, strict=True):
            top += pane.head + _window(pane.rows, share, self.scroll)
        return top

    def _heading(self, console: Console, width: int) -> list[Text]:
        conflict, context = self.conflict, self.context
        state = conflict.decision.state
        facts = Text.assemble(
            (conflict.id, "cyan"), " ", (state, _STATES[state]), " ", conflict.kind
        )
        where, room = one_line(place(conflict.path, conflict.line)), width - facts.cell_len - 2
        # The end of a path says the most.
        where = where if len(where) <= room else f"…{where[len(where) - room + 1 :]}"
        lines = [Text.assemble((where, "bold"), "  ", facts)]
        owners = f"owner {' '.join(context.owners)}" if context.owners else ""
        inside = (whereabouts(context), owners)
        if any(inside):
            lines.append(Text(one_line(" · ".join(filter(None, inside)))))
        if self.remark:
            lines.append(Text(one_line(self.remark), "cyan"))
        if state == "open" or conflict.whole:
            lines += Text(one_line(summary.cause(conflict)), "dim").wrap(console, width)[:2]
        return lines

    def _patch(self, side: SideName, width: int) -> _Pane:
        context, commits = self.context, self.context.commits[side]
        head = [_rule(f"base → {side}", width, _COLOURS[side])]
        most = 3 if self._is_roomy else 1
        head += [Text(one_line(commit_line(commit)), "dim") for commit in commits[:most]]
        if len(commits) > most:
            head[0] = _rule(f"base → {side}, {len(commits)} commits", width, _COLOURS[side])
        patch = side_patches(self.conflict, context).get(side, [])
        if not self._is_roomy:
            patch = list(dropwhile(lambda line: line == "@@" or line[0] == " ", patch))
        return _Pane(head, self._in_context(_patch_rows(patch, width), width))

    def _in_context(self, rows: list[Text], width: int) -> list[Text]:
        if not self._is_roomy:
            return rows
        before, after = lines_of(self.context.before)[-2:], lines_of(self.context.after)[:2]
        above, below = (
            [row for line in near for row in _rows(Text("  "), [line], "dim", width)]
            for near in (before, after)
        )
        return above + rows + below

    def _declined(self, console: Console, width: int) -> list[Text]:
        reasons = summary.refusals(self.conflict).items()
        lines = (Text(one_line(f"{names}: {reason}"), "dim") for reason, names in reasons)
        rows = [row for line in lines for row in line.wrap(console, width)]
        return [_rule("declined", width), *rows] if rows else []

    def _answers(self, console: Console, width: int) -> _Pane:
        candidates = self.conflict.decision.candidates
        if not candidates:
            return _Pane([_rule("no candidate", width)], [])
        selected = min(self.selected, len(candidates) - 1)
        legend = "  F fork's line, U upstream's, * new" if self.conflict.hunk else ""
        head = [_rule(count(len(candidates), "candidate") + legend, width)]
        for number, candidate in enumerate(candidates):
            chosen = number == selected
            label = f"{'▸' if chosen else ' '}{number + 1} {candidate.strategy} "
            if number == 0 or head[-1].cell_len + len(label) > width:
                head.append(Text())
            head[-1].append(label, "bold reverse" if chosen else None)
        # A reason ends in what to check, so it is never cut.
        head += Text(one_line(candidates[selected].reason), "italic").wrap(console, width)
        rows = self._result(candidates[selected], width)
        return _Pane(head, rows)

    def _result(self, candidate: Candidate, width: int) -> list[Text]:
        rows: list[Text] = []
        if hunk := self.conflict.sides:
            lines = lines_of(candidate.text)
            for line, origin in zip(lines, origins(lines, hunk), strict=True):
                gutter = Text(f"{_ORIGINS[origin]} ", f"bold {_COLOURS.get(origin, 'yellow')}")
                rows += _rows(gutter, [line], "", width)
            rows = self._in_context(rows or [Text("  (no lines)", "italic")], width)
        return rows + _patch_rows(side_effects(candidate), width)


def _rule(title: str, width: int, colour: str = "") -> Text:
    rest = "─" * max(0, width - cell_len(title) - 4)
    return Text.assemble(("── ", "dim"), (title, f"bold {colour}"), (f" {rest}", "dim"))


def _patch_rows(patch: Sequence[str], width: int) -> list[Text]:
    rows = []
    for sign, pieces in marked_patch(patch):
        colour = _COLOURS.get(sign, "")
        rows += _rows(Text("⋯ " if sign == "@" else f"{sign} ", colour), pieces, colour, width)
    return rows


def _rows(gutter: Text, pieces: Pieces, style: str, width: int) -> list[Text]:
    """One line of code. It is folded and not cut, since the change may be at its end."""
    text = Text(style=style)
    for number, piece in enumerate(pieces):
        shown = one_line(clip(piece, _LONGEST_LINE).replace("\t", "    "))
        text.append(shown, "bold reverse" if number % 2 else None)
    parts = text.divide(accumulate(map(len, chop_cells(text.plain, max(2, width - 2))[:-1])))
    return [Text.assemble(("↪ ", "dim") if n else gutter, part) for n, part in enumerate(parts)]


def _beside(left: _Pane, right: _Pane, half: int) -> _Pane:
    def joined(lefts: list[Text], rights: list[Text]) -> list[Text]:
        rows = []
        for one, other in zip_longest(lefts, rights, fillvalue=Text()):
            one.truncate(half, overflow="ellipsis", pad=True)
            other.truncate(half, overflow="ellipsis")
            rows.append(Text.assemble(one, (" │ ", "dim"), other))
        return rows

    return _Pane(joined(left.head, right.head), joined(left.rows, right.rows))


def _share(wanted: list[int], room: int) -> list[int]:
    """Rows for each pane. The patches may have half, and then the last pane is served first."""
    shares = [0] * len(wanted)
    last = len(wanted) - 1
    rounds = (
        [min(rows, max(1, room // (2 * last))) for rows in wanted],
        [rows if number == last else 0 for number, rows in enumerate(wanted)],
        wanted,
    )
    for goals in rounds:
        while room > 0 and (short := [n for n, goal in enumerate(goals) if shares[n] < goal]):
            shares[min(short, key=shares.__getitem__)] += 1
            room -= 1
    return shares


def _window(rows: list[Text], height: int, scroll: int) -> list[Text]:
    """If some rows are out of sight, the last line says so."""
    if len(rows) <= height:
        return rows
    shown = max(0, height - 1)
    above = min(scroll, len(rows) - shown)
    hidden = (("↑", above), ("↓", len(rows) - shown - above))
    note = "  ".join(f"{arrow} {count(number, 'more line')}" for arrow, number in hidden if number)
    return [*rows[above : above + shown], Text(f"  {note}", "italic yellow")][:height]
