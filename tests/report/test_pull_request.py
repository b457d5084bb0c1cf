"""The pull request's body: its order, its links, and how it folds."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ifu.model.conflicts import Candidate, Dropped
from ifu.model.findings import AuditResult
from ifu.model.report import Area, HandEdit, Settled, Withheld
from ifu.report.folding import Foldable, Section, fold
from ifu.report.links import Links
from ifu.report.pull_request import pull_request_body
from tests.support.reports import LINKS, TIP, commit, conflict, finding, large_report, report, smoke

GITHUB_LIMIT = 65_536


def headings(body):
    return re.findall(r"(?m)^## (.*)", body)


def test_open_items_come_first_and_each_part_has_its_place():
    overruled = conflict(4, "applied", "docs/a.md")
    taken = Candidate("take-upstream", "", b"", dropped=(Dropped("fork", (b"ROCm note\n",)),))
    decision = replace(overruled.decision, strategy="take-upstream", candidates=(taken,))
    findings = (finding(), finding("warning", "lost-edit"), finding("note", "disabled"))
    body = pull_request_body(
        report(
            *(conflict(1), conflict(2, "proposed"), conflict(3, "applied", "b.cu")),
            replace(overruled, decision=decision),
            audit=AuditResult((*findings, finding("warning", "hazard"))),
            smoke=smoke("passed", "failed", "not run"),
            settled=(Settled("aaaaaa", "c.cu", "took fork"),),
            withheld=(Withheld("bbbbbb", ".github/workflows/ci.yml", "changed"),),
            headers=("b.cu",),
            hand_edits=(HandEdit(commit("Fix the build"), b"+fixed\n", 1, 1, 0),),
            areas=(Area("src/", (commit(), commit(number=5))),),
        ),
        LINKS,
        GITHUB_LIMIT,
    )
    assert headings(body) == [
        "Left to settle: 2 conflicts in 1 file",
        "To fix: 1 audit error",
        "To fix: 1 failed smoke step",
        "Dropped edits: 2 places",
        "Newly disabled on ROCm: 1 place",
        "To check: 1 other audit warning",
        "Resolved by rules: 2 conflicts in 2 files",
        "Settled by people: 1 conflict",
        "Made by hand: 1 commit, +1 -0",
        "Withheld: 1 path",
        "Headers: 1 file",
        "Smoke: 1 passed, 1 failed, 1 not run",
        "Upstream commits behind the most conflicts",
        "Upstream's 2 commits, by area",
    ]
    lines = body.split("\n")
    assert lines[1:4] == [
        f"rocm_base: {'f' * 40}",
        f"upstream_main: {'e' * 40}",
        "ifu_source_branch: main",
    ]
    assert "Land this with a merge commit" in body
    assert re.search(r"(?m)^- \[ \] .*src/kernel.cu.*owner `@amd/kernels`.*Porter", body)
    assert f"[line 20]({LINKS.fork}/blob/{TIP[:12]}/src/kernel.cu#L20)" in body
    assert "- `b.cu`: keep-guards, by rule `ifu.yaml:4`" in lines
    assert "  -ROCm note" in lines


@pytest.mark.parametrize("limit", [GITHUB_LIMIT, 20_000, 4_000])
def test_a_huge_merge_fits_with_its_true_totals(limit):
    huge = large_report()
    whole, body = (pull_request_body(huge, LINKS, most) for most in (None, limit))
    assert limit * 0.9 < len(body) <= limit < len(whole)
    assert headings(body) == headings(whole)
    assert body.count("<details>") == body.count("</details>")
    left = body.partition("## Left")[2].partition("\n## ")[0]
    listed = map(int, re.findall(r"(?m)^- \[ \] .* · (\d+) conflict", left))
    hidden = int(re.search(r"Not shown here: (\d+) conflict", left)[1])
    assert sum(listed) + hidden == len(huge.open_conflicts) == 667


def test_the_least_important_parts_fold_first():
    crowded = large_report(conflicts=30)
    body = pull_request_body(replace(crowded, audit=AuditResult()), LINKS, 20_000)
    assert all(f"`{conflict.id}`" in body for conflict in crowded.open_conflicts)
    assert "`src/`: 3,000 commits" in body
    assert "Change 2999" not in body


def test_open_conflicts_leave_room_for_errors_and_failures():
    body = pull_request_body(large_report(), LINKS, GITHUB_LIMIT)
    assert "cudnnCreate" in body
    assert "**failed** step2" in body


forms = st.lists(st.integers(1, 40), min_size=1, max_size=3).map(sorted)
items = st.builds(
    lambda sizes, size: Foldable(*("x" * n for n in sizes), size=size), forms, st.integers(1, 999)
)
turns = st.lists(st.integers(0, 9), min_size=3, max_size=3).map(sorted).map(tuple)
sections = st.builds(Section, st.just("head"), st.lists(items, max_size=20), st.just("item"), turns)


@given(st.lists(sections, min_size=1, max_size=5), st.integers(0, 1500))
def test_folding_never_passes_the_limit(some, limit):
    whole, folded = fold(some, None), fold(some, limit)
    assert len(folded) <= limit
    assert folded == whole or len(whole) > limit


def test_smoke_of_an_older_commit_says_so():
    body = pull_request_body(report(smoke=smoke("passed", on="9" * 40)), LINKS, None)
    assert "not the newest commit" in body
    assert "smoke has not run on the newest commit" in body


def test_links_fit_the_forge():
    gitea = Links("gitea", "http://127.0.0.1:3000/amd/fork")
    assert gitea.file("1a", "a b/(c).cu", 3).endswith("/src/commit/1a/a%20b/%28c%29.cu#L3")
    assert LINKS.file("1a", "caf\udce9.md", 3).endswith("/blob/1a/caf%E9.md?plain=1#L3")
    assert gitea.upstream_commit("2b") == gitea.commit("2b")
    assert Links().file("1a", "a.cu") == LINKS.file("", "a.cu") == ""
