"""Python that ROCm never reaches, though no `if` encloses it: skipped tests and early exits."""

import re
from collections.abc import Iterator

from ifu.config.guards import GuardSettings
from ifu.model.value import decode, encode
from ifu.syntax.conditions import Facts, evaluate
from ifu.syntax.guards import CUDA_VERSIONS, facts_on, find_guards
from ifu.syntax.source import Source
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
    outline = Source.in_language("python", data).outline
    listed, place_at, end_line = outline.statements, outline.place_at, outline.end_line
    for guard in find_guards(data, "python", guards, True):
        for arm in (each for each in guard.arms if each.on_hip):
            head, last = listed[place_at(arm.head)], listed[place_at(arm.end - 1)]
            if _EXIT.match(last.code) and outline.heads_around(last.start)[-1:] == (head,):
                yield guard.end, end_line(place_at(guard.end - 1), head.indent)
    for index, statement in enumerate(listed):
        if not (code := statement.code).startswith((b"assert", b"@", b"pytestmark")):
            continue
        start, end, indent = statement.start, statement.end, statement.indent
        if found := _ASSERT.match(code):
            if evaluate(decode(found[1]), "python", facts) is False:
                yield end, end_line(index, indent)
        elif (found := _MODULE_MARK.match(code)) and _skips(found[1], guards, facts):
            # The rest of the module is still imported, though none of its tests runs.
            tests = (at for at, each in enumerate(listed) if _TEST.match(each.code))
            yield from ((listed[at].end, end_line(at)) for at in tests)
        elif code.startswith(b"@") and _skips(code[1:], guards, facts):
            marked = index
            while marked + 1 < len(listed) and listed[marked].code.startswith(b"@"):
                marked += 1
            yield start, end_line(marked, indent + 1)
