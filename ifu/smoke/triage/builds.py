"""Errors of compilers, linkers and CMake."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from ifu.smoke.triage.problem import Frame, Problem

_PLACE = r"(?P<path>[^\s:][^:]*):(?P<line>\d+)(?::\d+)?"
_ERROR = re.compile(rf"\s*{_PLACE}: (?:fatal )?error: (?P<message>.+)")
_NOTE = re.compile(rf"\s*{_PLACE}: note: (?P<what>.+)")
_LEAD_IN = re.compile(
    rf"\s*(?:In file included |\s)from {_PLACE}[:,]$"
    r"|\s*(?P<user>[^\s:][^:]*):(?P<at>\d+)(?::\d+)?:\s+(?P<what>(?:recursively )?required .+)"
)
_CONTEXT = re.compile(r".*: (?:In (?:instantiation|(?:member )?function)|At global scope)")
_NEXT_DIAGNOSTIC = re.compile(r": (?:fatal error|error|warning): |generated|\*\*\*")
# These say how control got to the error. Other notes list overloads and declarations.
_ROUTE = re.compile(r"instantiat|expan(?:ded|sion)|called by|requested here|required|inlined")

_LLD = re.compile(r".*\blld(?:-\d+)?: error: (?P<message>.+)")
_REFERRER = re.compile(r"\s*>>> (?:referenced by|defined at) (?P<path>[^\s:]+)(?::(?P<line>\d+))?")
_GNU_LD = re.compile(
    r"(?:(?P<path>[^\s:]+):(?:(?P<line>\d+)|\([^)]*\))(?::\([^)]*\))?: |\bld[.\w]*: )"
    r"(?P<message>undefined reference to .+|multiple definition of [^;]+|cannot find [^:]+)"
)
_LINKER_WORDS = ("undefined reference", "multiple definition", "cannot find")

_CMAKE = re.compile(
    r"(?P<indent>\s*)CMake Error(?: (?:at|in) (?P<path>[^:]+)(?::(?P<line>\d+))?"
    r"(?: \((?P<what>\w+)\))?)?:(?P<message>.*)"
)
_CMAKE_CALL = re.compile(r"\s+(?P<path>[^\s:][^:]*):(?P<line>\d+) \((?P<what>\w+)\)$")

_NEIGHBOURHOOD = 200
_MOST_PROBLEMS = 500


def build_problems(lines: list[str]) -> list[Problem]:
    """The build's errors, in the log's order."""
    return list(islice(_problems(lines), _MOST_PROBLEMS))


def _problems(lines: list[str]) -> Iterator[Problem]:
    for at, line in enumerate(lines):
        if "rror" in line:
            if found := _ERROR.match(line):
                yield _compiler(found, lines, at)
            elif found := _LLD.match(line):
                users = takewhile(lambda text: ">>>" in text, _after(lines, at))
                frames = tuple(_frame(user) for user in map(_REFERRER.match, users) if user)
                yield Problem("linker", found["message"], frames)
            elif found := _CMAKE.match(line):
                yield _cmake(found, _after(lines, at))
        elif any(words in line for words in _LINKER_WORDS) and (found := _GNU_LD.search(line)):
            yield Problem("linker", found["message"], (_frame(found),) if found["path"] else ())


def _after(lines: list[str], at: int) -> list[str]:
    return lines[at + 1 : at + _NEIGHBOURHOOD]


def _frame(found: re.Match[str], what: str = "") -> Frame:
    return Frame(found["path"], int(found["line"] or 0), found.groupdict().get("what") or what)


def _compiler(found: re.Match[str], lines: list[str], at: int) -> Problem:
    following = takewhile(lambda line: not _NEXT_DIAGNOSTIC.search(line), _after(lines, at))
    notes = (_frame(note) for note in map(_NOTE.match, following) if note)
    route = [note for note in notes if _ROUTE.search(note.what) and note.path[0] != "<"]
    required: list[Frame] = []
    included: list[Frame] = []
    for line in reversed(lines[max(at - _NEIGHBOURHOOD, 0) : at]):
        if (lead := _LEAD_IN.match(line)) and lead["user"]:
            required.insert(0, Frame(lead["user"], int(lead["at"]), lead["what"]))
        elif lead:
            included.append(_frame(lead, "included from here"))
        elif not _CONTEXT.match(line):
            break
    # Clang lists includes from the outside in. GCC does the reverse, and indents all but the first.
    if any(re.match(r"\s+from ", line) for line in lines[max(at - 6, 0) : at]):
        included.reverse()
    return Problem("compiler", found["message"], (_frame(found), *route, *required, *included))


def _cmake(found: re.Match[str], following: list[str]) -> Problem:
    inside = found["indent"] + " "
    block = list(
        takewhile(
            lambda line: not line.strip() or line.startswith(inside) or "Call Stack" in line,
            following,
        )
    )
    paragraph = takewhile(lambda line: line.strip() and "Call Stack" not in line, block)
    message = found["message"].strip() or " ".join(" ".join(paragraph).split())
    frames = [_frame(found)] if found["path"] else []
    frames += [_frame(call) for call in map(_CMAKE_CALL.match, block) if call]
    return Problem("cmake", message, tuple(frames))
