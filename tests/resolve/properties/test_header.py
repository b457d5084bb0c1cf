"""`header` and stamping against a model of a file: directives, one comment, and code."""

import random
import re
from dataclasses import dataclass, replace

import pytest

from ifu.config.settings import HeaderSettings
from ifu.headers.plan import Stamp, stamped
from ifu.profile.header_habit import HeaderHabit
from tests.support.resolver import settle

MARKER = "This file was modified for portability to AMDGPU"
AMD = "Copyright (c) 2024, Advanced Micro Devices, Inc."
CASES = 250


@dataclass(frozen=True)
class Language:
    comment: str  # a pattern
    forms: tuple
    directives: tuple
    code: str


C_FORMS = ("//", "framed", "hanging", "tight", "each")
LANGUAGES = {
    "a.cu": Language(r"//.*|/\*(?s:.*?)\*/", C_FORMS, ("// -*- C++ -*-",), "int {};"),
    "a.css": Language(r"/\*(?s:.*?)\*/", C_FORMS[1:], ('@charset "utf-8";',), "{} {{}}"),
    "a.py": Language("#.*", ("#",), ("#!/usr/bin/python", "# coding: utf-8"), '"""{}"""'),
    "a.sh": Language("#.*", ("#",), ("#!/bin/sh", "# SPDX-License-Identifier: MIT"), "echo {}"),
    "Dockerfile.py": Language("#.*", ("#",), ("# syntax=a", "# escape=`"), "FROM {}"),
    "Makefile.hip": Language("#.*", ("#",), (), "{} = 1"),
    "a.yaml": Language("#.*", ("#",), ("#cloud-config",), "{}: 1"),
}


@dataclass(frozen=True)
class Model:
    path: str
    directives: tuple
    form: str
    notes: tuple
    code: tuple
    end: str

    @property
    def comment(self):
        if self.form in ("#", "//") or not self.notes:
            return [f"{self.form} {note}" for note in self.notes]
        if self.form == "each":
            return [f"/* {note} */" for note in self.notes]
        lines = [f" * {note}" for note in self.notes]
        if self.form == "framed":
            return ["/*", *lines, " */"]
        lines[0] = "/" + lines[0][1:]
        return [*lines, " */"] if self.form == "hanging" else [*lines[:-1], lines[-1] + " */"]

    @property
    def text(self):
        code = map(LANGUAGES[self.path].code.format, self.code)
        return "".join(line + self.end for line in (*self.directives, *self.comment, *code))


def some(rng, items):
    return tuple(item for item in items if rng.random() < 0.6)


def inserted(rng, items, new):
    at = rng.randint(0, len(items))
    return (*items[:at], *new, *items[at:])


def random_file(rng):
    path = rng.choice(sorted(LANGUAGES))
    language = LANGUAGES[path]
    notes = some(rng, ["Copyright 2023 NVIDIA", "Copyright (c) 2019 Tri Dao", "See LICENSE."])
    directives = language.directives[: rng.randint(0, 2)]
    end = rng.choice(["\n", "\n", "\r\n"])
    return Model(path, directives, rng.choice(language.forms), notes, ("a", "b"), end)


def edited_by_fork(rng, base):
    notes = inserted(rng, base.notes, rng.choice([(AMD,), (MARKER, AMD)]))
    if rng.random() < 0.2:
        notes = inserted(rng, notes, ["Modifications Copyright 2022 Microsoft"])
    if rng.random() < 0.2:
        notes = tuple(note.replace("2019", "2019-2021") for note in notes)
    return replace(base, notes=notes, code=("fork", "b") if rng.random() < 0.2 else base.code)


def edited_by_upstream(rng, base):
    language = LANGUAGES[base.path]
    edits = [
        lambda file: {"notes": tuple(note.replace("2023", "2025") for note in file.notes)},
        lambda file: {"notes": tuple(note.replace("See", "Read") for note in file.notes)},
        lambda file: {"notes": inserted(rng, file.notes, ["Copyright 2025 Meta"])},
        lambda file: {"directives": language.directives},
        lambda file: {"form": rng.choice(language.forms)},
        lambda file: {"code": ("upstream", *file.code)},
    ]
    for edit in rng.sample(edits, rng.randint(1, 3)):
        base = replace(base, **edit(base))
    return base


def comments_and_code(model, text):
    """By the model's own pattern. Directives must lead the text, and count as neither."""
    directives = "".join(line + model.end for line in model.directives)
    assert text.startswith(directives)
    rest, pattern = text.removeprefix(directives), LANGUAGES[model.path].comment
    return "\n".join(re.findall(pattern, rest)), re.sub(pattern, "", rest).split()


@pytest.mark.parametrize("seed", range(4))
def test_an_applied_header_holds_both_sides_notices_and_their_code(seed):
    rng, applied = random.Random(seed), 0
    for _ in range(CASES):
        base = random_file(rng)
        fork, upstream = edited_by_fork(rng, base), edited_by_upstream(rng, base)
        result = settle(base.path, base.text, fork.text, upstream.text, use=("header",))
        if set(result.states) != {("applied", "header")}:
            continue
        applied += 1
        comments, code = comments_and_code(upstream, result.text)
        first = {"a": fork.code[0]}
        wanted = replace(upstream, code=tuple(first.get(name, name) for name in upstream.code))
        assert code == comments_and_code(wanted, wanted.text)[1]
        gone = set(base.notes) - (set(fork.notes) & set(upstream.notes))
        for note in {*fork.notes, *upstream.notes}:
            assert len(re.findall(re.escape(note), comments)) == (note not in gone), note
        for note in set(fork.notes) & set(upstream.notes):
            if "Copyright" in note:
                was_above = fork.notes.index(AMD) < fork.notes.index(note)
                assert (comments.index(AMD) < comments.index(note)) == was_above
    assert applied > CASES // 10


@pytest.mark.parametrize("seed", range(4))
def test_stamping_adds_only_comments_and_only_once(seed):
    rng = random.Random(seed)
    for _ in range(CASES):
        file = random_file(rng)
        if rng.random() < 0.4:
            file = edited_by_fork(rng, file)
        marker, marker_first, below = rng.choice([MARKER, ""]), *rng.choices([True, False], k=2)
        habit = HeaderHabit(marker=marker, marker_first=marker_first, below=below)
        stamp = Stamp(HeaderSettings(), habit, 2026)
        before = file.text if rng.random() < 0.8 else file.text.removesuffix(file.end)

        once, refusal = stamped(file.path, before.encode(), b"old\n", stamp)

        comments, code = comments_and_code(file, once.decode())
        assert (code, refusal) == (comments_and_code(file, before)[1], "")
        notes = [note.replace("2024,", "2024-2026,") for note in file.notes]
        places = [comments.index(note) for note in notes]
        assert places == sorted(places)
        assert comments.count("Advanced Micro Devices") == 1
        assert comments.count(MARKER) == (MARKER in (marker, *file.notes))
        assert once.count(b"\n") == once.count(file.end.encode())
        assert stamped(file.path, once, b"old\n", stamp).data == once


def test_years_that_only_the_fork_changed_survive_a_reframed_comment():
    base = Model("a.cu", (), "tight", ("Copyright 2023 NVIDIA", "Copyright 2019 X"), ("a",), "\n")
    fork = replace(base, notes=(base.notes[0], AMD, "Copyright 2019-2021 X"))
    result = settle("a.cu", base.text, fork.text, replace(base, form="hanging").text)
    assert result.text == replace(fork, form="hanging").text
