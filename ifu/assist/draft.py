"""From a model's reply to a tree. Whether that tree may be committed is for `verify` to say."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby

from rapidfuzz import fuzz

from ifu.assist.backend import Reply
from ifu.assist.tasks import Task
from ifu.assist.wording import CodeBlock, ReplyWords, read_statement
from ifu.config.withheld import withheld_test
from ifu.merge.handoff.answers import Rejected
from ifu.merge.handoff.settle import ChosenAnswer, ResolveSession
from ifu.model.conflicts import Conflict
from ifu.model.errors import UsageError
from ifu.model.objects import FILE, FOLDER, Entry, is_binary
from ifu.model.sides import SIDE_NAMES, Sides
from ifu.model.value import Value, decode, encode
from ifu.resolve.choices import chosen, in_style_of, typed
from ifu.text.diff import similarity, squeezed
from ifu.text.diff3 import clean_text, merge3
from ifu.text.lines import BOM, split_lines
from ifu.text.markers import sides_of

_UNSAFE_PATH = re.compile(r"(?i)(^|/)(\.\.?|\.git[ .]*|git~1|)(/|$)|[\0\\]")


class ModelDraft(Value, frozen=True):
    tree: str
    statement: ReplyWords
    chosen: tuple[Conflict, ...]  # those that have no markers, and that it settles


def resemble(one: bytes, other: bytes) -> bool:
    """Whether one line could be a rewording of the other: half of their characters agree."""
    return fuzz.ratio(one.strip(), other.strip()) >= 50


class ReplyReader:
    """Each method raises Rejected with what the model should mend."""

    def __init__(self, resolving: ResolveSession, task: Task, reply: Reply) -> None:
        self._resolving, self._task, self._reply = resolving, task, reply
        self._store, self._tip = resolving.session.store, resolving.branch.tip
        self.statement = read_statement(reply.text)
        self._hunks = [conflict for conflict in task.conflicts if conflict.hunk]

    def draft(self, brief: str) -> ModelDraft:
        if self._reply.flaw:
            raise Rejected(self._reply.flaw)
        if "\0" in self._reply.text and not self._reply.files:
            raise Rejected("It holds a NUL byte.")
        files = self._agents_files(brief)
        answers = {c.id: (c, a) for c, a in self._taken(files)}
        # An agent that has edited files may well quote them too.
        blocks = [] if files else self.statement.blocks
        if not files:
            if self.statement.is_cut:
                raise Rejected("Its last code block has no closing fence.")
            answers |= {c.id: (c, a) for c, a in self._typed(blocks, bool(answers))}
        tree = self._resolving.with_answers(list(answers.values()))[0]
        for path, data in files.items():
            tree = self._written(tree, path, self._beside_patches(tree, path, data))
        tree = self._edited(tree, blocks)
        for path in () if files else self.statement.every("delete"):
            tree = self._written(tree, path, None)
        return ModelDraft(tree, self.statement, tuple(c for c, _ in answers.values() if c.whole))

    def _beside_patches(self, tree: str, path: str, data: bytes | None) -> bytes | None:
        """The agent edited the file without the patches of the candidates that it takes."""
        old, patched = self._file(self._tip, path), self._file(tree, path)
        if data is None or old == patched:
            return data
        merged = clean_text(merge3(Sides(old, in_style_of([old], data), patched), touching=False))
        if merged is None:
            raise Rejected(f"Its edits of {path} clash with those of the candidate that it takes.")
        return merged

    def _agents_files(self, brief: str) -> dict[str, bytes | None]:
        """Without its litter, and without its early answers to other files' conflicts."""
        files, task = self._reply.files, self._task
        for path in files:
            self._check_path(path)
        own = {task.path, *map(posixpath.normpath, self.statement.every("also"))}
        for conflict in task.conflicts:
            own.update(p.path for each in conflict.decision.candidates for p in each.patches)
            if whole := conflict.whole:
                own.update(whole.as_fork, whole.as_upstream)
        marked = {conflict.path for conflict in self._resolving.report.open_conflicts}
        old = {path for path in files if self._store.entry(self._tip, path)}
        words = encode(brief + self._reply.text) + b"".join(files[path] or b"" for path in old)
        kept = {}
        for path, data in files.items():
            if path in old and task.conflicts and path not in own | marked:
                raise Rejected(
                    f"It also changes {path}. Leave that alone, or print `also: {path}`."
                )
            name = re.escape(encode(posixpath.basename(path)))
            is_meant = path in old or re.search(rb"(?<![\w.-])%s(?![\w-]|\.\w)" % name, words)
            # A plain word occurs in any brief, so it is no sign that a conflict needs a new file.
            if path in own or (is_meant and path not in marked and not task.conflicts):
                kept[path] = data
        return kept

    def _taken(self, files: dict[str, bytes | None]) -> Iterator[ChosenAnswer]:
        conflicts = {conflict.id: conflict for conflict in self._task.conflicts}
        deleted = {*self.statement.every("delete"), *(p for p in files if files[p] is None)}
        for conflict in conflicts.values():
            for side in SIDE_NAMES:
                edits = conflict.whole.taking(side) if conflict.whole else {}
                if any(edits[path] is None for path in deleted & edits.keys()):
                    yield conflict, chosen(conflict, side)
        for line in self.statement.every("take") if conflicts else ():
            *named, choice = re.findall(r"\w+", line.lower())[:3] or [""]
            identity = next(iter(named), self._task.ids[0] if len(conflicts) == 1 else "")
            if (found := conflicts.get(identity)) is None:
                raise Rejected(f"`take` needs one of these ids first: {' '.join(conflicts)}.")
            if found.whole or found.path not in files:
                try:
                    yield found, chosen(found, choice)
                except UsageError as error:
                    raise Rejected(error.sentences) from None

    def _typed(self, blocks: list[CodeBlock], has_taken: bool) -> Iterator[ChosenAnswer]:
        """A block goes to the conflict that is named before it, or else to the next in order."""
        blocks = [block for block in blocks if block.field[0] in ("", "conflict")]
        named = [
            (max(found, key=lambda each: block.label.rfind(each.id)), block)
            for block in blocks
            if (found := [each for each in self._hunks if each.id in block.label])
        ]
        if len({conflict.id for conflict, _ in named}) < len(named):
            raise Rejected("It has several code blocks for one conflict. Give only the answer.")
        if not named and len(blocks) == len(self._hunks) and not self._is_whole_file(blocks):
            named = list(zip(self._hunks, blocks, strict=True))
        for conflict, block in named:
            self._check_no_echo(conflict, encode(block.code))
            yield conflict, typed(conflict, encode(block.code))
        if len(self._hunks) == 1 and not (self.statement.blocks or has_taken):
            conflict, text = self._hunks[0], encode(self.statement.prose)
            known = split_lines(b"\n".join(conflict.hunk or ()))
            lines = [line for line in split_lines(text) if line.strip()]
            # With no fence, only its likeness to the hunk tells code from talk.
            if lines and all(any(resemble(line, other) for other in known) for line in lines):
                yield conflict, typed(conflict, text)

    def _check_no_echo(self, conflict: Conflict, text: bytes) -> None:
        """Models like to repeat the lines around the markers, which would then be there twice."""
        data, block = self._file(self._tip, conflict.path), self._resolving.marks[conflict.id]
        lines = [line for line in split_lines(text) if line.strip()]
        arms = [squeezed(split_lines(arm)) for arm in conflict.hunk or ()]
        for around, way in ((data[: block.start], 1), (data[block.end :], -1)):
            near, own = squeezed(split_lines(around))[::way], squeezed(lines)[::way]
            for size in range(min(len(near), len(own)), 0, -1):
                is_echo = own[:size] == near[-size:] and re.search(rb"\w\w", b"".join(own[:size]))
                if is_echo and not any(set(own[:size]) <= set(arm) for arm in arms):
                    raise Rejected(
                        f"The block for {conflict.id} repeats lines from outside the markers, "
                        f"such as `{decode(lines[::way][0].strip())}`."
                    )

    def _is_whole_file(self, blocks: list[CodeBlock]) -> bool:
        """Whether one block with no label is the task's file, edited."""
        if len(blocks) != 1 or blocks[0].field[0] or not self._task.path:
            return False
        data, new = self._file(self._tip, self._task.path), _keys(encode(blocks[0].code))
        if not self._hunks:
            return similarity(_keys(data), new) >= 0.5
        marks = [self._resolving.marks[conflict.id] for conflict in self._hunks]
        head, tail = _keys(data[: marks[0].start]), _keys(data[marks[-1].end :])
        has_ends = new[: len(head)] == head and new[len(new) - len(tail) :] == tail
        return has_ends and bool(head or tail) and len(new) > len(head) + len(tail)

    def _edited(self, tree: str, blocks: list[CodeBlock]) -> str:
        if self._is_whole_file(blocks):
            return self._written(tree, self._task.path, encode(blocks[0].code))
        for (kind, path), group in groupby(blocks, lambda block: block.field):
            codes = [encode(block.code) for block in group]
            if kind == "file":
                tree = self._written(tree, path, codes[-1])
            elif kind == "edit":
                if len(codes) % 2:
                    raise Rejected(f"`edit: {path}` needs two blocks: old lines, then new ones.")
                for old, new in zip(codes[::2], codes[1::2], strict=True):
                    tree = self._written(tree, path, self._replaced(tree, path, old, new))
        return tree

    def _replaced(self, tree: str, path: str, old: bytes, new: bytes) -> bytes:
        self._check_path(path)
        data = self._file(tree, path).removeprefix(BOM)
        lines = split_lines(data)
        bare, wanted = ([x.rstrip() for x in each] for each in (lines, split_lines(old)))
        places = [at for at in range(len(bare)) if bare[at : at + len(wanted)] == wanted]
        if len(places) != 1 or not wanted:
            raise Rejected(
                f"{path} holds the old lines of an `edit` {len(places)} times, not once."
            )
        at = places[0]
        styled = in_style_of([b"".join(lines[at : at + len(wanted)])], new)
        return b"".join((*lines[:at], styled, *lines[at + len(wanted) :]))

    def _file(self, tree: str, path: str) -> bytes:
        return self._store.file(tree, path) or b""

    def _check_path(self, path: str) -> None:
        if _UNSAFE_PATH.search(path):
            raise Rejected(f"`{path}` is no plain path inside the repository.")
        # Another spelling is the same file where names have no case.
        if any(map(withheld_test(self._resolving.session.config), (path, path.lower()))):
            raise Rejected(f"It changes {path}, which only a person may change.")

    def _written(self, tree: str, path: str, data: bytes | None) -> str:
        self._check_path(path)
        entry, parts = self._store.entry(tree, path), path.split("/")
        above = (self._store.entry(tree, "/".join(parts[:n])) for n in range(1, len(parts)))
        if (entry and not entry.is_file) or any(each and each.mode != FOLDER for each in above):
            raise Rejected(f"{path} is not a regular file.")
        if data is None:
            return self._store.edit_tree(tree, {path: None})
        if is_binary(data):
            raise Rejected(f"{path} holds a NUL byte.")
        if old := self._file(tree, path):
            sides = sides_of(old)
            data = in_style_of(
                [text for text in (sides.fork, sides.upstream) if text] or [old], data
            )
        blob = self._store.write_blob(data)
        return self._store.edit_tree(tree, {path: Entry(entry.mode if entry else FILE, blob)})


def _keys(text: bytes) -> list[bytes]:
    return list(filter(None, squeezed(split_lines(text.removeprefix(BOM)))))
