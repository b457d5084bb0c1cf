from collections import namedtuple

import pytest

from ifu.config.settings import HeaderSettings
from ifu.headers.plan import Stamp, stamped
from ifu.profile.header_habit import HeaderHabit, read_habit
from tests.support.fork import BRANCH
from tests.support.profiles import profile_of

NV = "// Copyright (c) 2023, NVIDIA.\n"
MODS = "// Modifications Copyright (c) {} Advanced Micro Devices, Inc.\n"
BODY = "\nint a{};\nint b;\nint c;\nint d;\nint e{};\n"
File = namedtuple("File", "path data upstream")


def habit_of(files, settings):
    paths = {f"{number}/{file.path}": file for number, file in enumerate(files)}
    base = {path: file.upstream for path, file in paths.items() if file.upstream is not None}
    fork = {path: file.data for path, file in paths.items()}
    return read_habit(profile_of(base, fork).difference, settings)


def shared(header, upstream=NV):
    return File("a.cc", f"{header}int fork;\n".encode(), f"{upstream}int x;\n".encode())


def own(header):
    return File("a.cc", f"{header}int fork;\n".encode(), None)


def header_for(file, files, **chosen):
    settings = HeaderSettings(**chosen)
    stamp = Stamp(settings, habit_of(files, settings), 2026)
    once = stamped(*file, stamp).data
    assert stamped(file.path, once, file.upstream, stamp).data == once
    return once.decode().removesuffix("int fork;\n")


def test_a_fork_with_no_lines_of_its_own_gets_the_defaults():
    upstreams = NV + MODS.format(2020)
    files = [shared(NV), own(""), shared(NV + MODS.format(2024), upstreams)]
    assert habit_of(files, HeaderSettings()) == HeaderHabit()


@pytest.mark.parametrize(
    "header",
    [
        NV + MODS,
        MODS + NV,
        NV + "// Changed for ROCm\n" + MODS,
        NV + MODS + "// Contains the HIP port\n",
        "// SPDX-FileCopyrightText: {} Advanced Micro Devices, Inc.\n" + NV,
        "// Copyright (C) {} - present AMD Inc.\n" + NV,
        "// Copyright Advanced Micro Devices, Inc.\n" + NV,
        NV + "// Portions © {} ADVANCED MICRO DEVICES, INC. Copyright (c) reserved\n",
    ],
)
def test_a_bare_file_gets_what_most_files_have(header):
    files = [shared(header.format(2021)), shared(header.format(2024)), shared(NV)]
    odd = shared("// Copyright 2020 Advanced Micro Devices\n" + NV)
    assert header_for(shared(NV), [odd, *files]) == header.format(2026)


def test_fork_only_files_have_their_own_wording():
    plain = "// Copyright (c) {} Advanced Micro Devices, Inc.\n"
    files = [shared(NV + MODS.format(2020)), own(plain.format(2020))]
    assert header_for(own(""), files) == plain.format(2026)
    assert header_for(own(NV), files) == NV + MODS.format(2026)
    assert header_for(shared(NV), files[1:]) == plain.format(2026) + NV


@pytest.mark.parametrize("joiner", ["-", " - ", ", "])
def test_years_are_joined_as_the_fork_joins_them(joiner):
    files = [shared(NV + MODS.format(f"2019{joiner}2021"))]
    result = header_for(shared(NV + MODS.format(2024)), files)
    assert result == NV + MODS.format(f"2024{joiner}2026")


@pytest.mark.parametrize(
    "lines",
    [
        "// Copyright (c) 2024 Advanced Micro Devices, Inc.; (c) 2019 Tri Dao\n",
        MODS.format(2024) + "// Changes the tile size\n",
    ],
)
def test_what_is_said_of_one_file_does_not_spread(lines):
    result = header_for(shared(NV), [shared(lines + NV)])
    assert "Tri Dao" not in result
    assert "tile" not in result


def test_the_first_line_of_a_licence_is_no_marker():
    licence = "// Use, with or without modification, is allowed if\n// this text stays.\n"
    files = [shared(MODS.format(2024) + licence + NV)] * 2
    assert header_for(shared(NV), files) == MODS.format(2026) + NV


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"marker": "Ours too"}, NV + "// Ours too\n" + MODS.format(2026)),
        ({"position": "above"}, MODS.format(2026) + NV),
        ({"notice": "Parts by AMD, {year}"}, NV + "// Parts by AMD, 2026\n"),
        (
            {"holder": "Advanced Micro Devices Inc"},
            NV + MODS.format(2026).replace(", Inc.", " Inc"),
        ),
    ],
)
def test_settings_win_over_the_forks_files(chosen, expected):
    assert header_for(shared(NV), [shared(NV + MODS.format(2020))], **chosen) == expected


def test_every_command_follows_the_fork(fork):
    marked = NV + MODS.format("2020-present")
    fork.diverge(
        {name: NV + BODY.format("", "") for name in ("a.cc", "bare.cc")} | {"b.s": BODY},
        {
            "a.cc": marked + BODY.format(1, ""),
            "bare.cc": NV + BODY.format(1, ""),
            "b.s": "f" + BODY,
        },
        {
            "a.cc": NV.replace("2023", "2024") + BODY.format("", 2),
            "bare.cc": NV + BODY.format("", 2),
            "b.s": BODY + "u\n",
        },
    )

    fork.merge()

    assert fork.show("a.cc", BRANCH).decode() == marked.replace("2023", "2024") + BODY.format(1, 2)
    first, second, third = fork.show("bare.cc", BRANCH).decode().splitlines(keepends=True)[:3]
    assert (first, second[:17], third) == (NV, "// Modifications ", "\n")
    checked = fork.ifu("headers", "--check", "--all", "--branch", BRANCH)
    assert (checked.status, "b.s gets no header" in checked.out) == (0, True)
    audited = fork.ifu("audit", "--branch", BRANCH, "--format", "json").json
    notes = [(f["path"], f["severity"]) for f in audited["findings"] if f["check"] == "header"]
    assert notes == [("b.s", "note")]
    fork.ifu("init", "--upstream", "upstream")
    assert "# position: below" in (fork.path / "ifu.yaml").read_text()
