"""Edits that fit as text, where a move or the order of two additions makes the result wrong."""

import random

import pytest

from tests.support.resolver import settle


def function(path, statements):
    """`a; b` becomes a function with those statements."""
    lines = statements.split("; ")
    if path.endswith(".py"):
        return "def run():\n" + "".join(f"    {x}\n" for x in ["begin()", *lines, "end()"])
    body = "".join(f"  {x};\n" for x in ["begin()", *lines, "end()"])
    return f"void run() {{\n{body}}}\n"


def settled(path, *sides):
    # A comment keeps every name in the file, so that the gate on removed names stays out of it.
    names = f"{'#' if path.endswith('.py') else '//'} {sides[0]}\n"
    return settle(path, *(names + function(path, side) for side in sides))


@pytest.mark.parametrize("path", ["a.py", "a.cu"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("base", "fork", "upstream"),
    [
        pytest.param("sync(s); load(x)", "load(x)", "load(x); sync(s)", id="deleted and moved"),
        pytest.param(
            "total = sync(stream, rows, mask); load(x)",
            "load(y)",
            "load(y); total = sync_all(stream, rows, mask)",
            id="deleted, and moved with an edit",
        ),
        pytest.param(
            "load(x); scale(out, rows, cols)",
            "load(x); check(x)",
            "load(x); check(x); scale(out, rows, cols, bias)",
            id="deleted and edited, beside a shared addition",
        ),
        pytest.param("copy(src, dst)", "copy(src)", "copy(dst, src)", id="argument"),
        pytest.param(
            "load(x); scale(x); store(x)",
            "scale(x); load(x); store(x)",
            "load(x); store(x); scale(x)",
            id="two moves",
        ),
        pytest.param(
            "load(rows, x); store(x)",
            "load(rows, x); round_up(x); store(x)",
            "load(cols, x); scale(x); store(x)",
            id="two additions at one place",
        ),
    ],
)
def test_a_person_decides(path, mirrored, base, fork, upstream):
    result = settled(path, base, *((upstream, fork) if mirrored else (fork, upstream)))
    assert {state for state, _ in result.states} - {"applied"}


@pytest.mark.parametrize(
    ("path", "base", "fork", "upstream", "doubt"),
    [
        (
            "a.py",
            "if ready:\n    pass\n",
            "if not ready:\n    pass\n",
            "if ready and warm:\n    pass\n",
            "one condition",
        ),
        ("a.cu", "a(x);\n", "if (hip) {\n  a(x);\n}\n", "a();\nb(x);\n", "statements or blocks"),
        ("a.cu", "one(x); two(x);\n", "two(x); one(x);\n", "one(y); two(x);\n", "swapped"),
    ],
)
def test_tokens_doubts(path, base, fork, upstream, doubt):
    decision = settle(path, base, fork, upstream, use=("tokens",)).decision
    [offer] = [each for each in decision.candidates if each.strategy == "tokens"]
    assert decision.state != "applied"
    assert doubt in offer.reason


@pytest.mark.parametrize(
    ("base", "fork", "upstream", "expected"),
    [
        pytest.param(
            "load(x); scale(x); store(x)",
            "scale(x); load(x); store(x)",
            "scale(x); load(x); store(x, rows)",
            "scale(x); load(x); store(x, rows)",
            id="the same move",
        ),
        pytest.param(
            "load(rows, x); store(x)",
            "load(rows, x); round_up(x); store(x)",
            "check(x); load(cols, x); store(x)",
            "check(x); load(cols, x); round_up(x); store(x)",
            id="additions on either side of an edit",
        ),
    ],
)
def test_what_is_clear_is_still_applied(base, fork, upstream, expected):
    assert settled("a.cu", base, fork, upstream).text.endswith(function("a.cu", expected))


def test_no_applied_hunk_revives_or_doubles_a_statement():
    """Each side deletes or moves some statements. Only what git left in one hunk is judged."""
    rng, applied = random.Random(8), 0
    base = [f"{name}(data)" for name in ("load", "scale", "round_up", "clamp", "store")]

    def edited():
        side = list(base)
        for _ in range(rng.randint(1, 2)):
            statement = side.pop(rng.randrange(len(side)))
            if rng.random() < 0.5:
                side.insert(rng.randint(0, len(side)), statement)
        return side

    for _ in range(600):
        fork, upstream = edited(), edited()
        result = settled("a.cu", *map("; ".join, (base, fork, upstream)))
        if [state for state, _ in result.states] == ["applied"]:
            applied += 1
            for statement in base:
                allowed = statement in fork and statement in upstream
                assert result.candidates[0].count(statement) <= allowed, (fork, upstream)
    assert applied > 20


@pytest.mark.parametrize(
    ("base", "fork", "upstream"),
    [
        pytest.param(
            "from ops import cast, warp_pad\n",
            "from ops import cast\n",
            "from ops import cast\nimport os\nfrom ops import warp_pad\n",
            id="a statement that upstream split",
        ),
        pytest.param(
            "from ops import warp_pad\n",
            "",
            "from ops import cast\nimport os\nfrom ops import warp_pad\n",
            id="a module's second statement",
        ),
        pytest.param(
            "import os\nimport warp_pad\n",
            "import amd\nimport os\n",
            "import warp_pad\nimport os\n",
            id="a line that moved into the hunk",
        ),
    ],
)
def test_an_import_that_the_fork_removed_is_not_applied_again(base, fork, upstream):
    result = settle("a.py", *(f"{side}\n\nrun()\n" for side in (base, fork, upstream)))
    applied = [each.candidates[0].text for each in result.decisions if each.state == "applied"]
    assert result.decisions
    assert b"warp_pad" not in b"".join(applied)


def test_a_comma_does_not_hide_that_a_line_was_removed():
    sides = ('"old": 1', '"new": true', '"old": 1,\n  "new": true')
    result = settle("a.json", *(f"{{\n  {side}\n}}\n" for side in sides))
    assert result.decision.state != "applied"
