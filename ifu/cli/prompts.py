"""`ifu resolve` in a terminal, around the conflicts: a model's answers first, and fixes last."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from ifu.cli.keyboard import QUIT_KEYS, Keyboard
from ifu.merge.handoff import review
from ifu.merge.handoff.settle import ResolveSession
from ifu.model.assist import Unreviewed
from ifu.model.errors import UsageError
from ifu.model.fixes import Fix
from ifu.report.escape import one_line
from ifu.report.summary import by_commit
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text_items import answer_lines, fixes_lines


class _Prompt:
    """Enter accepts, `s` skips, `q` quits, and one more key says no."""

    def __init__(self, keyboard: Keyboard, no_key: str, no_word: str) -> None:
        self._keyboard, self.console = keyboard, Console(stderr=True)
        self._words = {"\r": "accept", no_key: no_word, "s": "skip", "q": "quit"}
        self.style = TerminalStyle(colour=True, width=self.console.width, complete=True)

    def show(self, title: str, lines: Iterable[str]) -> None:
        self.console.print(f"\n{title}", highlight=False)
        self.console.print(Text.from_ansi("\n".join(lines)))
        keys = (f"[bold cyan]{k.strip() or 'enter'}[/] {word}" for k, word in self._words.items())
        self.console.print("  ".join(keys))

    def choice(self) -> str:
        while (key := self._keyboard.read()) not in (*self._words, *QUIT_KEYS):
            continue
        return self._words.get(key, "quit")


def review_answers(resolving: ResolveSession, items: Sequence[Unreviewed]) -> bool:
    """False if the person quit. Each key is a commit at once, so that loses nothing."""
    answers = by_commit(items)
    with Keyboard() as keyboard:
        prompt = _Prompt(keyboard, "z", "undo")
        for number, answer in enumerate(answers, 1):
            lines = answer_lines(answer, prompt.style, resolving.session.store)
            prompt.show(f"Model's answer {number} of {len(answers)}", lines)
            while (choice := prompt.choice()) != "skip":
                if choice == "quit":
                    return False
                try:
                    (review.accept if choice == "accept" else review.undo)(resolving, answer)
                    break
                except UsageError as error:
                    prompt.console.print(Text(one_line(error.sentences), style="red"))
    return True


def ask_about(fixes: Sequence[Fix]) -> tuple[list[Fix], list[Fix]]:
    """The accepted and the declined. Quitting keeps the answers so far."""
    proposed = [fix for fix in fixes if fix.state == "proposed"]
    answers: dict[str, list[Fix]] = {"accept": [], "decline": [], "skip": []}
    with Keyboard() as keyboard:
        prompt = _Prompt(keyboard, "d", "decline")
        for number, fix in enumerate(proposed, 1):
            lines = fixes_lines([fix], prompt.style, patches=True)
            prompt.show(f"Proposed fix {number} of {len(proposed)}", lines)
            if (choice := prompt.choice()) == "quit":
                break
            answers[choice].append(fix)
    return answers["accept"], answers["decline"]
