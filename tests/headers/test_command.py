import pytest

from tests.support.fork import BRANCH
from tests.support.texts import HEADER

AMD = b"Advanced Micro Devices"
CODE = HEADER + "".join(f"x{number} = 0\n" for number in range(12))


@pytest.fixture
def merged(fork):
    """The merge touches both.py. The fork alone changed fork.py, and upstream upstream.py."""
    ours, theirs = CODE.replace("x1 = 0", "x1 = 1"), CODE.replace("x9 = 0", "x9 = 9")
    fork.diverge(
        {"both.py": CODE, "fork.py": CODE, "upstream.py": CODE},
        {"both.py": ours, "fork.py": ours},
        {"both.py": theirs, "upstream.py": theirs},
    )
    return fork


def stamped(fork):
    return {path for path in fork.paths() if AMD in fork.show(path)}


def test_a_merge_stamps_only_what_it_touches_and_all_covers_the_rest(merged):
    merged.merge()
    assert stamped(merged) == {"both.py"}
    assert merged.ifu("headers", "--check", "--branch", BRANCH).status == 0
    assert merged.ifu("headers", "--check", "--all", "--branch", BRANCH).status == 1

    merged.ifu("headers", "--all", "--branch", BRANCH)

    assert stamped(merged) == {"both.py", "fork.py"}


def test_a_fix_up_gets_its_header_in_a_commit_of_its_own(merged):
    merged.merge()
    merged.git("checkout", "-q", BRANCH)
    fix = merged.commit({"upstream.py": CODE + "fixed = True\n"})
    outcome = merged.ifu("headers", "--check")
    assert (outcome.status, "upstream.py" in outcome.out) == (1, True)

    merged.ifu("headers")
    merged.ifu("headers")

    assert merged.git("rev-parse", "HEAD^") == fix
    assert stamped(merged) == {"both.py", "upstream.py"}
    assert merged.git("status", "--porcelain") == ""


def test_named_files_are_edited_and_nothing_is_committed(merged):
    tip = merged.git("rev-parse", "HEAD")
    merged.write({"new.cu": "int x;\r\n", "other.cu": "int y;\n"})

    merged.ifu("headers", merged.path / "new.cu", "--upstream", "upstream")

    assert (merged.path / "new.cu").read_bytes().endswith(b"reserved.\r\nint x;\r\n")
    assert AMD not in (merged.path / "other.cu").read_bytes()
    assert merged.git("rev-parse", "HEAD") == tip


@pytest.mark.parametrize(("flags", "config"), [(["--no-headers"], None), ([], "extends: pytorch")])
def test_headers_can_be_off(merged, flags, config):
    merged.merge(*flags, config=config)
    assert stamped(merged) == set()


def test_a_branch_cut_after_the_landing_gets_no_commit(merged):
    merged.merge()
    merged.git("merge", "-q", "--no-ff", BRANCH)
    merged.git("checkout", "-qb", "feature")
    tip = merged.commit({"new.cu": "int x;\n"})

    merged.ifu("headers")

    assert (merged.git("rev-parse", "HEAD"), merged.git("status", "--porcelain")) == (
        tip,
        "M new.cu",
    )
