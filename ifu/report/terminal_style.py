"""Lines for a terminal or a log, without rich: importing it would slow every merge."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap

from ifu.model.value import Value
from ifu.report.escape import one_line
from ifu.report.words import clip
from ifu.text.phrases import and_more

_CODES = {
    "bold": 1,
    **dict.fromkeys(("dim", "note", "@"), 2),
    **dict.fromkeys(("bad", "open", "error", "failed", "-"), 31),
    **dict.fromkeys(("good", "applied", "passed", "+"), 32),
    **dict.fromkeys(("warn", "proposed", "warning", "not run"), 33),
    "id": 36,
}
_LONGEST_LINE = 400  # generated files have lines of any length
_NARROWEST = 30


class TerminalStyle(Value, frozen=True):
    colour: bool = False
    width: int = 0  # 0 for a pipe, where a sentence stays on one line for grep
    complete: bool = False  # cut nothing short

    def paint(self, text: str, style: str = "") -> str:
        """All text from outside passes through here or through `flow`."""
        return self._styled(self._safe(text), style)

    def flow(self, head: str, text: str, style: str = "") -> str:
        """A sentence after a painted `head`. On a terminal, it wraps below its own start."""
        lines, column = [self._safe(text)], len(re.sub(r"\x1b\[\d+m", "", head))
        if len(lines[0]) > (room := self.width - column) >= _NARROWEST:
            lines = wrap(lines[0], room, break_long_words=False, break_on_hyphens=False)
        return head + f"\n{' ' * column}".join(self._styled(line, style) for line in lines)

    def fact(self, label: str, text: str, indent: int) -> str:
        return self.flow(f"{' ' * indent}{self.paint(label.ljust(8), 'dim')} ", text)

    def patch(self, lines: Iterable[str], indent: int = 0) -> list[str]:
        """Each line has the colour of its sign."""
        return [" " * indent + self.paint(line.expandtabs(4), line[:1]) for line in lines]

    def commands(self, steps: Sequence[tuple[str, str]]) -> Iterator[str]:
        width = max((len(command) for command, _ in steps), default=0)
        for command, purpose in steps:
            yield f"  {self.paint(command.ljust(width), 'id')}  {self.paint(purpose, 'dim')}"

    def some(self, lines: Sequence[str], most: int, indent: int = 2) -> Iterator[str]:
        if self.complete or len(lines) <= most + 1:
            yield from lines
        else:
            yield from lines[:most]
            yield " " * indent + self.paint(f"... {and_more(len(lines) - most)}", "dim")

    def _safe(self, text: str) -> str:
        return one_line(text if self.complete else clip(text, _LONGEST_LINE))

    def _styled(self, text: str, style: str) -> str:
        code = _CODES.get(style)
        return f"\x1b[{code}m{text}\x1b[0m" if code and text and self.colour else text
