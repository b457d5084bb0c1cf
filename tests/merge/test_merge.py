"""`ifu merge` and `ifu report` as a maintainer runs them."""

import pytest

from tests.support.fork import BRANCH, SIDES, Fork
from tests.support.texts import HEADER, MANUAL, conflicting, lines


def test_a_clean_merge_has_two_parents_and_touches_nothing_else(fork):
    fork.diverge({"a.txt": lines()}, {"a.txt": lines((1, "f"))}, {"a.txt": lines((9, "u"))})
    fork.write({"a.txt": "uncommitted\n", "staged.txt": "staged\n"})
    fork.git("add", "staged.txt")
    before = fork.git("rev-parse", "dev"), (fork.path / ".git/index").read_bytes()

    outcome = fork.ifu("merge", *SIDES)

    assert outcome.status == 0
    assert fork.git("rev-parse", f"{BRANCH}^@") == fork.git("rev-parse", "dev", "upstream")
    assert fork.show("a.txt").decode() == lines((1, "f"), (9, "u"))
    assert (fork.git("rev-parse", "dev"), (fork.path / ".git/index").read_bytes()) == before
    assert (fork.path / "a.txt").read_text() == "uncommitted\n"
    fork.git("fsck", "--strict")


def test_a_conflict_keeps_diff3_markers_and_exits_1(fork):
    outcome = conflicting(fork).ifu("merge", *SIDES, "--format", "json", config=MANUAL)

    [conflict] = outcome.json["conflicts"]
    assert (outcome.status, conflict["line"], conflict["state"]) == (1, 4, "open")
    markers = "<<<<<<< fork\nf\n||||||| base\nline 3\n=======\nu\n>>>>>>> upstream"
    assert fork.show("a.txt").decode() == lines((3, markers))


def test_nothing_new_makes_nothing(fork):
    fork.commit({"a.txt": "a\n"})
    fork.git("branch", "upstream")
    fork.commit({"b.txt": "b\n"})

    outcome = fork.ifu("merge", *SIDES)

    assert outcome.status == 0
    assert "nothing new" in outcome.out.lower()
    assert fork.git("branch", "--list", "*IFU*") == ""


def test_report_predicts_the_tree_and_writes_nothing(fork):
    code = HEADER + "".join(f"x{number} = 0\n" for number in range(12))
    fork.diverge(
        {"a.py": code, "b.txt": lines()},
        {"a.py": code.replace("x1 = 0", "x1 = 1"), "b.txt": lines((3, "f"))},
        {"a.py": code.replace("x9 = 0", "x9 = 9"), "b.txt": lines((3, "u"))},
    )
    before = sorted(fork.path.rglob("*"))

    predicted = fork.ifu("report", *SIDES, "--format", "json").json

    assert sorted(fork.path.rglob("*")) == before
    assert fork.merge()["tree"] == predicted["tree"] == fork.git("rev-parse", f"{BRANCH}^{{tree}}")
    assert fork.git("diff", "--name-only", f"{BRANCH}^", BRANCH) == "a.py"


def test_a_conflicts_line_counts_the_header_above_it(fork):
    fork.diverge(*({"a.py": f"{HEADER}\nimport os\nx = {n}\n"} for n in range(3)))

    [conflict] = fork.merge(config=MANUAL)["conflicts"]

    assert fork.show("a.py").split(b"\n")[conflict["line"] - 1] == b"<<<<<<< fork"
    assert b"Advanced Micro Devices" in fork.show("a.py")


def test_a_second_merge_changes_nothing_and_new_rules_replace_an_untouched_branch(fork):
    conflicting(fork).merge(config=MANUAL)
    first = fork.git("rev-parse", BRANCH)

    fork.merge(config=MANUAL)
    assert fork.git("rev-parse", BRANCH) == first

    fork.merge(config="rules: [{paths: '*', use: take-upstream}]")
    assert fork.show("a.txt").decode() == lines((3, "u"))


@pytest.mark.parametrize("how", ["commit", "amend", "reword"])
def test_peoples_work_is_never_replaced(fork, how):
    conflicting(fork).merge(config=MANUAL)
    fork.git("checkout", "-q", BRANCH)
    if how == "reword":
        fork.git("commit", "-q", "--amend", "--no-edit", "--trailer", "Note: keep a.txt's line 3")
    else:
        fork.write({"a.txt": lines((3, "both"))})
        fork.git("commit", "-qa", *(("--amend", "--no-edit") if how == "amend" else ("-m", "Fix")))
    theirs = fork.git("rev-parse", "HEAD")
    fork.git("checkout", "-q", "dev")

    assert fork.ifu("merge", *SIDES).status == (1 if how == "reword" else 0)
    fork.commit({"new.txt": "new\n"}, on="upstream")
    outcome = fork.ifu("merge", *SIDES)

    assert (outcome.status, "--update" in outcome.err) == (2, True)
    assert fork.git("rev-parse", BRANCH) == theirs


@pytest.mark.parametrize("name", ["dev", "upstream", "feature", "a..b", "-x"])
def test_other_branches_are_refused(fork, name):
    conflicting(fork).git("branch", "feature")
    before = fork.git("for-each-ref")

    assert fork.ifu("merge", *SIDES, f"--branch={name}").status == 2
    assert fork.git("for-each-ref") == before


def test_the_users_git_settings_change_nothing(fork, tmp_path):
    expected = conflicting(fork).ifu("report", *SIDES, "--format", "json").json["tree"]
    ran = tmp_path / "ran"
    fork.write({".gitattributes": "* merge=mine\n"})
    (fork.path / ".git/hooks").mkdir()
    hook = fork.path / ".git/hooks/reference-transaction"
    hook.write_text(f"#!/bin/sh\ntouch {ran}\n")
    hook.chmod(0o755)
    settings = {
        "merge.mine.driver": f"touch {ran}",
        "merge.conflictStyle": "merge",
        "merge.default": "union",
        "merge.renames": "false",
        "rerere.enabled": "true",
        "core.autocrlf": "true",
        "core.quotePath": "true",
        "color.ui": "always",
        "log.showSignature": "true",
        "commit.gpgSign": "true",
    }
    for key, value in settings.items():
        fork.git("config", "--global", key, value)

    assert fork.merge()["tree"] == expected
    assert not ran.exists()


def test_upstreams_attributes_name_no_driver(fork):
    conflicting(fork).commit({".gitattributes": "* merge=union\n"}, on="upstream")

    assert fork.merge(config=MANUAL)["conflicts"][0]["state"] == "open"


def test_it_commits_with_no_identity_configured(fork, monkeypatch):
    conflicting(fork).git("config", "user.useConfigOnly", "true")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.delenv(f"GIT_{role}_NAME")
        monkeypatch.delenv(f"GIT_{role}_EMAIL")

    fork.merge()

    assert fork.git("log", "-1", "--format=%an", BRANCH) == "ifu"


def test_commits_can_be_signed(fork, tmp_path):
    signer = tmp_path / "signer"
    signer.write_text(
        "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n"
        "printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n'\n"
    )
    signer.chmod(0o755)
    conflicting(fork).git("config", "gpg.program", str(signer))

    fork.merge(config="commits: {sign: true}")

    assert "gpgsig -----BEGIN PGP SIGNATURE" in fork.git("cat-file", "commit", BRANCH)
    assert fork.ifu("status", "--branch", BRANCH).status == 1


class TestFetching:
    @pytest.fixture
    def clone(self, tmp_path):
        upstream = Fork(tmp_path / "upstream")
        upstream.commit({"a.txt": "0\n"})
        origin = Fork(tmp_path / "origin", upstream.path)
        origin.commit({"fork.txt": "fork\n"})
        upstream.git("branch", "-m", "main")
        self.commits = {}
        for tag in ("v2.9", "v2.10", "v2.11rc1"):
            self.commits[tag] = upstream.commit({"a.txt": f"{tag}\n"})
            upstream.git("tag", "-a", "-m", tag, tag)
        upstream.commit({"a.txt": "main\n"})
        self.origin = origin
        return Fork(tmp_path / "clone", origin.path)

    def config(self, clone, ref):
        return f"upstream: {{url: {clone.path.with_name('upstream')}, ref: '{ref}'}}"

    @pytest.mark.parametrize(
        ("ref", "text"), [("main", "main"), ("HEAD", "main"), ("v2.9", "v2.9"), ("v2.*", "v2.10")]
    )
    def test_a_branch_a_tag_or_the_newest_matching_tag(self, clone, ref, text):
        assert clone.ifu("merge", config=self.config(clone, ref)).status == 0
        assert clone.show("a.txt").decode() == f"{text}\n"
        assert clone.git("tag") == ""

    @pytest.mark.parametrize("length", [8, 40])
    def test_a_commit(self, clone, length):
        clone.ifu("merge", config=self.config(clone, self.commits["v2.9"][:length]))
        assert clone.show("a.txt") == b"v2.9\n"

    def test_the_target_comes_from_the_forks_remote(self, clone):
        local = clone.git("rev-parse", "dev")
        newer = self.origin.commit({"newer.txt": "newer\n"})

        clone.ifu("merge", config=self.config(clone, "main"))

        assert clone.git("rev-parse", f"{BRANCH}^", "dev").split() == [newer, local]

    @pytest.mark.parametrize(
        ("ref", "text"), [("v2.9", "v2.9"), ("HEAD", "main"), ("main", "main")]
    )
    def test_a_name_that_the_fork_has_too_means_upstreams(self, clone, ref, text):
        clone.git("tag", "v2.9")
        clone.git("branch", "main")

        clone.ifu("merge", "--upstream", ref, config=self.config(clone, "main"))

        assert clone.show("a.txt").decode() == f"{text}\n"

    def test_a_misspelt_ref_gets_a_suggestion(self, clone):
        outcome = clone.ifu("merge", config=self.config(clone, "mian"))
        assert (outcome.status, "Did you mean `main`" in outcome.err) == (2, True)

    def test_an_unreachable_upstream_exits_3(self, clone, tmp_path):
        assert clone.ifu("merge", config=f"upstream: {{url: {tmp_path}/gone}}").status == 3


class TestWithholding:
    WORKFLOW = ".github/workflows/ci.yml"

    def test_changes_additions_and_deletions_stay_out(self, fork):
        old, new = ".github/workflows/old.yml", ".github/workflows/new.yml"
        fork.diverge(
            {self.WORKFLOW: "a: 0\n", old: "old: 1\n"},
            {self.WORKFLOW: "a: 1\n"},
            {self.WORKFLOW: "a: 2\n", old: None, new: "new: 2\n", "a.txt": "a\n"},
        )

        report = fork.merge()

        listed = {item["path"]: item["change"] for item in report["withheld"]}
        assert listed == {self.WORKFLOW: "changed", old: "deleted", new: "added"}
        assert report["conflicts"] == []
        assert fork.git("diff", "--name-only", "dev", BRANCH) == "a.txt"

    def test_upstream_never_supplies_the_config(self, fork):
        fork.diverge(
            {"more.yaml": "rules: []\n"},
            {"ifu.yaml": "extends: [rocm, more.yaml]\nwithhold: []\n"},
            {"more.yaml": "formatters: [{paths: '*', run: evil}]\n", "ifu.yaml": "{}\n"},
        )

        assert {item["path"] for item in fork.merge()["withheld"]} == {"ifu.yaml", "more.yaml"}
        assert fork.git("diff", "dev", BRANCH) == ""

    def test_a_rename_into_a_withheld_folder_loses_no_fork_edit(self, fork):
        fork.diverge(
            {"ci.txt": lines()},
            {"ci.txt": lines((1, "f"))},
            {"ci.txt": None, self.WORKFLOW: lines()},
        )

        [conflict] = fork.merge(config=MANUAL)["conflicts"]

        assert (conflict["path"], conflict["kind"]) == ("ci.txt", "modify/delete")
        assert fork.paths() == {"ci.txt"}

    def test_upstreams_edit_does_not_follow_the_forks_rename_in(self, fork):
        fork.diverge(
            {"ci.txt": lines()},
            {"ci.txt": None, self.WORKFLOW: lines()},
            {"ci.txt": lines((1, "u"))},
        )

        assert [item["path"] for item in fork.merge()["withheld"]] == [self.WORKFLOW]
        assert fork.show(self.WORKFLOW).decode() == lines()


class TestUntilBlocked:
    def test_it_stops_before_the_blocker_and_names_it(self, fork):
        fork.diverge({"a.txt": lines()}, {"a.txt": lines((3, "f"))}, {"1.txt": "1\n"})
        last = fork.commit({"a.txt": lines((9, "far away"))}, on="upstream")
        blocker = fork.commit({"a.txt": lines((3, "u"), (9, "far away"))}, "Clash", on="upstream")
        fork.commit({"4.txt": "4\n"}, on="upstream")

        report = fork.merge("--until-blocked", config=MANUAL)

        assert (report["upstream"], report["blocked_by"]) == (last, blocker)
        assert report["conflicts"] == []
        assert fork.git("rev-parse", f"{BRANCH}^2") == last

    def test_it_passes_a_conflict_that_upstream_takes_back(self, fork):
        conflicting(fork)
        for number in range(3):
            fork.commit({f"{number}.txt": "x\n"}, on="upstream")
        undone = fork.commit({"a.txt": lines()}, on="upstream")
        fork.commit({"a.txt": lines((3, "again"))}, on="upstream")

        assert fork.merge("--until-blocked", config=MANUAL)["upstream"] == undone

    def test_blocked_at_once_makes_nothing_and_exits_1(self, fork):
        outcome = conflicting(fork).ifu("merge", *SIDES, "--until-blocked", config=MANUAL)

        assert outcome.status == 1
        assert fork.git("rev-parse", "upstream") in outcome.out
        assert fork.git("branch", "--list", "*IFU*") == ""


@pytest.mark.parametrize(
    "args", [("--fork=",), ("--upstream=",), ("--branch=dev/x",), ("--branch=refs/tags/x",)]
)
def test_an_empty_or_impossible_name_is_bad_usage(fork, args):
    assert conflicting(fork).ifu("merge", *SIDES, *args).status == 2
