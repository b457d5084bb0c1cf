"""Python that ROCm never reaches, though no `if` encloses it: skipped tests and early exits."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ifu.config.guards import GuardSettings
from ifu.model.value import decode
from ifu.syntax.conditions import evaluate
from ifu.syntax.guards import CUDA_VERSIONS, find_guards
from ifu.syntax.source import statements
from ifu.syntax.statements import Statement

SKIP = re.compile(rb"skip(?i:(?:cuda)?_?(?:if|on)?_?(?:rocm|hip))\b")
_SKIP_IF = re.compile(rb'@[\w.]*skip_?[iI]f\s*\((.*?)(?:,\s*(?:reason\s*=|f?").*|\))$', re.DOTALL)
_ASSERT = re.compile(rb'assert\b(.*?)(?:,\s*\(?\s*f?".*)?$', re.DOTALL)
_EXIT = re.compile(rb"(?:return|raise|continue|(?:pytest\.skip|self\.skipTest|sys\.exit))\b")


def unreached(data: bytes, guards: GuardSettings) -> Iterator[tuple[int, int]]:
    """Ranges of lines, counted from 0."""
    facts = dict.fromkeys(guards.python.hip, True)
    facts |= dict.fromkeys((*guards.python.cuda, *CUDA_VERSIONS["python"]), False)
    listed = statements(data)
    ending = {statement.end: index for index, statement in enumerate(listed)}
    starting = {statement.start: statement for statement in listed}
    for guard in find_guards(data, "python", guards, True):
        for arm in guard.arms:
            if arm.on_hip and arm.start in starting and arm.head in starting:
                last = listed[ending[arm.end]]
                if _EXIT.match(last.code) and last.indent == starting[arm.start].indent:
                    yield (
                        guard.end,
                        _block_end(listed, ending[guard.end], starting[arm.head].indent),
                    )
    for index, statement in enumerate(listed):
        if not (code := statement.code).startswith((b"assert", b"@")):
            continue
        start, end, indent = statement.start, statement.end, statement.indent
        if found := _ASSERT.match(code):
            if evaluate(decode(found[1]), "python", facts) is False:
                yield end, _block_end(listed, index, indent)
        elif code.startswith(b"@") and (
            SKIP.search(code)
            or ((found := _SKIP_IF.match(code)) and evaluate(decode(found[1]), "python", facts))
        ):
            head = index
            while head + 1 < len(listed) and listed[head].code.startswith(b"@"):
                head += 1
            yield start, _block_end(listed, head, indent + 1)


def _block_end(listed: list[Statement], index: int, indent: int) -> int:
    rest = (listed[at] for at in range(index + 1, len(listed)))
    inside = takewhile(lambda statement: statement.indent >= indent, rest)
    return max((statement.end for statement in inside), default=listed[index].end)
