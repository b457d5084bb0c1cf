"""Find the real errors in a failed step's output, and tell whether the machine is to blame."""

import re
from collections.abc import Iterable

from ifu.smoke.journal import FailedTest
from ifu.smoke.triage.builds import build_problems
from ifu.smoke.triage.problem import Problem
from ifu.smoke.triage.tracebacks import gtest_failures, junit_failures, pytest_failures, tracebacks

# These only pass on that something else failed.
_ECHO = re.compile(
    r"CalledProcessError|non-zero exit status|Error (?:when running CMake|compiling objects)"
    r"|g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving)|ninja: build stopped|subprocess-exited-with-error"
    r"|(?:failed|exited|completed) with (?:exit )?(?:code|status)|Exited with exit code"
    r"|ld returned \d+ exit|Failed (?:building|to build)|Could not build wheels|errors? generated"
    r"|did not run successfully|originates from a subprocess|exit code: \d|^\s*FAILED: "
    r"|^\s*\[(?:notice\]|end of output)"
)
_CRASH = re.compile(
    r"Memory access fault|HSA_STATUS_ERROR|Segmentation fault|Fatal Python error|core dumped"
    r"|terminate called|Assertion .* failed|command not found|\*\*\* No rule"
)
_COMPLAINT = re.compile(r"(?i)(?<![\w-])(?:error|fatal)\b ?[:\]]|\w(?:Error|Exception):")
_MACHINE = {
    "disk": r"No space left on device|Disk quota exceeded|Stale file handle|Input/output error",
    "network": r"Could not resolve host|Temporary failure (?:in name resolution|resolving)"
    r"|Name or service not known|Network is unreachable|No route to host|Connection timed out"
    r"|Failed to connect to (?!localhost|127\.)|TLS handshake timeout|RPC failed; curl"
    r"|Couldn't resolve host",
    "package index": r"ReadTimeoutError|Could not fetch URL|Hash Sum mismatch|toomanyrequests"
    r"|CondaHTTPError|\b50[234] (?:Server Error|Bad Gateway|Service Unavailable|Gateway Time)"
    r"|HTTP (?:[Ee]rror )?(?:50[234]|429)\b|too many 50\d error|returned error: 50[234]",
    "runner": r"Cannot connect to the Docker daemon|No such container|Unable to open /dev/kfd"
    r"|lost communication with the server|runner has received a shutdown signal",
}
_PIP_RETRY = re.compile(r"Retrying \(Retry\(total=(\d+)")
_TAIL = 40


def read_problems(lines: list[str], tests: Iterable[FailedTest] = ()) -> list[Problem]:
    """The first real error leads. Empty if the output names none."""
    raised = tracebacks(lines)
    failures = junit_failures(tests) or pytest_failures(lines) + gtest_failures(lines)
    failures = failures or [problem for problem in raised if problem.test]
    if found := failures or build_problems(lines):
        return found
    # The last traceback ended the program. One before it was caught and printed.
    if real := [problem for problem in raised if not _ECHO.search(problem.message)]:
        return real[-1:]
    for pattern in (_CRASH, _COMPLAINT):
        for line in lines:
            if pattern.search(line) and not _ECHO.search(line) and not _PIP_RETRY.search(line):
                return [Problem("other", line.strip())]
    return []


def last_words(lines: list[str]) -> str:
    said = (line.strip() for line in reversed(lines) if not _ECHO.search(line))
    return next(filter(None, said), "")


def machine_trouble(lines: list[str], first: Problem | None) -> str:
    """The evidence that the runner, its disk, the network or a package index failed, if any.

    A warning that a tool got over must not excuse a real error that follows it.
    """
    suspects = [first.message] if first else []
    if first is None or first.kind in ("other", "cmake"):
        suspects += [line for line in lines[-_TAIL:] if not re.match(r"(?i)\s*warning", line)]
    for line in suspects:
        for part, pattern in _MACHINE.items():
            if re.search(pattern, line):
                return f"The {part} failed: {line.strip()[:300]}"
    # Once its tries run out, pip claims that the package does not exist.
    if first and "Could not find a version" in first.message:
        for line in lines[-_TAIL:]:
            if (retry := _PIP_RETRY.search(line)) and retry[1] == "0":
                return f"The package index failed: {line.strip()[:300]}"
    return ""
