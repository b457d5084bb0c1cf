"""`ifu resolve` in a terminal, before the conflicts: a model's answers, least sure first."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ifu.cli.keyboard import Keyboard
from ifu.merge.handoff import review
from ifu.merge.handoff.settle import ResolveSession
from ifu.model.assist import Unreviewed
from ifu.model.errors import UsageError
from ifu.report.escape import one_line
from ifu.report.summary import group
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text_assist import answer_lines

_KEYS = {"enter": "accept", "z": "undo", "s": "skip", "q": "quit"}
_ACTS = {"\r": review.accept, "z": review.undo}
_QUIT = ("q", "\x03", "\x04", "")


def review_answers(resolving: ResolveSession, items: Sequence[Unreviewed]) -> bool:
    """False if the person quit. Each key is a commit at once, so that loses nothing."""
    console, answers = Console(stderr=True), group(items, lambda each: each.commit)
    terminal = TerminalStyle(colour=True, width=console.width, complete=True)
    with Keyboard() as keyboard:
        for number, answer in enumerate(answers.values(), 1):
            console.print(f"\nModel's answer {number} of {len(answers)}", highlight=False)
            lines = answer_lines(answer, terminal, resolving.session.store)
            console.print(Text.from_ansi("\n".join(lines)))
            console.print("  ".join(f"[bold cyan]{key}[/] {does}" for key, does in _KEYS.items()))
            while (key := keyboard.read().replace("\n", "\r")) != "s":
                if key in _QUIT:
                    return False
                try:
                    if act := _ACTS.get(key):
                        act(resolving, answer)
                        break
                except UsageError as error:
                    console.print(Text(one_line(f"{error.cause} {error.next_step}"), style="red"))
    return True
