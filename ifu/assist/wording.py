"""How a model is told to answer, and how its words are read. The two must agree."""

import re
from typing import NamedTuple

from ifu.assist.tasks import Task
from ifu.system.environment import redact

_FOR_AGENT = """\
The working directory holds the merged tree, with no history. Edit its files in place. \
Do not commit. Then print these lines, without their bullets and backticks:"""
_FOR_HUNKS = """\
For each conflict, write `conflict: ID` on a line, then a fenced code block with the lines that \
replace its markers and all that is between them. Leave out the lines around the markers. An empty \
block removes them all."""
_FOR_EDITS = """\
To change {which}lines, write `edit: PATH` on a line, then two fenced code blocks: lines that the \
file holds exactly once, and the lines that replace them. `file: PATH` and one block write a whole \
file, and `delete: PATH` removes one."""
_END = "End with these lines, without their bullets and backticks:"
_ALWAYS = """\
- `confidence: N`, from 0 to 100: how likely the maintainers would write the same
- `reason: TEXT`: one or two sentences for the person who reviews it
- `drops: TEXT`: what you leave out of the fork's lines and guards, and why. Without this line, \
such an answer is refused
- `decline: TEXT`, in place of an answer, if a person should decide"""
_TAKE = """
- `take: ID CHOICE` settles a conflict with `fork`, `upstream` or a candidate's number. Edits \
of other files may go with it, such as an import that the candidate needs"""
_ALSO = """
- `also: PATH`, for each other file that the answer must change"""

_FIELDS = "confidence|reason|drops|decline|take|also|conflict|edit|file|delete"
_FIELD = re.compile(rf"(?i)[\s>#*`-]{{0,6}}({_FIELDS})\**:\**\s*(.*)")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})([^`]*)")
_THOUGHTS = re.compile(r"(?s)\A\s*<think>.*?</think>")
_LEVELS = {"high": 85, "sure": 85, "medium": 60, "low": 30, "unsure": 30}
_NOTHING = re.compile(
    r"(?i)\W*|(none|nothing|no|n/?a|false|text)(\W*|\s*[.,;:(-].*)"
    r"|(none|nothing) (of|from) .*|(nothing|no)( \S+){0,3} (dropped|lost|removed|left out)\b.*"
)
_LONGEST_FIELD = 600


def instructions(task: Task, is_agent: bool) -> str:
    lines = _ALWAYS
    if task.conflicts:
        lines += _TAKE + _ALSO if is_agent else _TAKE
    if is_agent:
        return f"{_FOR_AGENT}\n\n{lines}"
    has_hunks = any(conflict.hunk for conflict in task.conflicts)
    ways = [_FOR_HUNKS] if has_hunks else []
    ways.append(_FOR_EDITS.format(which="other " if has_hunks else ""))
    return "\n\n".join((*ways, _END, lines))


class CodeBlock(NamedTuple):
    label: str  # the text since the block before it, and its fence's own words
    field: tuple[str, str]  # the last `conflict:`, `edit:` or `file:` line before it
    code: str


class ReplyWords(NamedTuple):
    """What a reply says, as opposed to the files that an agent edited."""

    fields: list[tuple[str, str]]
    blocks: list[CodeBlock]
    prose: str  # all else
    is_cut: bool  # its last block has no end

    def every(self, name: str) -> list[str]:
        return [value for key, value in self.fields if key == name]

    def said(self, name: str) -> str:
        """The last such line, unless it says that there is nothing to say."""
        text = redact(next(reversed(self.every(name)), ""))[:_LONGEST_FIELD]
        return "" if name != "reason" and _NOTHING.fullmatch(text) else text

    @property
    def confidence(self) -> int | None:
        text = self.said("confidence").lower()
        if number := re.search(r"\d{0,3}\.\d+|\d{1,3}", text):
            is_fraction = "." in number[0] and float(number[0]) <= 1
            return min(100, round(float(number[0]) * (100 if is_fraction else 1)))
        return next((_LEVELS[word] for word in re.findall(r"\w+", text) if word in _LEVELS), None)


def read_statement(text: str) -> ReplyWords:
    fields: list[tuple[str, str]] = []
    blocks: list[CodeBlock] = []
    prose: list[str] = []
    label, field, fence, code = "", ("", ""), "", list[str]()
    for line in re.split(r"\r?\n", _THOUGHTS.sub("", text)):
        found = _FENCE.fullmatch(line)
        if fence and found and found[1].startswith(fence) and not found[2].strip():
            blocks.append(CodeBlock(label, field, "".join(f"{each}\n" for each in code)))
            label, fence, code = "", "", []
        elif fence:
            code.append(line)
        elif found:
            label, fence = f"{label}\n{found[2]}", found[1]
        else:
            label += f"\n{line}"
            if named := _FIELD.fullmatch(line):
                fields.append((named[1].lower(), _unwrapped(named[2], line)))
                field = fields[-1] if fields[-1][0] in ("conflict", "edit", "file") else field
            else:
                prose.append(line)
    return ReplyWords(fields, blocks, "\n".join(prose).strip("\n"), bool(fence))


def _unwrapped(value: str, line: str) -> str:
    """Without the backticks or stars around the value, or around the whole line."""
    value = value.strip().removesuffix("**")
    if line.lstrip(" -*").startswith("`"):
        return value.removesuffix("`")
    return value[1:-1] if re.fullmatch(r"`[^`]*`", value) else value
