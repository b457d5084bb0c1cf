import pytest

from ifu.history.records import Record, commit_message, is_reworded, read_records
from ifu.model.errors import IfuError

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
    written = commit_message("Merge upstream main into dev", "", RECORD)
    assert written == VERSION_1.replace("Ifu-Options", "Ifu-Words: 6e7aba6a\nIfu-Options")
    assert read_records(written) == read_records(VERSION_1) == [RECORD]
    assert not is_reworded(VERSION_1)


@pytest.mark.parametrize(
    ("old", "new", "reworded"),
    [
        ("\n", "\r\n", False),
        ("\udce9", "\xe9", False),
        ("Merge", "Merged", True),
        ("\n\nIfu-Version", "\n\n\u6ce8\n\nIfu-Version", True),
        ("took fork\n", "took fork\nSigned-off-by: a <a@localhost>\n", True),
    ],
)
def test_what_counts_as_rewording(old, new, reworded):
    written = commit_message("Merge", "- caf\udce9.txt", RECORD)
    assert is_reworded(written.replace(old, new)) == reworded


def test_records_survive_a_squash_that_indents_them():
    quoted = "".join(f"    {line}\r\n" for line in VERSION_1.splitlines())
    assert read_records(f"Squashed\n\n{quoted}\n{quoted}") == [RECORD, RECORD]


def test_a_newer_record_asks_for_an_upgrade():
    with pytest.raises(IfuError, match="version 2"):
        read_records(VERSION_1.replace("Version: 1", "Version: 2"))
