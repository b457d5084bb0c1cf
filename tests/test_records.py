import pytest

from ifu.errors import IfuError
from ifu.history.records import Record, commit_message, read_records

VERSION_1 = """\
Merge upstream main into dev

Ifu-Version: 1
Ifu-Kind: merge
Ifu-Tree: t
Ifu-Fork: f
Ifu-Upstream: u
Ifu-Base: b
Ifu-Target: dev
Ifu-Source: main
Ifu-Options: no-headers
Ifu-Left: 3fa9c1 00aa11
Ifu-Settled: 77bb22 took fork
"""
RECORD = Record(
    "merge",
    "t",
    "f",
    "u",
    "b",
    "dev",
    "main",
    ("no-headers",),
    ("3fa9c1", "00aa11"),
    (("77bb22", "took fork"),),
)


def test_version_1_is_written_and_read_whole():
    assert commit_message("Merge upstream main into dev", "", RECORD) == VERSION_1
    assert read_records(VERSION_1) == [RECORD]


def test_records_survive_a_squash_that_indents_them():
    quoted = "".join(f"    {line}\r\n" for line in VERSION_1.splitlines())
    assert read_records(f"Squashed\n\n{quoted}\n{quoted}") == [RECORD, RECORD]


def test_a_newer_record_asks_for_an_upgrade():
    with pytest.raises(IfuError, match="version 2"):
        read_records(VERSION_1.replace("Version: 1", "Version: 2"))
