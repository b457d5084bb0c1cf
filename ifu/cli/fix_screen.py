"""`ifu resolve` in a terminal, once no conflict is left: one proposed fix at a time."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ifu.cli.keyboard import Keyboard
from ifu.model.fixes import Fix
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text_fixes import fixes_lines

_KEYS = {"enter": "accept", "d": "decline", "s": "skip", "q": "quit"}
_QUIT = ("q", "\x03", "\x04", "")


def ask_about(fixes: Sequence[Fix]) -> tuple[list[Fix], list[Fix]]:
    """The accepted and the declined. Quitting keeps the answers so far."""
    console, proposed = Console(stderr=True), [fix for fix in fixes if fix.state == "proposed"]
    terminal = TerminalStyle(colour=True, width=console.width, complete=True)
    answers: dict[str, list[Fix]] = {"\r": [], "d": [], "s": []}
    with Keyboard() as keyboard:
        for number, fix in enumerate(proposed, 1):
            console.print(f"\nProposed fix {number} of {len(proposed)}", highlight=False)
            console.print(Text.from_ansi("\n".join(fixes_lines([fix], terminal, patches=True))))
            console.print("  ".join(f"[bold cyan]{key}[/] {does}" for key, does in _KEYS.items()))
            while (key := keyboard.read().replace("\n", "\r")) not in (*answers, *_QUIT):
                continue
            if key in _QUIT:
                break
            answers[key].append(fix)
    return answers["\r"], answers["d"]
