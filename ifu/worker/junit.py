"""Judge the JUnit reports of one try. Only whole, fresh reports in which a test ran are a pass."""

from __future__ import annotations

import glob
import os
from pathlib import Path
from xml.etree import ElementTree

_MOST_FAILURES = 500
_BAD = ("failure", "error")


def reports(source: Path, pattern: str) -> dict[str, int]:
    """When each last changed. Unlike the time of modification, no copy or archive keeps that."""
    paths = glob.glob(os.path.join(glob.escape(str(source)), pattern), recursive=True)
    return {
        os.path.relpath(path, source): os.stat(path).st_ctime_ns
        for path in sorted(paths)
        if os.path.isfile(path)
    }


def judge(source: Path, pattern: str, before: dict[str, int]) -> tuple[list[dict[str, str]], str]:
    """The failed tests, and what else keeps the reports from being a pass."""
    found = reports(source, pattern)
    fresh = [path for path, changed in found.items() if before.get(path) != changed]
    if not found:
        return [], f"No JUnit report matches {pattern}."
    if not fresh:
        return [], f"The JUnit report {next(iter(found))} is stale: it was there before the step."
    failures, flaws, ran = [], [], False
    for path in fresh:
        try:
            root = ElementTree.parse(source / path).getroot()
        except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
            has_content = os.path.getsize(source / path)
            what = f"unreadable or cut short ({error})" if has_content else "empty"
            flaws.append(f"The JUnit report {path} is {what}.")
            continue
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        cases = list(root.iter("testcase"))
        failures += [_failure(case, part) for case in cases for part in case if part.tag in _BAD]
        ran = ran or not all(map(_is_skipped, cases))
        if flaw := _flaw(root):
            flaws.append(f"The JUnit report {path} {flaw}.")
    if not (ran or flaws or failures):
        flaws.append(f"No test ran: every test in the JUnit report {fresh[0]} was skipped.")
    return failures[:_MOST_FAILURES], next(iter(flaws), "")


def _flaw(root: ElementTree.Element) -> str:
    suites = [each for each in root.iter() if each.tag in ("testsuite", "testsuites")]
    for suite in suites:
        for part in suite:
            if part.tag in _BAD:
                said = (part.get("message") or part.text or "").strip().partition("\n")[0]
                return f"has a suite error: {said[:300].rstrip('.') or part.tag}"
        counted = _number(suite, "errors") + _number(suite, "failures")
        if counted and not any(part.tag in _BAD for part in suite.iter()):
            return f"has a suite error: it counts {counted} as failed, and names none"
    if root.find(".//testcase") is None and root.tag != "testcase":
        return "is empty: it holds no test"
    return ""


def _failure(case: ElementTree.Element, outcome: ElementTree.Element) -> dict[str, str]:
    return {
        "name": ".".join(filter(None, (case.get("classname"), case.get("name")))),
        "message": outcome.get("message", "")[:2000],
        "text": (outcome.text or "")[-20000:],
    }


def _is_skipped(case: ElementTree.Element) -> bool:
    """GoogleTest and CTest say so in attributes."""
    said = {case.get("status"), case.get("result")}
    return case.find("skipped") is not None or bool(said & {"notrun", "disabled", "skipped"})


def _number(suite: ElementTree.Element, name: str) -> int:
    text = suite.get(name, "")
    return int(text) if text.isdecimal() else 0
