import ast
import random
import re

import pytest

from ifu.model.sides import Sides
from ifu.resolve.context import Offer
from ifu.resolve.loss import checked_for_loss
from ifu.resolve.verify import verify
from ifu.syntax.check import syntax_error
from ifu.syntax.guards import open_brackets, view
from ifu.text.align import as_hunk
from ifu.text.markers import format_hunk, holds_markers
from tests.support.resolver import preset, settle


@pytest.mark.parametrize(
    ("path", "fork", "upstream", "fault"),
    [
        ("a.py", "def f():\n    return 1\n", "def f():\n    yield\n", "repeats the definition `f`"),
        ("a.json", '{"a": 1}\n', '{"b": 2}\n', "does not parse"),
        ("a.yaml", "a: 1\n", "a: 2\n", "repeats the key `a`"),
    ],
)
def test_a_result_that_fails_leaves_the_conflict(path, fork, upstream, fault):
    result = settle(path, "", fork, upstream, use=("keep-both",))
    assert result.decision.state == "open"
    assert fault in result.declined["keep-both"]


@pytest.mark.parametrize(("head", "tail"), [("#if {}", "#endif"), ("if ({}) {{", "}")])
def test_c_must_balance(head, tail):
    sides = (f"{head.format(name)}\nwork();\n{tail}\n" for name in "ABC")
    result = settle("a.cu", *sides, use=("keep-both", "take-fork"))
    assert result.states == [("applied", "take-fork")]
    assert "failed verification" in result.declined["keep-both"]


def test_answers_that_pass_alone_must_also_pass_together():
    text = "{}\n\nx = 1\ny = 2\n\n{}\n"
    fork, upstream = text.format("import f", "import os"), text.format("import os", "pass")
    base = text.format("import a", "import b")
    result = settle("a.py", base, fork, upstream, use=("keep-both",))
    assert sorted(state for state, _ in result.accepted.states) == ["applied", "open"]


def test_a_file_that_a_parent_breaks_need_not_parse():
    result = settle("a.py", "print 1\n", "print 2\n", "print 3\n", use=("keep-both",))
    assert result.text == "print 2\nprint 3\n"


def test_a_duplicate_from_gits_clean_merge_blocks_no_answer():
    base = "a = 1\n\nb = 1\n\nc = 1\n"
    fork, upstream = "import os\n" + base.replace("b = 1", "b = 2"), base.replace("b = 1", "b = 3")
    result = settle("a.py", base, fork, upstream + "import os\n", use=("take-fork",))
    assert result.decision.state == "applied"


def test_a_persons_answer_is_verified_while_other_hunks_have_markers():
    sides, guards = Sides(b"", b"a = 1\nb = 1\n", b"a = 2\nb = 2\n"), preset().guards
    rest = format_hunk(Sides(b"", b"b = 1\n", b"b = 2\n"))
    assert verify("a.py", sides, b"a = 3\n" + rest, guards) is None
    assert "does not parse" in verify("a.py", sides, b"a = = 3\n" + rest, guards)
    assert "stray conflict marker" in verify("a.py", sides, b">>>>>>> upstream\n", guards)


def test_a_claim_to_lose_nothing_is_checked():
    sides = Sides(b"link(a)\n", b"  link(a)\n", b"link(a nvrtc)\n")
    offer = checked_for_loss(sides, Offer(b"  link(a)\n", "", lossless=True))
    assert not offer.lossless
    assert "`nvrtc`" in offer.doubt


def generated(rng, language):
    """Three versions of a file. The fork adds guards, and every new word is unique."""
    words = (f"w{number}" for number in range(1000))
    python = language == "python"

    def call(indent=1):
        return f"{'    ' * indent}{next(words)}({next(words)}){'' if python else ';'}\n"

    def edited(lines, share):
        for line in lines:
            roll = rng.random() / share
            if roll < 0.3:
                yield line.replace(")", f", {next(words)})")
            elif roll < 0.6:
                yield from rng.sample([line, call()], 2)
            elif roll < 0.8:
                yield call()
            elif roll > 1:
                yield line

    def guarded(lines):
        start = rng.randrange(len(lines))
        end = rng.randint(start + 1, len(lines))
        arm = ["    " * python + line for line in lines[start:end]]
        if python:
            hip = f"    if IS_HIP_EXTENSION:\n{call(2)}    else:\n"
            head, tail = rng.choice([hip, "    if not IS_HIP_EXTENSION:\n"]), ""
        else:
            hip = f"#ifdef USE_ROCM\n{call()}#else\n"
            head, tail = rng.choice([hip, "#ifndef USE_ROCM\n"]), "#endif\n"
        return [*lines[:start], head, *arm, tail, *lines[end:]]

    texts = ["", "", ""]
    for number in range(rng.randint(1, 3)):
        base = [call() for _ in range(rng.randint(2, 6))]
        fork = list(edited(base, 0.15)) or base
        fork = guarded(fork) if rng.random() < 0.8 else fork
        for side, body in enumerate([base, fork, list(edited(base, 0.35)) or base]):
            head, tail = (f"def f{number}():", "\n") if python else (f"void f{number}() {{", "}\n")
            texts[side] += f"{head}\n{''.join(body)}{tail}\n"
    return texts


def words_of(text):
    return re.findall(r"\bw\d+", text)


@pytest.mark.parametrize(("path", "language"), [("a.py", "python"), ("a.cu", "c")])
def test_generated_merges_parse_and_lose_nothing_unreported(path, language):
    rng, guards, by_guards = random.Random(11), preset().guards, 0
    for _ in range(250):
        base, fork, upstream = texts = generated(rng, language)
        settled = settle(path, *texts)
        for result in (settled, settled.accepted):
            data = result.text.encode()
            applied = [d.candidates[0] for d in result.decisions if d.state == "applied"]
            reported = b"".join(line for c in applied for d in c.dropped for line in d.lines)
            added = set(words_of(fork + upstream)) - set(words_of(base))
            assert added <= set(words_of(result.text + reported.decode())), texts
            if applied and not holds_markers(data):
                assert syntax_error(path, data) is None, texts
                assert (
                    ast.parse(data)
                    if language == "python"
                    else not any(map(any, open_brackets(data, guards)))
                )
        if set(settled.states) == {("applied", "keep-guards")}:
            by_guards += 1
            cuda, old_cuda = (
                view(t.encode(), language, guards, "cuda").decode() for t in (settled.text, fork)
            )
            if words_of(old_cuda) == words_of(base):
                assert words_of(cuda) == words_of(upstream), texts
            hip = set(words_of(view(settled.text.encode(), language, guards, "hip").decode()))
            assert not hip & set(words_of(fork)) - set(
                words_of(view(fork.encode(), language, guards, "hip").decode())
            ), texts
    assert by_guards > 15


@pytest.mark.parametrize("path", ["a.py", "a.cu", "CMakeLists.txt", ".gitmodules", "a.txt"])
def test_files_in_any_state_are_decided_without_losing_a_side(path):
    rng = random.Random(5)
    lines = [
        *("#ifdef USE_ROCM\n", "#ifndef USE_ROCM\n", "#else\n", "#endif\n", "#include <a>\n"),
        *("if IS_HIP_EXTENSION:\n", "if not IS_HIP_EXTENSION: a\n", "else:\n", "    b(c,\n"),
        *("if(USE_CUDA)\n", "else()\n", "endif()\n", "  x.cu\n", '[submodule "a"]\n', "d)\n"),
        *("from m import (a,\n", "import n\n", "    e = 1\r\n", "\n", '"""\n', "/* \udcff\n"),
        *("# Copyright 2020 NVIDIA\n", "# This file was modified\n", "{\n", "}\n", "f \\\n"),
    ]

    def changed(base):
        result = list(base)
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(result))
            result[at : at + rng.randint(0, 2)] = rng.choices(lines, k=rng.randint(0, 3))
        return result

    for _ in range(400):
        base = rng.choices(lines, k=rng.randint(0, 8))
        texts = [
            "".join(t)[: rng.choice([None, None, -1])] for t in (base, changed(base), changed(base))
        ]
        result = settle(path, *texts)
        assert as_hunk([getattr(part, "sides", part) for part in result.parts]) == as_hunk(
            result.file.segments
        ), texts
