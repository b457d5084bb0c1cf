"""Python's tracebacks, and the failures of pytest, unittest and GoogleTest."""

import re
from collections.abc import Iterable
from itertools import takewhile

from msgspec.structs import replace

from ifu.smoke.journal import FailedTest
from ifu.smoke.triage.problem import Frame, Problem

_FILE = re.compile(r'(\s*)  File "(.+)", line (\d+)(?:, (in .+))?$')
_EXCEPTION = re.compile(r"[A-Za-z_][\w.]*(?::.*)?$")
_UNITTEST = re.compile(r"(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (\w+(?: \(.*\))?)")
_SECTION = re.compile(r"_+ (?:ERROR (?:collecting|at \w+ of) )?(\S.*[^_ ]) _+$")
_BANNER = re.compile(r"={3,} (.+?) ={3,}$")
_PYTEST_PLACE = re.compile(r"([^\s:][^:]*\.py):(\d+):(?: (in \S+|\w*))?\s*$")
_SUMMARY = re.compile(r"(?:FAILED|ERROR) (?:\[[\d.]+s\] )?(\S+?\.py)(?:::(.+?))?(?: - (.+))?$")
_GTEST = re.compile(r"([^\s:]+):(\d+)(?:: Failure)?$")


def tracebacks(lines: list[str]) -> list[Problem]:
    """In the log's order. Of exceptions that are chained, the one that explains the rest."""
    found: list[Problem] = []
    frames: list[Frame] = []
    indent = test = link = ""
    for line in lines:
        if 'File "' in line and (frame := _FILE.match(line)):
            indent = frame[1]
            frames.append(Frame(frame[2], int(frame[3]), frame[4] or ""))
        elif frames and not line.startswith(f"{indent} "):
            if _EXCEPTION.match(message := line.strip()):
                problem = Problem("test" if test else "python", message, tuple(frames[::-1]), test)
                if link == "handling" and found:
                    found[-1] = replace(problem, kind=found[-1].kind, test=found[-1].test)
                elif link != "cause" or not found:
                    found.append(problem)
            frames, test, link = [], "", ""
        elif "above exception" in line:
            link = "cause" if "direct cause" in line else "handling"
        elif named := _UNITTEST.match(line):
            test = named[1]
    return found


def pytest_failures(lines: list[str]) -> list[Problem]:
    sections: list[tuple[str, list[str]]] = []
    body: list[str] | None = None
    in_failures = False
    for line in lines:
        if line.startswith("===") and (banner := _BANNER.match(line)):
            in_failures, body = banner[1] in ("FAILURES", "ERRORS"), None
        elif in_failures and (title := _SECTION.match(line)):
            sections.append((title[1], body := []))
        elif line.startswith("---") and " Captured " in line:
            body = None
        elif body is not None:
            body.append(line)
    if sections:
        return [_failure(name, section, "failed") for name, section in sections]
    return [
        Problem("test", found[3] or "failed", (Frame(found[1], 0),), found[2] or found[1])
        for found in map(_SUMMARY.match, lines)
        if found
    ]


def gtest_failures(lines: list[str]) -> list[Problem]:
    found, test = [], ""
    for at, line in enumerate(lines):
        if line.startswith("[ RUN      ] "):
            test = line[13:]
        elif test and line.endswith(": Failure"):
            details = list(takewhile(lambda text: text[:1] not in "[", lines[at + 1 : at + 6]))
            found.append(_failure(test, [line], " ".join(" ".join(details).split())))
            test = ""
    return found


def junit_failures(tests: Iterable[FailedTest]) -> list[Problem]:
    return [
        _failure(test.name, test.text.split("\n"), test.message.partition("\n")[0] or "failed")
        for test in tests
    ]


def _failure(name: str, lines: list[str], message: str) -> Problem:
    # Pytest marks the exception with an E. A syntax error puts its place there too.
    marked = [line[1:] for line in lines if line.startswith("E  ")]
    places = (_PYTEST_PLACE.match(line) or _GTEST.match(line) for line in lines)
    outer_first = [Frame(found[1], int(found[2]), _function(found)) for found in places if found]
    frames = tuple(reversed(outer_first))
    if native := tracebacks([line[3:] for line in marked] or lines):
        return Problem("test", native[-1].message, native[-1].frames + frames, name)
    return Problem("test", marked[0].strip() if marked else message, frames, name)


def _function(place: re.Match[str]) -> str:
    return "".join(word for word in place.groups("")[2:] if word.startswith("in "))
