"""From a path and a line in a log to the source that people edit."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace

from ifu.model.value import decode
from ifu.smoke.triage.problem import Frame, Problem
from ifu.text.diff import edits

_RENAMED = {"cuda": "hip", "CUDA": "HIP", "THC": "THH"}
_OUTSIDE = ("/usr/", "/opt/", "/lib/", "<")


class JobFiles:
    def __init__(
        self, paths: Iterable[str], read: Callable[[str], bytes], written: Mapping[str, str]
    ) -> None:
        """`paths` and `read` give the commit's files, and `written` those that steps wrote."""
        self.paths, self.read, self.written = set(paths), read, written
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.paths):
            self._by_name[_neutral(posixpath.basename(path))].append(path)

    def source_of(self, path: str) -> str | None:
        """The commit's file that is this one, or that hipify made it from."""
        if path in self.paths:
            return path
        found = self._candidates(path)
        found = [other for other in found if _neutral(other) == _neutral(path)]
        return min(found, key=lambda other: _distance(other, path), default=None)

    def holds(self, header: str) -> bool:
        """Whether an include names one of the commit's own files."""
        return any(f"/{path}".endswith(f"/{header}") for path in self._candidates(header))

    def locate(self, problem: Problem, root: str) -> Problem:
        """The problem, with its frames in the commit's files. `root` is the checkout's path."""
        inside = (
            frame._replace(path=posixpath.normpath(frame.path).removeprefix(f"{root}/"))
            for frame in problem.frames
        )
        frames = [(self._frame(frame), frame) for frame in inside]
        return replace(
            problem,
            message=problem.message.replace(f"{root}/", ""),
            frames=tuple(dict.fromkeys(mapped or frame for mapped, frame in frames)),
            place=next((mapped for mapped, _ in frames if mapped), None),
        )

    def _frame(self, frame: Frame) -> Frame | None:
        path = frame.path
        if "-packages/" not in path and path.startswith(_OUTSIDE):
            return None
        source = self.source_of(path) or self._by_ending(path)
        if source is None:
            return None
        return Frame(source, self.line_in(source, path, frame.line), frame.what)

    def _candidates(self, path: str) -> list[str]:
        return self._by_name.get(_neutral(posixpath.basename(path)), [])

    def _by_ending(self, path: str) -> str | None:
        """The file whose path ends like this one, as in an installed copy. A tie is none."""
        tail = re.sub(r"^(\.\./)+|.*/(?:site|dist)-packages/", "", path)
        ending, found = f"/{_neutral(tail)}", []
        for other in self._candidates(tail):
            whole = f"/{_neutral(other)}"
            # An installed package's top folder is part of the path that the commit has.
            if whole.endswith(ending) or ("/" in other and ending.endswith(whole)):
                found.append((_distance(other, tail), other))
        found.sort()
        return found[0][1] if found and (len(found) == 1 or found[0][0] < found[1][0]) else None

    def line_in(self, source: str, generated: str, line: int) -> int:
        """The source's line for one of hipify's output, where lines are added, joined or split."""
        tail = re.sub(r"^(\.\./)+", "", generated)
        copies = (text for path, text in self.written.items() if f"/{path}".endswith(f"/{tail}"))
        text = self.written.get(generated) or next(copies, None)
        if text is None or not line:
            return line
        old, new = (_comparable(each) for each in (decode(self.read(source)), text))
        shift = 0
        for edit in edits(old, new):
            if edit.new_start >= line:
                break
            shift = edit.end - edit.new_end
            if line <= edit.new_end:
                return max(line + shift, min(edit.start + 1, len(old)))
        return line + shift


def _neutral(path: str) -> str:
    """The same for a source and for what hipify names its output."""
    for cuda, hip in _RENAMED.items():
        path = path.replace(cuda, hip)
    path = re.sub(r"_hip(?=\.\w+$)|(?<![^/])hip/", "", path)
    return re.sub(r"\.(?:cu\.hip|hip|cu)$", ".cu", path)


def _distance(source: str, path: str) -> tuple[bool, bool]:
    same_name = posixpath.basename(source) == posixpath.basename(path)
    return not same_name, source.endswith(".hip")


def _comparable(text: str) -> list[str]:
    """Lines that stay equal through hipify's renaming."""
    return re.sub(r"(?i)cuda|hip|cu|roc|[ \t\r\ufeff]", "", text).split("\n")
