"""Python that ROCm never reaches, though no `if` encloses it: skipped tests and early exits."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ifu.config.guards import GuardSettings
from ifu.model.value import decode, encode
from ifu.syntax.conditions import Facts, evaluate
from ifu.syntax.guards import CUDA_VERSIONS, facts_on, find_guards
from ifu.syntax.python.statements import Statement
from ifu.syntax.source import statements
from ifu.text.search import holds

_NAMED_SKIP = re.compile(rb"skip(?i:(?:cuda)?_?(?:if|on)?_?(?:rocm|hip))\b")
_SKIP_IF = re.compile(
    rb'[\w.]*skip_?(?:[iI]f|(Unless))\s*\((.*?)(?:,\s*(?:reason\s*=|f?").*|\))$', re.DOTALL
)
_MODULE_MARK = re.compile(rb"pytestmark\s*=\s*(.*)", re.DOTALL)
_ASSERT = re.compile(rb'assert\b(.*?)(?:,\s*\(?\s*f?".*)?$', re.DOTALL)
_TEST = re.compile(rb"(?:async )?def test")
_EXIT = re.compile(rb"(?:return|raise|continue|(?:pytest\.skip|self\.skipTest|sys\.exit))\b")


def names_a_skip(text: bytes, guards: GuardSettings) -> bool:
    """Whether the text holds a decorator whose name alone keeps a test from running on ROCm."""
    named = (rb"\b%s\b" % re.escape(encode(n)) for n in guards.skips if holds(text, encode(n)))
    return bool(_NAMED_SKIP.search(text)) or any(re.search(pattern, text) for pattern in named)


def _skips(mark: bytes, guards: GuardSettings, facts: Facts) -> bool:
    if found := _SKIP_IF.match(mark):
        return evaluate(decode(found[2]), "python", facts) is (not found[1])
    return names_a_skip(mark, guards)


def unreached(data: bytes, guards: GuardSettings) -> Iterator[tuple[int, int]]:
    """Ranges of lines, counted from 0."""
    facts = facts_on("hip", guards.python, CUDA_VERSIONS["python"])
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
        if not (code := statement.code).startswith((b"assert", b"@", b"pytestmark")):
            continue
        start, end, indent = statement.start, statement.end, statement.indent
        if found := _ASSERT.match(code):
            if evaluate(decode(found[1]), "python", facts) is False:
                yield end, _block_end(listed, index, indent)
        elif (found := _MODULE_MARK.match(code)) and _skips(found[1], guards, facts):
            # The rest of the module is still imported, though none of its tests runs.
            tests = (at for at, each in enumerate(listed) if _TEST.match(each.code))
            yield from (
                (listed[at].end, _block_end(listed, at, listed[at].indent + 1)) for at in tests
            )
        elif code.startswith(b"@") and _skips(code[1:], guards, facts):
            head = index
            while head + 1 < len(listed) and listed[head].code.startswith(b"@"):
                head += 1
            yield start, _block_end(listed, head, indent + 1)


def _block_end(listed: list[Statement], index: int, indent: int) -> int:
    rest = (listed[at] for at in range(index + 1, len(listed)))
    inside = takewhile(lambda statement: statement.indent >= indent, rest)
    return max((statement.end for statement in inside), default=listed[index].end)
