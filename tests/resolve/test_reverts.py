"""A change or a pin that one side took back is never brought in again unasked."""

import pytest

from tests.support.fork import Fork, Submodule

PAD = "".join(f"pad{n} = {n}\n" for n in range(8))


def history(fork, content, base, own, upstream):
    fork.diverge(content(base), content(own[0]), content(upstream[0]))
    for branch, versions in (("dev", own), ("upstream", upstream)):
        for version in versions[1:]:
            fork.commit(content(version), on=branch)


def decision(fork, *args):
    (conflict,) = fork.merge("--no-headers", *args)["conflicts"]
    return conflict["state"], " ".join(each["reason"] for each in conflict["candidates"])


def call(arguments):
    return {"a.py": f"run({arguments})\n{PAD}"}


@pytest.mark.parametrize(
    ("own", "upstream", "doubt"),
    [
        (["a, pad"], ["a, pad", "a", "a, split"], "undid"),
        (["a, pad, wave"], ["a, pad, wave", "b, pad"], "undid"),
        (["a, pad"], ["a, pad", "a", *(f"a, v{n}" for n in range(30))], "undid"),
        (["a, IS_HIP_EXTENSION"], ["a, IS_HIP_EXTENSION", "a, is_hopper"], "check for ROCm"),
        (["a, pad", "a, split", "a, pad"], ["a, pad", "a, split"], "took it back"),
        (["b, split", "a, pad"], ["a, pad", "a, split", "c, split"], "took it back"),
        (["a, pad"], ["a, pad", "a", "a, pad", "a, split"], ""),
        (["a, draft", "a, pad"], ["a, pad", "a, split"], ""),
    ],
)
def test_a_shared_change_gives_way_only_if_nobody_went_back(fork, own, upstream, doubt):
    history(fork, call, "a", own, upstream)
    state, reasons = decision(fork)
    assert (state == "applied") == (not doubt)
    assert doubt in reasons


@pytest.mark.parametrize(
    ("copied", "later", "is_applied"),
    [
        (True, "z, b, c, d", True),
        (False, "z, b, c, d", False),
        (True, "z, b", False),
        (True, "a, z", False),
        (True, "p(q, r), s(t, u)", True),
    ],
)
def test_upstream_may_trim_what_the_fork_only_copied(fork, monkeypatch, copied, later, is_applied):
    change = call("a, b, c, d, e")
    fork.commit(call("a"))
    fork.git("branch", "upstream")
    for day, branch in enumerate(("upstream", "dev") if copied else ("dev", "upstream"), 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{1780000000 + 86400 * day} +0000")
        fork.commit(change, on=branch)
    fork.commit(call(later), on="upstream")
    assert (decision(fork)[0] == "applied") == is_applied


def test_deleting_what_the_fork_only_moved_is_no_revert(fork):
    history(fork, call, "z, a, b", ["a, b, z"], ["a, b, z", "a, b"])
    assert decision(fork)[0] == "applied"


def test_a_change_is_found_in_any_of_upstreams_versions(fork):
    history(fork, call, "a", ["pad"], ["pad" if n == 9 else f"v{n}" for n in range(30)])
    assert decision(fork)[0] == "applied"


def test_a_branch_that_upstream_discarded_does_not_count(fork):
    fork.diverge(call("a"), call("a, pad"), call("a, split"))
    fork.git("checkout", "-q", "-b", "topic", "upstream~1")
    fork.commit(call("a, pad"))
    fork.git("checkout", "-q", "upstream")
    fork.git("merge", "-q", "-s", "ours", "topic", "-m", "Merge")
    fork.git("checkout", "-q", "dev")
    state, reasons = decision(fork)
    assert state != "applied"
    assert "did not keep" in reasons


def test_what_the_fork_took_back_is_found_under_the_files_old_name(fork):
    history(fork, call, "a", ["a, split", "a, pad"], ["a"])
    for arguments in ("a, pad", "a, split"):
        fork.commit({"a.py": None, "b.py": call(arguments)["a.py"]}, on="upstream")
    assert "took it back" in decision(fork)[1]


def test_the_forks_indentation_is_not_dropped(fork):
    history(fork, lambda line: {"a.cu": line}, "f(a);\n", ["  f(b);\n"], ["f(b);\n", "f(c);\n"])
    assert decision(fork)[0] != "applied"


@pytest.mark.parametrize(
    ("own", "upstream", "is_applied"),
    [("2", "23", True), ("2", "213", False), ("2", "2123", True), ("232", "234", False)],
)
def test_a_binary_follows_upstream_on_the_same_terms(fork, own, upstream, is_applied):
    history(fork, lambda n: {"k.bin": f"\0{n}"}, "1", own, upstream)
    assert (decision(fork)[0] == "applied") == is_applied


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("one", "other", "is_applied"),
    [
        pytest.param([0], [3], False, id="back from the base"),
        pytest.param([0], [0, 3], False, id="both back, and one on again"),
        pytest.param([3, 2], [2, 4], False, id="forward and back"),
        pytest.param([2, 3, 2], [2, 3, 4], False, id="followed and back"),
        pytest.param([2], [2, 1, 4], False, id="reverted by the other side"),
        pytest.param([2, 1, 2], [2, 1, 2, 4], True, id="reverted and landed again"),
    ],
)
def test_a_held_back_pin_with_and_without_the_submodule(
    fork, tmp_path, one, other, is_applied, mirrored
):
    lib = Fork(tmp_path / "lib")
    pins = [{"lib": Submodule(lib.commit({"n": str(n)}))} for n in range(5)]
    fork.commit(pins[0])
    history(fork, pins.__getitem__, 1, *((other, one) if mirrored else (one, other)))
    expected = "applied" if is_applied else "proposed"
    assert decision(fork, "--branch", "blind")[0] == expected
    fork.git("clone", "-q", "--bare", str(lib.path), ".git/modules/lib")
    assert decision(fork)[0] == expected
