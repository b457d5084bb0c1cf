"""`ifu resolve` in a terminal: one conflict at a time, one key each."""

import os
import re
import shlex
import subprocess
from pathlib import PurePosixPath

from rich.console import Console, Group
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ifu.cli.keyboard import QUIT_KEYS, Keyboard
from ifu.merge.candidates import reviewed
from ifu.merge.handoff.settle import ChosenAnswer, ResolveSession
from ifu.model.conflicts import Conflict
from ifu.model.errors import UsageError
from ifu.model.report import Context
from ifu.report.card import Card
from ifu.report.contexts import with_contexts
from ifu.report.escape import one_line
from ifu.report.words import same_edit
from ifu.resolve.choices import chosen
from ifu.resolve.groups import ConflictGroup
from ifu.system.environment import command_environment
from ifu.system.files import replace_file

_KEYS = (
    ("enter", "accept"),
    ("1-9", "accept that one"),
    ("tab", "next candidate"),
    ("f", "fork"),
    ("u", "upstream"),
    ("e", "edit"),
    ("s", "skip"),
    ("b", "back"),
    ("z", "undo"),
    ("j k", "scroll"),
    ("q", "quit"),
)
_ALIASES = {"\x1b[C": "s", "\x1b[D": "b", "\x1b[B": "j", "\x1b[A": "k"}
_REPEATS = {"g": "more of its group", "r": "more in its file"}
_TAKES = {"f": "fork", "u": "upstream"}
_SCROLLS = {"j": 3, "k": -3, "\x1b[6~": 20, "\x1b[5~": -20}


class ResolveScreen:
    def __init__(self, resolving: ResolveSession, names: tuple[str, ...]) -> None:
        self.resolving = resolving
        selected = {item.id for item in resolving.select(names)}
        # By exclusion, because an edit inside markers that stay makes a new conflict.
        self.others = {
            c.id for c in resolving.report.open_conflicts if names and c.id not in selected
        }
        self.console = Console(stderr=True, highlight=False)
        self.keyboard = Keyboard()
        self.contexts: dict[str, Context] = {}
        self.reviews: dict[tuple[str, str], Conflict] = {}  # by the tip and the id
        self.total = len(self.queue)
        self.position = 0
        self.shown = 0  # the candidate on the screen, counted from the best
        self.scroll = self.most_scroll = 0
        self.message = Text()
        # By key: the last answer, for the rest of its group and for the rest of its file.
        self.repeats: dict[str, list[ChosenAnswer]] = {}

    @property
    def queue(self) -> list[Conflict]:
        return [c for c in self.resolving.report.open_conflicts if c.id not in self.others]

    def run(self) -> bool:
        """False if the person quit. Every answer is a commit at once, so that loses nothing."""
        if not self.queue:
            return True
        with self.keyboard, self.console.screen():
            while True:
                queue = self.queue
                self.position %= max(1, len(queue))
                conflict = self._reviewed(queue[self.position]) if queue else None
                self._draw(conflict)
                key = self.keyboard.read()
                key = _ALIASES.get(key, key)
                if key not in _SCROLLS:
                    self.scroll = 0
                if key in QUIT_KEYS or (conflict is None and key == "\r"):
                    return key == "\r"
                try:
                    self.message = Text(one_line(self._act(key, conflict)), style="green")
                except UsageError as error:
                    self.message = Text(one_line(error.sentences), style="red")

    def _reviewed(self, conflict: Conflict) -> Conflict:
        resolving = self.resolving
        if (key := (resolving.branch.tip, conflict.id)) not in self.reviews:
            report = reviewed(resolving.session, resolving.report, conflict.path, conflict.id)
            self.reviews[key] = next(each for each in report.conflicts if each.id == conflict.id)
        return self.reviews[key]

    def _selected(self, conflict: Conflict) -> int:
        return (conflict.decision.best + self.shown) % max(1, len(conflict.decision.candidates))

    def _act(self, key: str, conflict: Conflict | None) -> str:
        if key == "z":
            return self._undo()
        if answers := self.repeats.get(key):
            self.resolving.answer(answers)
            self.repeats, self.shown = {}, 0
            return f"The same answer settled {' '.join(each.id for each, _ in answers)}."
        if conflict is None:
            return ""
        if key == "\t":
            self.shown += 1
        elif key in ("s", "b"):
            self.position, self.shown = self.position + (1 if key == "s" else -1), 0
        elif key in _SCROLLS:
            self.scroll = max(0, min(self.most_scroll, self.scroll + _SCROLLS[key]))
        elif key == "e":
            return self._edit(conflict)
        elif key in _TAKES or key == "\r" or key.isdecimal():
            take = _TAKES.get(key, str(self._selected(conflict) + 1) if key == "\r" else key)
            answer = conflict, chosen(conflict, take)
            group = self.resolving.groups.get(conflict.id)
            self.resolving.answer([answer])
            self._offer_again(answer, group)
            how = next(
                (s.how for s in self.resolving.report.settled if s.id == conflict.id), "settled"
            )
            return f"{conflict.id} {conflict.path}: {how}"
        return ""

    def _offer_again(self, answer: ChosenAnswer | None, group: ConflictGroup | None) -> None:
        self.repeats, self.shown = {}, 0
        if answer:
            self.repeats["g"] = self.resolving.alike(answer, group) if group else []
            self.repeats["r"] = self.resolving.alike(answer)

    def _undo(self) -> str:
        before = {conflict.id for conflict in self.queue}
        if not self.resolving.undo():
            return "Nothing to undo. For an earlier answer, use `git revert`."
        self.position = next((i for i, c in enumerate(self.queue) if c.id not in before), 0)
        self.repeats, self.shown = {}, 0
        return "Undone."

    def _edit(self, conflict: Conflict) -> str:
        if conflict.id not in self.resolving.marks:
            raise UsageError("This conflict has no markers to edit.", "Take a side or a candidate.")
        tip, groups = self.resolving.branch.tip, self.resolving.groups
        self.console.set_alt_screen(False)
        self.console.show_cursor(True)
        try:
            with self.keyboard.released():
                answer = edit_file(self.resolving, conflict.path, conflict.line)
        finally:
            self.console.set_alt_screen(True)
            self.console.show_cursor(False)
        if self.resolving.branch.tip == tip:
            return "Nothing was changed."
        self._offer_again(answer, groups.get(answer[0].id) if answer else None)
        return f"{conflict.path}: edited"

    def _card(self, conflict: Conflict, height: int) -> Card:
        if conflict.id not in self.contexts:
            report = with_contexts(self.resolving.session, self.resolving.report, conflict.path)
            self.contexts |= report.contexts or {}
        group = self.resolving.groups.get(conflict.id)
        remark = same_edit(group, conflict) if group else ""
        context = self.contexts.setdefault(conflict.id, Context())
        return Card(conflict, context, height, self._selected(conflict), self.scroll, remark)

    def _draw(self, conflict: Conflict | None) -> None:
        left = len(self.queue)
        total = max(self.total, left)
        progress = Table.grid(padding=(0, 2))
        progress.add_row(
            ProgressBar(total, total - left, width=20),
            Text(f"{total - left} of {total} settled", style="bold"),
            Text(f"at {self.position + 1} of the {left} left" if left else ""),
            Text(one_line(self.resolving.branch.name), style="dim", no_wrap=True),
        )
        again = (
            (key, f"same answer for {len(answers)} {_REPEATS[key]}")
            for key, answers in self.repeats.items()
            if answers
        )
        keys = [Text()]
        for key, meaning in (*again, *_KEYS) if conflict else (("enter", "finish"), ("z", "undo")):
            if keys[-1].cell_len + len(f"{key} {meaning}  ") > self.console.width:
                keys.append(Text())
            keys[-1].append(key, "bold cyan").append(f" {meaning}  ")
        top, bottom = (
            self.console.render_lines(part) for part in (progress, Group(self.message, *keys))
        )
        height = max(1, self.console.height - len(top) - len(bottom) - 1)
        body = self._card(conflict, height) if conflict else Text("\nNo conflict is left.")
        middle = self.console.render_lines(body, self.console.options.update(height=height))
        self.most_scroll = body.most_scroll if isinstance(body, Card) else 0
        self.console.update_screen_lines([*top, *middle, *bottom])


_TAKES_A_LINE = re.compile(r"(\S*/)?(vi|n?vim|nano|emacs(client)?|micro|editor)(\s|$)")


def edit_file(resolving: ResolveSession, path: str, line: int) -> ChosenAnswer | None:
    """A draft that was rejected or interrupted is opened again."""
    repo, store = resolving.session.repo, resolving.session.store
    tip = resolving.branch.tip
    entry, original = store.entry(tip, path), store.file(tip, path)
    assert entry is not None and original is not None
    draft = repo.git_dir / "ifu" / "drafts" / entry.oid / PurePosixPath(path).name
    if not draft.exists():
        replace_file(draft, original)
    editor = os.fsdecode(repo.attempt("var", "GIT_EDITOR").stdout).strip()
    if not editor:
        raise UsageError("No editor is set.", "Set EDITOR, and run `ifu resolve` again.")
    place = f" +{line}" if _TAKES_A_LINE.match(editor) else ""
    command = f"{editor}{place} {shlex.quote(str(draft))}"
    if status := subprocess.run(command, shell=True, env=command_environment()).returncode:
        raise UsageError(f"The editor ended with status {status}.", f"Your draft is kept: {draft}")
    edited, answer = draft.read_bytes(), None
    if edited != original:
        try:
            answer = resolving.edit(path, edited)
        except UsageError as error:
            raise UsageError(error.cause, "Your draft is kept; press e to mend it.") from None
    draft.unlink()
    return answer
