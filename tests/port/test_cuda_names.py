"""The edits for new CUDA names and conditions: aliases, widenings and guards."""

import pytest

from ifu.config.guards import GuardSettings
from ifu.port.aliases import add_aliases
from ifu.port.guards import guard_lines
from ifu.port.widenings import widened
from ifu.profile.widenings import Widening
from ifu.syntax.guarded import GuardedSource


def source(text):
    return GuardedSource(text.encode(), "c", GuardSettings())


def applied(text, remedy):
    lines = text.encode().splitlines(keepends=True)
    for edit in reversed(remedy.edits):
        lines[edit.start : edit.end] = [edit.text]
    return b"".join(lines).decode()


@pytest.mark.parametrize(
    ("language", "head", "expected"),
    [
        ("c", "#ifdef NV // fast", "#if defined(NV) || defined(AMD) // fast"),
        ("c", "#  ifndef NV", "#  if !(defined(NV) || defined(AMD))"),
        ("c", "#elif NV && NV_FAST", "#elif (NV || AMD) && NV_FAST"),
        ("c", "#if defined(X) || defined(NV)", "#if defined(X) || defined(NV) || defined(AMD)"),
        ("cmake", "if(NOT ${NV})", "if(NOT (${NV} OR ${AMD}))"),
        ("cmake", "elseif(NV)", "elseif(NV OR AMD)"),
        ("python", "    if big and NV():", "    if big and (NV() or AMD()):"),
        ("python", "if NV() or big:", "if NV() or AMD() or big:"),
    ],
)
def test_widened(language, head, expected):
    assert widened(head, Widening(language, "NV", "AMD")) == expected


def test_aliases_keep_the_headers_order_and_columns():
    def header(*names):
        return "".join(f"#define {'cuda' + name:<24}hip{name}\n" for name in names)

    old = header("EventRecord", "Free", "Malloc")
    new = {
        f"cuda{n}".encode(): f"hip{n}".encode() for n in ("EventCreate", "EventQuery", "FreeAsync")
    }
    remedy = add_aliases({"hip.h": source(old)}, new)
    expected = header("EventCreate", "EventQuery", "EventRecord", "Free", "FreeAsync", "Malloc")
    assert (applied(old, remedy), remedy.doubt) == (expected, "")
    assert "`hipFoo`" in add_aliases({"hip.h": source(old)}, {b"cudaFoo": b"hipFoo"}).doubt


@pytest.mark.parametrize(
    "text",
    [
        "<#include <nv.h>\n>int x;\n",
        "void f() {\n  a();\n<  nv(1,\n     2);\n>  b();\n}\n",
        "int x;\n<int f() {\n  int v = nv();\n  return v;\n}\n>",
        "namespace n {\n<void f(bool b) {\n  if (b)\n    nv();\n  c();\n}\n>}\n",
    ],
)
def test_a_guard_takes_whole_statements(text):
    head, rest = text.split("<", 1)
    body, tail = rest.rsplit(">", 1)
    plain = head + body + tail
    line = plain[: plain.index("nv")].count("\n")
    remedy = guard_lines("k.cu", source(plain), [line], "USE_ROCM")
    assert applied(plain, remedy) == f"{head}#ifndef USE_ROCM\n{body}#endif\n{tail}"
    assert remedy.doubt
