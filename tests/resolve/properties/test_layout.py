"""`layout` and `reformat` against a model: a file is rows, each with a value and a spelling.

A row's spellings are in groups. Those of one group differ in layout alone; two groups differ in
spacing that has a meaning. The right merge has each side's values and groups.
"""

import random
import re
import tomllib
from itertools import product
from typing import NamedTuple

import pytest
import yaml

from ifu.model.sides import Sides
from tests.support import resolver
from tests.support.properties import Case, check_against_model, seeds
from tests.support.resolver import settle

ROWS = {
    "a.cu": [
        [["K<<<g, b>>>(V);\n", "K <<<g,b>>> (\n    V);\n"], ["K<< <g, b>> >(V);\n"]],
        [["#define K(x) x + V\n", "#define K(x) \\\n  x+V\n"], ["#define K (x) x + V\n"]],
        [["#define K \\\n  f(V);\n", "#define K f(V);\n"], ["#define K \\ \n  f(V);\n"]],
        [["int K = a - -V;\n", "int K = a- - V;\n\n"], ["int K = a --V;\n"]],
        [['auto K = f(L"s", V);\n', 'auto K = f( L"s",V );\n'], ['auto K = f(L "s", V);\n']],
        [["int K = V >> 2;\n", "int K=V>>2;\n"], ["int K = V > > 2;\n"]],
        [["float K = 1e+5 * V;\n", "float K = 1e+5*V;  \n"], ["float K = 1e +5 * V;\n"]],
        [['auto K = R"(a\nb)" + V;\n'], ['auto K = R"(a\n\nb)" + V;\n']],
        [["#include <K/a.h> // V\n", "# include<K/a.h>  // V\n"], ["#include <K/ a.h> // V\n"]],
    ],
    "a.py": [
        [["K = f(V, 'a')\n", 'K = f(\n    V,\n    "a",\n)\n'], ["K = f(V, 'a ')\n"]],
        [["K = (V,)\n", "K = ( V, )\n\n"], ["K = (V)\n"]],
        [["K = 'ab'[V]\n", 'K = "ab"[ V ]\n'], ["K = 'ab'[V,]\n"]],
        [["async def K():\n    await (V)\n"], ["async def K():\n    await (V,)\n"]],
        [["K = f(r'a', V)\n", "K=f(r'a',V)\n"], ["K = f(r 'a', V)\n"]],
        [["K = 1 + \\\n  V\n", "K = 1 + V\n"], ["K = 1 + \\ \n  V\n"]],
    ],
    "a.sh": [
        [["K \\\n  -DV\n", "\nK \\\n  -DV  \n"], ["K \\ \n  -DV\n"], ["K \\\n\n  -DV\n"]],
        [["cat <<K\nV\nK\n"], ["cat <<K\nV \nK\n"], ["cat <<K\n\nV\nK\n"], ["cat <<K\nV\nK \n"]],
        [["K='a\nb' V\n", "K='a\nb' V \n\n"], ["K='a \nb' V\n"]],
        [['K="$a\n$b" V\n', 'K="$a\n$b" V \n'], ['K="$a\n\n$b" V\n']],
    ],
    "CMakeLists.txt": [
        [['set(K -DA="b" V)\n', 'set (K\n  -DA="b"\n  V\n)\n'], ['set(K -DA= "b" V)\n']],
        [["set(K a\\ b V)\n", "set( K a\\ b V )\n"], ["set(K a \\ b V)\n"]],
    ],
    "a.yaml": [
        [["K: |\n  V\n  b\n"], ["K: |\n  V \n  b\n"], ["K: |\n  V\n\n  b\n"]],
        [["K: V\n  b\n", "K: V  \n  b\n"], ["K: V\n\n  b\n"]],
        [["K: [V]\n", "K: [V] \n\n"]],
    ],
    "a.toml": [[['K = """V\nb"""\n', '\nK = """V\nb""" \n'], ['K = """V \nb"""\n']]],
    "Makefile": [[["K = V\n"], ["K = V \n"]], [["K:\n\tV\n"], ["K:\n        V\n"]]],
    "Dockerfile": [[["RUN <<K\nV\nK\n"], ["RUN <<K\nV\nK \n"]], [["ENV K=V\n"]]],
    "a.md": [[["K V\nb\n"], ["K V  \nb\n"], ["K V\n\nb\n"]]],
    "a.patch": [[[" K\n \n+V\n"], [" K\n\n+V\n"], [" K\n \n+V \n"]]],
    "a.unknown": [[["K V\n"], ["K V\t\n"], ["K V\n\n"]]],
}
WITH_LAYOUT = ("a.cu", "a.py", "a.sh", "CMakeLists.txt", "a.yaml", "a.toml")


class Row(NamedTuple):
    groups: list
    group: int
    spelling: int
    value: str

    def text(self, number, spelling=None):
        spellings = self.groups[self.group]
        text = spellings[(self.spelling if spelling is None else spelling) % len(spellings)]
        return text.replace("K", f"k{number}").replace("V", f"{self.value}{number}")


def written(rows, spelling=None):
    return "".join(row.text(number, spelling) for number, row in enumerate(rows))


def versions(rng, path):
    """One side only changes spacing, with a meaning or without. The other changes values."""
    kinds = rng.choices(ROWS[path], k=rng.randint(1, 3))
    base = [Row(kind, rng.randrange(len(kind)), rng.randrange(2), "old") for kind in kinds]

    def respaced(row):
        if rng.random() < 0.3:
            return row._replace(group=rng.randrange(len(row.groups)))
        return row._replace(spelling=row.spelling + 1)

    edited = [row._replace(value="new") if rng.random() < 0.7 else row for row in base]
    edited = [respaced(row) if rng.random() < 0.2 else row for row in edited]
    return base, *rng.sample([list(map(respaced, base)), edited], 2)


def right_merges(base, fork, upstream):
    choices = []
    for number, (old, *sides) in enumerate(zip(base, fork, upstream, strict=True)):
        groups = {side.group for side in sides} - {old.group} or {old.group}
        value = min(side.value for side in sides)
        row = old._replace(group=min(groups), value=value)
        choices.append({row.text(number, n) for n in range(2)} if len(groups) == 1 else set())
    return {"".join(rows) for rows in product(*choices)}


def tidied_script(text):
    """Without the spaces after a command's last word, and the blank lines between commands."""
    text = re.sub(r"""((?:['"] |-D)\w+) +\n""", r"\1\n", text)
    return re.sub(r"\n+(?=k\d[ =]\S|cat)", "\n", text).strip("\n")


def bare(path):
    """A result may mix two spellings of one group, so each group's telltale is what counts."""
    telltales = {
        "a.cu": ("<<<", ">>>", ">>", "\\ \n", "--", 'L"', "e+", "a\nb", "/a.h", "(x)"),
        "a.py": ("\\ \n", "r'", "a '", 'a "'),
        "CMakeLists.txt": ('="', "a\\"),
    }
    readers = {
        "a.yaml": yaml.safe_load,
        "a.toml": tomllib.loads,
        "a.sh": tidied_script,
    }

    def meaning(text):
        signs = [text.count(sign) for sign in telltales[path]]
        signs.append(sum(text.count(f"#define k{n}(") for n in range(3)))
        tight = "".join(text.replace("\\\n", "").replace('"', "'").split())
        return signs, tight.replace("'a',)", "'a')")

    return readers.get(path, meaning)


@pytest.mark.parametrize("path", WITH_LAYOUT)
def test_layout_keeps_what_each_side_meant(path):
    def generate(rng):
        sides = versions(rng, path)
        return Case(path, *map(written, sides), right_merges(*sides))

    check_against_model("layout", generate, least_share=0.1, quick=150, meaning=bare(path))


@pytest.mark.parametrize("path", [path for path in ROWS if path not in WITH_LAYOUT])
def test_nothing_is_layout_in_a_language_that_ifu_cannot_read(path):
    conflicts = 0
    for seed in seeds(80):
        sides = versions(random.Random(seed), path)
        result = settle(path, *map(written, sides))
        conflicts += bool(result.states)
        assert ("applied", "layout") not in result.states, seed
        if result.states and all(state == "applied" for state, _ in result.states):
            assert result.text in right_merges(*sides), seed
    assert conflicts


@pytest.mark.parametrize("path", ["a.cu", "a.py", "CMakeLists.txt"])
def test_reformat_keeps_what_each_side_meant_even_if_the_formatter_does_not(path, monkeypatch):
    formatted = []
    monkeypatch.setattr(resolver.NoCommands, "reformatted", lambda self, path: formatted[-1])

    def generate(rng):
        base, fork, upstream = versions(rng, path)
        is_faulty = rng.random() < 0.3
        after = [[r._replace(group=0) if is_faulty else r for r in rows] for rows in (base, fork)]
        texts = [written(rows, spelling=1) for rows in (*after, upstream)]
        formatted.append(Sides(*(text.encode() for text in texts)))
        right = right_merges(base, fork, upstream)
        return Case(path, written(base, 0), written(fork, 0), texts[2], right)

    check_against_model(
        "reformat", generate, least_share=0.1, quick=150, meaning=bare(path), use=("reformat",)
    )
