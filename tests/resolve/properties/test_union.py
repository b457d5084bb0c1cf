"""Each side adds, removes, changes and moves the entries of a list. The model merges by entry."""

import random
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

import pytest

from ifu.model.sides import Sides
from ifu.text.align import as_hunk
from ifu.text.diff3 import merge3
from tests.support.properties import Case, check_against_model, seeds
from tests.support.resolver import settle

NAMES = ("alpha", "bravo", "delta", "echo", "golf", "hotel", "kilo")
PYTHON_TOPS = (
    "#!/usr/bin/env python\n",
    "# -*- coding: utf-8 -*-\n",
    "# SPDX-License-Identifier: MIT\n\n",
    '"""Layers."""\n\n',
    "from __future__ import annotations\n\n",
)


class Form(NamedTuple):
    path: str
    spellings: tuple[str, ...]  # of one entry. A list may hold only one of them
    frame: str = "{}"
    tops: tuple[str, ...] = ()  # what a side may put above the list
    is_ordered: bool = False


UNORDERED = {
    "imports": Form(
        "a.py",
        ("import {0}\n", "from cuda_ops import {0}\n", "import fast_{0} as {0}\n"),
        "{}\n\nrun()\n",
        PYTHON_TOPS,
    ),
    "imported names": Form(
        "a.py", ("    {0},\n", "    x as {0},\n"), "from m import (\n    z,\n{})\n"
    ),
    "exports": Form("a.py", ('    "{0}",\n',), "__all__ = [\n{}]\n"),
    "includes": Form(
        "a.cu", ('#include "{0}.h"\n',), "{}\nint x;\n", ("// Copyright (c) 2024, NVIDIA.\n\n",)
    ),
    "sources": Form("CMakeLists.txt", ("  {0}.cu\n", "  hip/{0}.hip\n"), "add_library(x\n{})\n"),
    "requirements": Form(
        "requirements.txt",
        (
            "{0}-lib==1\n",
            "{0}_LIB[fast]>=2\n",
            '{0}.lib==3; os_name == "posix"\n',
            "git+https://x.invalid/{0}-lib.git@v4\n",
        ),
        tops=("--index-url https://x.invalid/rocm\n", "-i https://x.invalid/cuda\n"),
    ),
    "ignored": Form(".gitignore", ("{0}/\n",)),
    "submodules": Form(
        ".gitmodules", ('[submodule "{0}"]\n\tpath = {0}\n', '[submodule "x/{0}"]\n\tpath = {0}\n')
    ),
}
ORDERED = {
    "arguments": Form("CMakeLists.txt", ("  {0}.h\n", "  {0}.h.in\n"), "configure_file(\n{})\n"),
    "libraries": Form("a.cmake", ("  lib{0}.a\n",), "target_link_libraries(x\n{})\n"),
    "a command": Form("a.cmake", ("  {0}.cu\n",), "add_custom_command(COMMAND gen\n{})\n"),
    "negations": Form(".gitignore", ("!{0}/\n",)),
    "owners": Form("CODEOWNERS", ("/{0}/ @team\n",)),
    "steps": Form("a.yaml", ("  - run: {0}\n",), "steps:\n{}"),
}


def edited(rng, base, form):
    """A list is a dict from an entry's name to its spelling."""
    entries = list(base.items())
    for _ in range(rng.randint(1, 3)):
        action = rng.choice(("add", "add", "add", "remove", "change", "move"))
        unused = [name for name in NAMES if name not in base and name not in dict(entries)]
        if action == "add" and unused:
            entry = (rng.choice(unused), rng.choice(form.spellings))
            entries.insert(rng.randint(0, len(entries)), entry)
        elif entries:
            name, spelling = entries.pop(at := rng.randrange(len(entries)))
            if action == "change":
                entries.insert(at, (name, rng.choice(form.spellings)))
            elif action == "move":
                entries.insert(rng.randint(0, len(entries)), (name, spelling))
    return dict(entries)


def agreed(base, fork, upstream):
    """What three versions of one thing merge to, in a list. It is empty for a clash."""
    return [upstream] if fork in (base, upstream) else [fork] if upstream == base else []


def written(form, top, entries):
    return top + form.frame.format("".join(way.format(name) for name, way in entries))


def right_texts(form, tops, lists):
    merged = {name: agreed(*(side.get(name) for side in lists)) for name in NAMES}
    if not all(merged.values()):
        return []
    kept = [(name, way) for name, (way,) in merged.items() if way]
    orders = [kept]
    if form.is_ordered:
        orders = [order for order in permutations(kept) if keeps_order(dict(order), lists)]
    return [written(form, top, order) for top in agreed(*tops) for order in orders]


def keeps_order(result, lists):
    """Each pair stands as the side that decided its order has it."""
    for one, other in combinations(result, 2):
        base, *sides = (
            list(side).index(one) < list(side).index(other) if {one, other} <= set(side) else None
            for side in lists
        )
        if False in ([side for side in sides if side not in (None, base)] or [base]):
            return False
    return True


def generate(form, rng):
    """One hunk holds every edit, so that git's clean merge is not on trial."""
    while True:
        base = {name: rng.choice(form.spellings) for name in rng.sample(NAMES, rng.randint(0, 3))}
        lists = Sides(base, edited(rng, base, form), edited(rng, base, form))
        tops = Sides("", *(rng.choice(("", "", rng.choice(form.tops or ("",)))) for _ in "fu"))
        texts = [written(form, top, side.items()) for top, side in zip(tops, lists, strict=True)]
        sides = Sides(*texts).map(str.encode)
        segments = merge3(sides)
        if sum(not isinstance(p, bytes) for p in segments) == 1 and as_hunk(segments) == sides:
            return Case(form.path, *texts, right_texts(form, tops, lists))


def meaning(form, text):
    """What stands at the top, and the entries in any order."""
    # Pip reads an option wherever it stands.
    top = next((top for top in form.tops if text.startswith(top) and top[0] != "-"), "")
    entries = []
    for line in text.removeprefix(top).replace("\n\t", " ").splitlines():
        module, _, names = line.rpartition(" import ")
        entries += [(module, name) for name in names.split(", ")]
    return top, sorted(entries)


@pytest.mark.parametrize("form", UNORDERED.values(), ids=UNORDERED)
def test_what_is_applied_has_the_models_entries(form):
    check_against_model(
        "union", partial(generate, form), least_share=0.2, quick=150, meaning=partial(meaning, form)
    )


@pytest.mark.parametrize("name", ["imports", "includes"])
def test_each_sides_order_survives(name):
    form = UNORDERED[name]
    form = form._replace(spellings=form.spellings[:1], tops=(), is_ordered=True)
    check_against_model("union", partial(generate, form), least_share=0.2, quick=150)


@pytest.mark.parametrize("form", ORDERED.values(), ids=ORDERED)
def test_a_list_whose_order_has_meaning_is_never_joined(form):
    for seed in seeds(40):
        case = generate(form, random.Random(seed))
        assert ("applied", "union") not in settle(*case[:4]).states, case
