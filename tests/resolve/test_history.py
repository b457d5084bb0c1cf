"""Strategies that read history, other files or a configured command, on real repositories."""

import json
import shlex
import sys

import pytest

from tests.support.fork import BRANCH, Fork, Submodule


def merged(fork, *args, config=None):
    report = fork.merge("--no-headers", *args, config=config)
    return [(conflict["state"], conflict["strategy"]) for conflict in report["conflicts"]], report


def rule(**keys):
    return json.dumps({"rules": [{"paths": "*", **keys}]})


def test_a_change_that_was_upstreamed_gives_way_to_its_successor(fork):
    text = "def f():\n    {}\n    return x\n".format
    fork.diverge(
        {"a.py": text("x = 1")}, {"a.py": text("x = clamp(1)")}, {"a.py": text("x = clamp(1)")}
    )
    fork.commit({"a.py": text("x = saturate(1, 2)")}, on="upstream")
    states, report = merged(fork)
    assert states == [("applied", "already-upstream")]
    assert fork.show("a.py").decode() == text("x = saturate(1, 2)")
    assert report["conflicts"][0]["candidates"][0]["dropped"][0]["lines"] == ["    x = clamp(1)\n"]


@pytest.mark.parametrize("arrives", [0, 14])
def test_a_shared_change_is_found_in_a_file_that_upstream_edits_often(fork, arrives):
    text = "def f():\n    x = {}\n    return x\n\n\nbuild = {}\n".format
    fork.diverge({"a.py": text(1, 0)}, {"a.py": text("clamp(1)", 0)}, {})
    for number in range(45):
        value = 1 if number < arrives else "clamp(1)" if number < 20 else "saturate(1, 2)"
        fork.commit({"a.py": text(value, number + 1)}, on="upstream")
    assert merged(fork)[0] == [("applied", "already-upstream")]
    assert fork.show("a.py").decode() == text("saturate(1, 2)", 45)


def test_a_closer_base_keeps_what_the_fork_added_to_a_cherry_pick(fork):
    picked = "x = launch(kernel, grid, block, stream)\n"
    fork.diverge({"a.py": "x = 0\n"}, {"a.py": picked.replace("(k", "(amd, k")}, {"a.py": picked})
    fork.commit({"a.py": picked.replace("stream", "queue")}, on="upstream")
    assert merged(fork, "--accept-proposals")[0] == [("applied", "already-upstream")]
    assert fork.show("a.py") == b"x = launch(amd, kernel, grid, block, queue)\n"


CLASH = [{"a.py": f"x = {n}\n\nkeep = 1\nthese = 2\n\ny = {n}\n"} for n in (1, 2, 3)]


def test_an_earlier_attempt_is_remembered(fork):
    fork.diverge(*CLASH)
    before = merged(fork, "--branch", "first-try")[1]["conflicts"]
    text = fork.show("a.py", "first-try").decode()
    fork.commit({"a.py": "x = 5\n" + text[text.index("\nkeep") :]}, on="first-try")
    states, report = merged(fork)
    assert [state for state, _ in states] == ["applied", "open"]
    assert states[0][1] == "remembered"
    assert fork.show("a.py").startswith(b"x = 5\n\nkeep")
    assert [c["id"] for c in report["conflicts"]] == [c["id"] for c in before]


def merge_by_hand(fork, files):
    fork.git("merge", "-q", "upstream", check=False)
    return fork.commit(files, "Merge upstream")


def test_a_conflict_that_comes_back_is_settled_as_in_the_earlier_merge(fork):
    base, own, theirs = ({"a.py": f"x = {n}\n"} for n in (1, 2, 3))
    fork.diverge(base, own, theirs)
    merge_by_hand(fork, {"a.py": "x = 5\n"})
    fork.commit(base, "Revert", on="upstream")
    merge_by_hand(fork, own)
    fork.commit(theirs, "Reland", on="upstream")
    assert merged(fork)[0] == [("applied", "remembered")]
    assert fork.show("a.py") == b"x = 5\n"


@pytest.mark.parametrize("side", ["fork", "upstream"])
def test_the_forks_habit_on_a_path_ranks_the_candidates(fork, side):
    fork.diverge(*({"a.py": f"x = {n}\n"} for n in (1, 2, 3)))
    merge_by_hand(fork, {"a.py": f"x = {2 if side == 'fork' else 3}\n"})
    fork.commit({"a.py": "x = 4\n"})
    fork.commit({"a.py": "x = 6\n"}, on="upstream")
    states, report = merged(fork)
    assert states == [("proposed", f"take-{side}")]
    assert "when this file last conflicted" in report["conflicts"][0]["reason"]


KERNEL = """\
void launch_softmax(Tensor input) {
  const int warp_size = 32;
  check_contiguous(input);
  run_softmax_kernel(input, warp_size);
}
"""
PORTED = KERNEL.replace(
    "  const int warp_size = 32;\n",
    "#ifdef USE_ROCM\n  const int warp_size = 64;\n#else\n  const int warp_size = 32;\n#endif\n",
)
OTHER = "".join(f"int unrelated_function_{n}();\n" for n in range(30))


@pytest.mark.parametrize("left_behind", ["int stays();\n", None])
def test_the_forks_edit_follows_code_that_upstream_moved(fork, left_behind):
    base, own = ({"all.cu": (left_behind or "") + text} for text in (KERNEL, PORTED))
    fork.diverge(base, own, {"all.cu": left_behind, "softmax.cu": OTHER + KERNEL})
    assert merged(fork, "--branch", "plain")[0] == [("proposed", "follow-move")]
    assert merged(fork, "--accept-proposals")[0] == [("applied", "follow-move")]
    assert fork.show("softmax.cu").decode() == OTHER + PORTED
    assert ("all.cu" in fork.paths()) == bool(left_behind)


def test_two_edits_that_need_the_same_place_are_not_both_applied(fork):
    second = KERNEL.replace("= 32", "= 16")
    moved = {"a.cu": None, "b.cu": None, "softmax.cu": OTHER + KERNEL}
    fork.diverge({"a.cu": KERNEL, "b.cu": KERNEL}, {"a.cu": PORTED, "b.cu": second}, moved)
    states, _ = merged(fork, config=rule(use="follow-move"))
    assert states == [("applied", "follow-move"), ("open", "manual")]


def test_keep_deleted_lists_the_lines_that_go(fork):
    fork.diverge({"a.md": "a\n"}, {"a.md": None}, {"a.md": "a\nnew\n"})
    states, report = merged(fork, config=rule(use="keep-deleted"))
    assert states == [("applied", "keep-deleted")]
    assert "a.md" not in fork.paths()
    dropped = report["conflicts"][0]["candidates"][0]["dropped"]
    assert dropped == [{"side": "upstream", "lines": ["new\n"]}]


def test_a_file_that_only_had_the_forks_header_goes_when_upstream_deletes_it(fork):
    stamped = "# Copyright (c) 2024, Advanced Micro Devices, Inc.\nx = 1\n"
    fork.diverge({"a.py": "x = 1\n"}, {"a.py": stamped}, {"a.py": None})
    assert merged(fork)[0] == [("applied", "header")]


def pin(digit):
    return {"lib": Submodule(str(digit) * 40)}


def test_the_pin_that_one_side_has_moved_past_loses(fork):
    fork.diverge(pin(1), pin(2), pin(2))
    fork.commit(pin(3), on="upstream")
    assert merged(fork)[0] == [("applied", "newest-pin")]
    assert fork.git("rev-parse", f"{BRANCH}:lib") == "3" * 40
    _, report = merged(fork, "--branch", "back", config=rule(use="take-fork"))
    assert "moves the pin backwards" in report["conflicts"][0]["reason"]


def test_a_pin_is_found_however_long_ago_upstream_had_it(fork):
    fork.diverge(pin(1), pin(2), pin(2))
    for number in range(30):
        fork.commit({"lib": Submodule(f"{number + 10}" * 20)}, on="upstream")
    assert merged(fork)[0] == [("applied", "newest-pin")]


def test_a_stale_pin_of_upstreams_is_pointed_out(fork):
    fork.commit(pin(1))
    fork.diverge(pin(2), pin(1), pin(3))
    states, report = merged(fork)
    assert states == [("proposed", "newest-pin")]
    assert "before the base" in report["conflicts"][0]["reason"]


def test_pins_are_ordered_by_the_submodules_own_history(fork, tmp_path):
    lib = Fork(tmp_path / "lib")
    first, second, third = (Submodule(lib.commit({"n": str(n)})) for n in range(3))
    fork.diverge({"lib": first}, {"lib": third}, {"lib": second})
    assert merged(fork, "--accept-proposals", "--branch", "blind")[0] == [("open", "manual")]
    fork.git("clone", "-q", "--bare", str(lib.path), ".git/modules/lib")
    assert merged(fork)[0] == [("applied", "newest-pin")]
    assert fork.git("rev-parse", f"{BRANCH}:lib") == third.sha


def script(tmp_path, source):
    (tmp_path / "tool.py").write_text(source)
    return shlex.join([sys.executable, str(tmp_path / "tool.py")])


UNWRAP = """
import pathlib, sys
for path in map(pathlib.Path, sys.argv[1:]):
    style = (pathlib.Path(path.parts[0]) / ".style").read_text()
    path.write_text(path.read_text().replace("(", style).replace(")", style))
"""
REFORMATTED = (
    {"-a b.py": "x = (1)\ny = (2)\n"},
    {"-a b.py": "x = (1)\ny = (7)\n"},
    {"-a b.py": "x = 1\ny = 2\n", ".style": ""},
)


def formatter(run):
    return f"formatters: [{{paths: '*.py', run: {run!r}, style_files: .style}}]"


def test_reformat_runs_upstreams_formatter_on_base_and_fork(fork, tmp_path):
    fork.diverge(*REFORMATTED)
    assert merged(fork, config=formatter(script(tmp_path, UNWRAP)))[0] == [("applied", "reformat")]
    assert fork.show("-a b.py") == b"x = 1\ny = 7\n"


def test_a_missing_formatter_is_reported_and_not_fatal(fork):
    fork.diverge(*REFORMATTED)
    states, report = merged(fork, config=formatter("no-such-formatter -i"))
    assert states[0][1] != "reformat"
    assert any("`no-such-formatter` is not installed" in note for note in report["notes"])


def test_regenerate_sees_the_merged_sources_and_no_token(fork, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "secret-token-value")
    versions = ("a\n", "a\nf\n", "a\nu\n")
    fork.diverge(*({"requirements.txt": text, "deps.lock": text.upper()} for text in versions))
    run = 'tr a-z A-Z < requirements.txt > "$IFU_PATH"; printf %s "$GITHUB_TOKEN" >> deps.lock'
    states, _ = merged(fork, config=rule(paths="deps.lock", use="regenerate", run=run))
    assert states == [("applied", "regenerate"), ("applied", "union")]
    assert fork.show("deps.lock") == b"A\nF\nU\n"


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        ('cat "$IFU_BASE" "$IFU_UPSTREAM" "$IFU_FORK" > "$IFU_RESULT"', b"x = 1\nx = 3\nx = 2\n"),
        ("echo 'x = 4'", b"x = 4\n"),
        ("echo 'x = = 4'", "does not parse"),
        ("echo '<<<<<<< ours'", "left conflict markers"),
        ("echo no luck >&2; exit 3", "exited with 3. no luck"),
        ("true", "printed nothing"),
        ("sleep 30", "did not finish in 1 s"),
    ],
)
def test_an_outside_resolver_goes_through_verification(fork, run, outcome):
    fork.diverge(*({"a.py": f"x = {n}\n"} for n in (1, 2, 3)))
    states, report = merged(
        fork, config=rule(use="command", run=run, timeout=1 if "sleep" in run else 60)
    )
    if isinstance(outcome, bytes):
        assert (states, fork.show("a.py")) == ([("applied", "command")], outcome)
    else:
        assert states == [("open", "manual")]
        assert outcome in report["conflicts"][0]["declined"][0]["reason"]
