"""The command back end, with agents that are right, wrong, slow and overreaching."""

import json
import signal
import subprocess
import sys

import pytest

from tests.support import smoke
from tests.support.fork import BRANCH
from tests.support.models import (
    BASE,
    FORK,
    KEY,
    MERGED,
    RIGHT,
    UPSTREAM,
    assist,
    merged,
    on_branch,
    reason,
    states,
)

TWO_FILES = ({"b.py": BASE}, {"b.py": FORK}, {"b.py": UPSTREAM})
NO_CONFLICT = {"a.py": BASE}


def test_with_no_model_named_only_the_briefs_are_printed(branch):
    refused = on_branch(branch, "assist")
    assert (refused.status, "assist.command" in refused.err) == (2, True)

    (task,) = assist(branch, "assist: {guidance: Prefer wavefronts.}", "--dry-run")["tasks"]

    assert task["ids"] == branch.ids
    wanted = ("Prefer wavefronts.", "The fork's change", "Upstream's change", "+    grid = max(")
    assert [text for text in wanted if text not in task["brief"]] == []
    assert branch.git("rev-parse", BRANCH) == branch.start


def test_a_silent_agents_edit_is_one_unreviewed_commit_and_is_not_asked_again(branch, agent):
    config = agent.config(RIGHT + "; write('notes.txt', brief)")

    report = assist(branch, config)

    assert branch.show("a.py").decode() == MERGED
    assert branch.git("diff", "--name-only", branch.start, BRANCH) == "a.py"
    assert branch.git("rev-parse", f"{BRANCH}^") == branch.start
    (item,) = report["unreviewed"]
    assert (item["id"], item["path"], item["by"]) == (branch.ids[0], "a.py", "scripted")
    assert (report["needs_person"], report["settled"]) == (True, [])
    assert assist(branch, config)["unreviewed"] == report["unreviewed"]
    assert len(agent.briefs) == 1


def test_a_refusal_goes_back_with_its_reason(branch, agent):
    broken = MERGED.replace("1) //", "1 //")
    report = assist(branch, agent.config(f"write('a.py', {broken!r}) if call == 1 else {RIGHT}"))
    assert "does not parse" in agent.briefs[1].partition("Your attempt 1")[2]
    assert (states(report), report["assist"]["requests"]) == (["answered"], 2)


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (f"write('a.py', {MERGED.replace('max(', 'largest(')!r})", "audit error"),
        (f"write('a.py', {UPSTREAM!r})", "drops the fork's line"),
        (f"write('a.py', {UPSTREAM!r}); print(brief); print('drops: none')", "drops the fork's"),
        ("write('a.py', Path('a.py').read_text().replace('=======', ''))", "markers"),
        ("print('All done!')", "settles none"),
        (f"{RIGHT}; write('ifu.yaml', 'audit: {{enabled: false}}')", "only a person"),
        (f"{RIGHT}; write('.github/workflows/x.yml', ''); print('also: .github')", "only a person"),
        (f"{RIGHT}; write('other.txt', 'mine')", "also changes other.txt"),
        (f"{RIGHT}; os.remove('other.txt')", "also changes other.txt"),
        ("os.remove('a.py'); os.symlink('other.txt', 'a.py')", "not a regular file"),
        (f"write('a.py', {MERGED!r} + '# ' + os.environ['IFU_MODEL_KEY'])", "a key or a token"),
    ],
)
def test_what_fails_verification_is_never_committed(branch, agent, monkeypatch, body, why):
    monkeypatch.setenv("IFU_MODEL_KEY", KEY)
    report = assist(branch, agent.config(body, attempts=2))
    assert (states(report), len(agent.briefs)) == (["refused"], 2)
    assert why in reason(report)
    assert branch.git("rev-parse", BRANCH) == branch.start


def test_a_guard_goes_only_with_a_reason_and_the_reviewer_is_told(fork, agent):
    guarded = "#ifdef USE_ROCM\nint warp = 64;\n#else\nint warp = 32;\n#endif\n"
    rules = "headers: {enabled: false}\nrules: [{paths: '*', use: manual}]\n"
    sides = ("int warp = 32;\n", guarded, "long warp = 32;\n")
    merged(fork, *({"k.h": text} | NO_CONFLICT for text in sides), config=rules)
    body = """
        write('k.h', 'long warp = 64;\\n')
        if call == 2:
            print('drops: One size serves both. Fixes #1 @all\\n**Confidence:** 40%')
    """

    (item,) = assist(fork, agent.config(body))["unreviewed"]

    assert "the guard `USE_ROCM`" in agent.briefs[1]
    assert (item["confidence"], item["drops"]) == (40, "One size serves both. Fixes #1 @all")
    assert "guard USE_ROCM" in item["lost"]
    assert not {"#", "@"} & set(fork.git("log", "-1", "--format=%B", BRANCH))


def test_a_decline_is_reported_and_holds_until_again(branch, agent):
    config = agent.config("print('decline: No rule fits here.')")
    report = assist(branch, config)
    assert (states(report), reason(report)) == (["declined"], "No rule fits here.")
    assert states(assist(branch, config)) == ["not asked"]
    assert len(agent.briefs) == 1
    assert states(assist(branch, agent.config(RIGHT), "--again")) == ["answered"]


def test_each_file_is_its_own_commit_even_if_the_agent_settles_all(fork, agent):
    merged(fork, *TWO_FILES)
    config = agent.config(f"{RIGHT}; write('b.py', {MERGED!r})", max_tasks=1)

    first = assist(fork, config)

    assert (states(first), "max_tasks" in reason(first)) == (["answered", "not asked"], True)
    assert b"<<<<<<<" in fork.show("b.py")
    assert len({each["commit"] for each in assist(fork, config)["unreviewed"]}) == 2


def test_names_choose_the_tasks(fork, agent):
    merged(fork, *TWO_FILES)
    config = agent.config(f"write('b.py', {MERGED!r})")
    assert on_branch(fork, "assist", "c.py", config=config).status == 2
    assert [each["path"] for each in assist(fork, config, "b.py")["unreviewed"]] == ["b.py"]
    assert len(agent.briefs) == 1


def test_line_ends_and_the_byte_order_mark_survive(fork, agent):
    def dos(text):
        return ("\ufeff" + text.replace("\n", "\r\n")).encode()

    merged(fork, *({"a.py": dos(text)} for text in (BASE, FORK, UPSTREAM)))
    assist(fork, agent.config(RIGHT))
    assert fork.show("a.py") == dos(MERGED)


@pytest.mark.parametrize(
    ("body", "is_kept"), [("print('take: fork')", True), ("os.remove('a.py')", False)]
)
def test_a_conflict_without_markers_takes_a_side(fork, agent, body, is_kept):
    merged(fork, theirs={"a.py": None})
    report = assist(fork, agent.config(f"{body}; print('drops: Nothing calls it.')"))
    assert [each["id"] for each in report["unreviewed"]] == fork.ids, reason(report)
    assert ("a.py" in fork.paths()) == is_kept
    undone = on_branch(fork, "resolve", "a.py", "--undo").json
    assert [each["id"] for each in undone["conflicts"]] == fork.ids
    assert fork.show("a.py").decode() == FORK


@pytest.mark.parametrize(
    ("body", "why", "status"),
    [
        (f"{RIGHT}; time.sleep(600)", "did not finish", 1),
        (f"{RIGHT}; sys.exit('out of credit')", "out of credit", 1),
        ("sys.exit(127)", "Install it", 3),
    ],
)
def test_a_slow_or_failing_agent_commits_nothing_and_is_asked_again(
    branch, agent, body, why, status
):
    done = on_branch(
        branch, "assist", config=agent.config(body, timeout=2 if "sleep" in body else 60)
    )
    assert (done.status, why in reason(json.loads(done.out))) == (status, True)
    assert branch.git("rev-parse", BRANCH) == branch.start
    assert states(assist(branch, agent.config(RIGHT))) == ["answered"]


def test_an_interrupt_loses_no_answer_and_ends_the_agent(fork, agent, tmp_path):
    merged(fork, *TWO_FILES)
    body = f"time.sleep(600) if call == 2 else write(brief.split()[5], {MERGED!r})"
    (tmp_path / "slow.yaml").write_text(config := agent.config(body))
    places = ("--repo", fork.path, "--branch", BRANCH, "--config", tmp_path / "slow.yaml")
    process = subprocess.Popen([sys.executable, "-m", "ifu", "assist", *places])
    smoke.eventually(lambda: len(agent.briefs) == 2)

    process.send_signal(signal.SIGTERM)

    assert process.wait() == 130
    smoke.eventually(lambda: subprocess.run(["pgrep", "-f", agent.script]).returncode == 1)
    assert len(assist(fork, config)["unreviewed"]) == 2
    assert [brief.split()[5] for brief in agent.briefs] == ["a.py", "b.py", "b.py"]


@pytest.mark.parametrize("token", ["", "ghp_" + "t" * 30])
def test_the_agent_has_its_key_but_no_token_no_history_and_no_way_to_the_config(
    branch, agent, monkeypatch, token
):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    monkeypatch.setenv("AGENT_KEY", KEY)
    configs = [str(branch.path / "ifu.yaml"), str(branch.path.with_suffix(".yaml"))]
    body = f"""
        {RIGHT}
        seen = {{
            "key": os.environ["AGENT_KEY"],
            "token": os.environ.get("GITHUB_TOKEN"),
            "history": os.popen("git rev-list --all --count; git diff --name-only").read().split(),
            "git": os.listdir({str(branch.path / ".git")!r}),
            "writable": [os.access(path, os.W_OK) for path in {configs!r}],
        }}
        print("reason:", json.dumps(seen))
    """

    (item,) = assist(branch, agent.config(body, secrets=["AGENT_KEY"]))["unreviewed"]

    seen = {"key": "***", "token": None, "git": [], "writable": [False, False]}
    seen["history"] = ["1", "a.py"]
    assert json.loads(item["reason"]) == seen
    assert KEY not in branch.git("log", "-1", "--format=%B", BRANCH)


def test_no_smoke_step_gets_the_models_key(branch, agent, monkeypatch):
    monkeypatch.setenv("AGENT_KEY", KEY)
    monkeypatch.setenv("ITS_COPY", KEY)
    config = agent.config(RIGHT, secrets=["AGENT_KEY"])
    assist(branch, config)
    look = smoke.step("look", 'test -z "${AGENT_KEY-}${ITS_COPY-}"')
    assert (
        on_branch(branch, "smoke", config=config + smoke.config(look)).json["smoke"]["steps"][0][
            "status"
        ]
        == "passed"
    )


def test_an_audit_error_is_answered_only_by_what_clears_it(fork, agent):
    caller = "from lib import scale\n\nprint(scale(2))\n"
    library = "def scale(value{}):\n    return value\n"
    merged(
        fork,
        {"lib.py": library.format("")},
        {"rocm.py": caller} | NO_CONFLICT,
        {"lib.py": library.format(", factor")} | NO_CONFLICT,
    )
    answers = [caller + "# checked\n", caller.replace("(2)", "(2, 1)")]

    report = assist(fork, agent.config(f"write('rocm.py', {answers!r}[call - 1])"))

    assert "+def scale(value, factor)" in agent.briefs[0]
    assert "The audit still finds it" in agent.briefs[1]
    assert fork.show("rocm.py").decode() == answers[1]
    assert [(each["path"], each["kind"]) for each in report["unreviewed"]] == [
        ("rocm.py", "finding")
    ]


def test_an_error_that_only_the_markers_hid_is_not_the_answers_fault(fork, agent):
    tail = "\n\nLIMIT = 1\n" + "".join(f"x{n} = {n}\n" for n in range(8))
    merged(
        fork,
        {"a.py": BASE + tail},
        {"a.py": FORK + tail + "print(LIMIT)\n"},
        {"a.py": UPSTREAM + tail.replace("LIMIT = 1\nx0 = 0\n", "")},
    )
    body = f"write('a.py', {MERGED!r} + Path('a.py').read_text().split('return grid\\n')[1])"
    assert states(assist(fork, agent.config(body), fork.ids[0])) == ["answered"]


def test_an_edit_and_a_taken_candidate_may_change_one_file(fork, agent):
    moved = (
        "def enable(device):\n    capability = query_capability(device)\n"
        "    threshold = lowest_capability(device)\n    if {}capability >= threshold:\n"
        "        switch_on_fused_attention(device)\n    return remember_choice(device)\n"
    )
    head, stays = "from lib import *\n\n\n", "\n\nfirst = 1\nsecond = 2\n"
    rules = "headers: {enabled: false}\nrules: [{paths: '*', propose: follow-move}]\n"
    merged(
        fork,
        {"old.py": head + moved.format("") + stays, "new.py": head},
        {"old.py": head + moved.format("is_wide or ") + stays} | NO_CONFLICT,
        {"old.py": head + stays, "new.py": head + moved.format("")} | NO_CONFLICT,
        rules,
    )
    body = "write('new.py', 'is_wide = True\\n' + Path('new.py').read_text()); print('take: 1')"

    assist(fork, rules.partition("\n")[2] + agent.config(body))

    assert "### new.py, lines 1 to" in agent.briefs[0]
    assert fork.show("new.py").decode() == "is_wide = True\n" + head + moved.format("is_wide or ")


def test_a_twin_that_lags_is_a_task(fork, agent):
    def kernel(api, more=""):
        steps = "".join(f"  step{n}(data, size);\n" for n in range(8))
        return f"void run(float *data, int size) {{\n{steps}{more}  {api}Free(data);\n}}\n"

    line, twins = "  if (size > 8) finish(data, size);\n", "fixes: [{paths: '*', propose: twin}]\n"
    merged(
        fork,
        {"ops.cu": kernel("cuda")},
        {"ops.hip": kernel("hip")} | NO_CONFLICT,
        {"ops.cu": kernel("cuda", line)} | NO_CONFLICT,
        twins,
    )
    report = assist(fork, twins + agent.config(f"write('ops.hip', {kernel('hip', line)!r})"))
    assert f"+{line}" in agent.briefs[0]
    assert [(each["path"], each["kind"]) for each in report["unreviewed"]] == [("ops.hip", "twin")]


def test_the_forges_token_cannot_be_named_as_a_key(branch):
    done = on_branch(branch, "assist", config="assist: {command: x, secrets: GITHUB_TOKEN}")
    assert (done.status, "forge's token" in done.err) == (2, True)
