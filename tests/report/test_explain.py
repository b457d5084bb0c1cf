"""Context from real histories, through the command line."""

import pytest

from ifu.config.load import load_preset
from ifu.forge.address import find_links
from ifu.git.repo import Repo
from ifu.history.planning.plan import Request, make_plan
from ifu.merge.merge import MergeOptions, predict
from ifu.model.objects import Change
from ifu.report.areas import by_area
from ifu.report.explain import explain
from ifu.session import Session
from tests.support.fork import BRANCH, SIDES, Fork
from tests.support.reports import commit
from tests.support.texts import MANUAL, conflicting, lines

KERNEL = """\
#include <cuda.h>

namespace ops {
void Gemm::launch(int grid) {
  prepare();
#ifndef USE_ROCM
  check();
  run(grid);
  wait();
#endif
}
}
"""


def reported(fork, *options):
    return fork.ifu("report", *SIDES, "--format", "json", *options, config=MANUAL).json


def subjects(commits):
    return [commit["subject"] for commit in commits]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_hunk_has_its_place_its_commits_its_owner_and_both_patches(fork, line_end):
    def kernel(call, include="cuda"):
        text = KERNEL.replace("run(grid)", call).replace("cuda.h", f"{include}.h")
        return {"src/a b.cu": text.replace("\n", line_end)}

    fork.diverge(
        kernel("run(grid)") | {".github/CODEOWNERS": "* @nvidia\n"},
        kernel("run(grid, 64)") | {".github/CODEOWNERS": "src/ @amd/kernels\n"},
        kernel("run(grid, stream)"),
    )
    fork.commit(kernel("run(grid, stream)", "other"), "Elsewhere in the file", on="upstream")
    (conflict,) = reported(fork)["conflicts"]
    assert conflict["function"] == "Gemm::launch"
    assert conflict["guard"] == "#ifndef USE_ROCM (CUDA only)"
    assert conflict["owners"] == ["@amd/kernels"]
    assert subjects(conflict["upstream_commits"]) == ["Upstream's change"]
    assert [(c["subject"], c["author"]) for c in conflict["fork_commits"]] == [
        ("The fork's change", "Test")
    ]
    assert conflict["fork_patch"] == "-  run(grid);\n+  run(grid, 64);\n"
    assert conflict["upstream_patch"] == "-  run(grid);\n+  run(grid, stream);\n"


def test_a_renamed_file_keeps_both_histories(fork):
    fork.diverge({"old.txt": lines()}, {"old.txt": lines((3, "f"))}, {"old.txt": lines((3, "u"))})
    fork.commit({"old.txt": None, "new.txt": lines((3, "u"))}, "Rename", on="upstream")
    (conflict,) = reported(fork)["conflicts"]
    assert subjects(conflict["fork_commits"]) == ["The fork's change"]
    assert subjects(conflict["upstream_commits"]) == ["Upstream's change"]


def test_a_conflict_without_markers_shows_what_would_be_lost(fork):
    fork.diverge({"a.txt": lines()}, {"a.txt": lines((3, "f"))}, {"a.txt": None})
    (conflict,) = reported(fork)["conflicts"]
    assert "-line 3\n+f\n" in conflict["fork_patch"]
    assert conflict["upstream_patch"].endswith("+no file\n")
    assert subjects(conflict["upstream_commits"]) == ["Upstream's change"]


def test_a_mass_reformat_is_named(fork):
    def files(text, number=12):
        return {f"{n}.txt": lines((3, text)) + f"file {n}\n" for n in range(number)}

    fork.diverge(files("base"), files("fork"), files("fix", 2))
    reformat = fork.commit(files("reformatted"), "Reformat", on="upstream")
    found = [(c["subject"], len(c["conflicts"]), c["alone"]) for c in reported(fork)["culprits"]]
    assert found == [("Reformat", 12, 10), ("Upstream's change", 2, 0)]
    assert f"To merge {reformat[:10]} on its own" in fork.ifu("report", *SIDES, config=MANUAL).out


def hand_edits(fork):
    found = fork.ifu("status", "--branch", BRANCH, "--format", "json", "-v", config=MANUAL).json
    return found["hand_edits"]


def test_the_hand_made_part_leaves_out_upstreams_lines_and_ifus(fork):
    conflicting(fork).commit({"big.txt": lines(count=500)}, on="upstream")
    fork.merge(config=MANUAL)
    assert hand_edits(fork) == []
    fork.commit({"a.txt": lines((3, "both"))}, "Settle it", on=BRANCH)
    (edit,) = hand_edits(fork)
    assert (edit["subject"], edit["files"], edit["added"], edit["removed"]) == (
        "Settle it",
        1,
        1,
        7,
    )


def test_a_merge_made_by_hand_shows_only_its_resolution(fork):
    conflicting(fork).commit({"big.txt": lines(count=500)}, on="upstream")
    fork.git("checkout", "-qb", BRANCH)
    fork.git("merge", "upstream", check=False)
    fork.commit({"a.txt": lines((3, "both"))}, "Merge by hand")
    (edit,) = hand_edits(fork)
    assert (edit["files"], edit["added"]) == (1, 1)
    assert "\n-=======\n-u\n" in edit["patch"]


@pytest.fixture
def session_in():
    repos = []

    def opened(path):
        repos.append(Repo(path))
        return Session(repos[-1], load_preset("rocm"))

    yield opened
    for repo in repos:
        repo.close()


def test_a_blobless_clone_fetches_in_batches_and_only_once(fork, tmp_path, session_in, monkeypatch):
    conflicting(fork).git("config", "uploadpack.allowFilter", "true")
    for number in range(6):
        fork.commit({"a.txt": lines((3, f"u{number}"))}, on="upstream")
    clone = Fork(tmp_path / "clone", fork.path.as_uri(), "--bare", "--filter=blob:none")
    batches, fetch = [], Repo.fetch_objects
    monkeypatch.setattr(Repo, "fetch_objects", lambda *args: batches.append(1) or fetch(*args))
    session = session_in(clone.path)
    report = predict(session, make_plan(session, Request("dev", "upstream")), MergeOptions())
    batches.clear()
    explained = explain(session, report)
    assert len(explained.context(report.conflicts[0]).upstream_commits) == 7
    assert explain(session, explained) == explained
    assert len(batches) <= 1


def test_links_come_from_the_remotes_without_their_passwords(fork, session_in):
    fork.git("remote", "add", "origin", "https://me:secret@example.ghe.com/amd/fork.git")
    fork.git("remote", "add", "upstream", "/a/folder")
    links = find_links(session_in(fork.path))
    assert (links.fork, links.upstream) == ("https://example.ghe.com/amd/fork", "")


def test_a_crowded_folder_is_split_and_tests_follow_their_code():
    def changing(*paths):
        return commit()._replace(changes=tuple(Change(path, None, None, path) for path in paths))

    commits = [changing("te/jax/a.py", "tests/a.py", "tests/b.py")] * 10
    commits += [changing("te/torch/a.py")] * 8 + [changing("docs/a/b.md"), changing("setup.py")]
    found = [(area.folder, len(area.commits)) for area in by_area(commits)]
    assert found == [("te/jax/", 10), ("te/torch/", 8), ("(top level)", 1), ("docs/", 1)]
