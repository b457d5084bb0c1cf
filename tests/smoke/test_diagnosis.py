"""Failures of real tools, from `ifu smoke` to the diagnosis."""

import sys

import pytest

from tests.support.fork import BRANCH
from tests.support.smoke import config, smoke, step

PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def diagnosis(fork, script, *args, retries=0, **more):
    done = smoke(fork, config(step("s", script, **more), retries=retries), *args)
    assert (done.status, done.statuses) == (1, ["failed"])
    return done.steps["s"]["diagnosis"]


@pytest.mark.parametrize(
    ("script", "classification"),
    [
        ("[ ! -e new.txt ]", "regression"),
        ("echo 'error: broken'; false", "pre-existing"),
        ("echo 'cp: error writing: No space left on device'; false", "infrastructure"),
        ("[ ! -e new.txt ] || { echo 'Process completed with exit code 1'; false; }", "regression"),
    ],
)
def test_classification(merged, script, classification):
    found = diagnosis(merged, script, retries=1)
    assert found["classification"] == classification
    assert found["evidence"]


def test_a_step_that_passes_on_a_retry_is_flaky_and_later_steps_run(merged):
    done = smoke(merged, config(step("a", "[ -e x ] || { touch x; false; }"), step("b", "true")))
    assert (done.status, done.statuses) == (1, ["failed", "passed"])
    assert done.steps["a"]["diagnosis"]["classification"] == "flaky"


def test_a_network_fault_that_passes_is_no_failure(merged):
    script = "[ -e x ] || { touch x; echo 'curl: Could not resolve host: mirror'; false; }"
    done = smoke(merged, config(step("fetch", script)))
    assert done.statuses == ["passed"]
    assert "The network failed" in done.steps["fetch"]["reason"]


def test_a_worker_that_dies_is_started_once_more(merged, tmp_path):
    # An isolated step cannot reach its worker, so a stand-in for the container engine kills it.
    engine = tmp_path / "engine"
    engine.write_text(
        f'#!/bin/sh\ncase "$*" in *pipefail*) echo began >>{tmp_path}/runs; kill -9 $PPID; esac'
    )
    engine.chmod(0o755)
    done = smoke(merged, config(step("s", "true", image="any"), runner={"engine": str(engine)}))
    assert (done.status, done.statuses) == (3, ["failed"])
    assert done.steps["s"]["diagnosis"]["classification"] == "infrastructure"
    assert (tmp_path / "runs").read_text() == "began\n" * 2


def test_a_compiler_error_is_traced_to_its_source_and_its_conflict(fork):
    header = "template <class T> int size(T value) {{\n  return {};\n}}\n".format
    main = '#include "size.h"\n\nint main() { return size(1); }\n'
    base = {"src/size.h": header("0"), "src/main.cu": main}
    fork.diverge(base, {"src/size.h": header("1")}, {"src/size.h": header("value.count")})
    rules = "rules: [{paths: ['*.h'], use: [take-upstream]}]\n"
    (conflict,) = fork.merge("--no-headers", config=rules)["conflicts"]
    script = """cd src
        { echo '// Generated'; cat size.h; } >size_hip.h
        { echo '// Generated'; echo; sed s/size.h/size_hip.h/ main.cu; } >main.hip
        mkdir -p ../build; cd ../build; g++ -x c++ -c ../src/main.hip"""
    found = smoke(fork, rules + config(step("s", script))).steps["s"]["diagnosis"]
    assert "request for member" in found["message"]
    assert (found["path"], found["line"]) == ("src/size.h", 2)
    assert found["chain"] == [
        "src/size.h:2",
        "src/main.cu:3: required from here",
        "src/main.cu:1: included from here",
    ]
    assert found["related"][0].startswith(f"conflict {conflict['id']} at src/size.h:2")
    assert "take-upstream" in found["related"][0]


def test_an_error_at_an_open_conflict_costs_no_further_run(fork):
    fork.diverge({"m.c": "int a;\n"}, {"m.c": "char b;\n"}, {"m.c": "long c;\n"}).merge()
    done = smoke(fork, config(step("s", "gcc -c m.c")))
    found = done.steps["s"]["diagnosis"]
    assert (found["classification"], done.err.count("Testing"), "again" in done.err) == (None, 1, 0)
    assert "m.c still has a conflict" in found["evidence"]
    assert found["related"][0].endswith("still open")


def test_a_linker_error(fork):
    calling = "int gone(void);\nint main(void) {\n  return gone();\n}\n"
    fork.diverge({"m.c": "int main(void) { return 0; }\n"}, {}, {"m.c": calling}).merge()
    found = diagnosis(fork, "gcc -g m.c")
    assert found["message"] == "undefined reference to `gone'"
    assert (found["path"], found["line"]) == ("m.c", 3)


def test_a_python_error_has_its_calls(fork):
    base = {"run.py": "import pkg.ops\n\npkg.ops.go()\n", "pkg/ops.py": "def go():\n    pass\n"}
    fork.diverge(base, {}, {"pkg/ops.py": "def go():\n    import nvidia_only\n"}).merge()
    found = diagnosis(fork, f"{sys.executable} run.py")
    assert found["message"] == "ModuleNotFoundError: No module named 'nvidia_only'"
    assert found["chain"] == ["pkg/ops.py:2: in go", "run.py:3: in <module>"]


@pytest.mark.parametrize(
    ("script", "more"),
    [(PYTEST, {}), (f"{PYTEST} --junitxml=out/r.xml >/dev/null || true", {"junit": "out/*.xml"})],
)
def test_an_old_failing_test_does_not_hide_a_new_one(fork, script, more):
    tests = "import ops\n\n\ndef test_old():\n    assert 0\n\n\ndef test_new():\n    ops.go()\n"
    base = {"test_ops.py": tests, "ops.py": "def go():\n    pass\n"}
    fork.diverge(base, {}, {"ops.py": "def go():\n    raise ValueError('warp size')\n"}).merge()
    found = diagnosis(fork, script, **more)
    assert found["message"].endswith("test_new: ValueError: warp size")
    assert found["chain"] == ["ops.py:2", "test_ops.py:9"]
    assert found["classification"] == "regression"


def test_the_signature_stays_across_legs_runs_and_line_shifts(fork):
    fork.diverge({"m.c": ""}, {}, {"m.c": "int x = gone;\n"}).merge()
    yaml = config(step("s", 'gcc -c "$PWD/m.c"'), arch=["gfx942", "gfx90a"], compare=False)

    def signatures():
        return {each["diagnosis"]["signature"] for each in smoke(fork, yaml).steps.values()}

    first = signatures()
    fork.commit({"m.c": "\n\nint x = gone;\n"}, on=BRANCH)
    assert len(first) == 1
    assert signatures() == first
    fork.commit({"m.c": "int x = other;\n"}, on=BRANCH)
    assert signatures() != first


def history(fork, changes):
    fork.diverge({"shared": "base\n"}, {"shared": "fork\n"}, changes[0])
    first = fork.git("rev-parse", "upstream")
    commits = [first] + [fork.commit(change, on="upstream") for change in changes[1:]]
    fork.merge()
    return commits


def test_bisection_skips_merges_that_need_a_person(fork):
    clash, undo = {"shared": "upstream\n"}, {"shared": "base\n"}
    commits = history(fork, [{}, clash, {}, {}, undo, {"bad": ""}, {}])
    refs = fork.git("for-each-ref")
    assert diagnosis(fork, "[ ! -e bad ]", "--bisect")["first_bad_commit"] == commits[5]
    assert fork.git("for-each-ref") == refs


def test_bisection_names_no_culprit_among_skipped_merges(fork):
    bad = {"bad": "bad:1:1: error: this line\n"}
    commits = history(fork, [{}, {"shared": "upstream\n"}, bad, {"shared": "base\n"}])
    found = diagnosis(fork, "! cat bad", "--bisect")
    assert (found["first_bad_commit"], found["suspects"]) == ("", commits[1:])
    assert f"The failing line comes from {commits[2][:10]}" in found["evidence"]


def test_bisection_reuses_what_people_settled_on_the_branch(fork):
    commits = history(fork, [{"shared": "upstream\n"}, {}, {"bad": ""}, {}])
    assert diagnosis(fork, "[ ! -e bad ]", "--bisect")["suspects"] == commits
    fork.commit({"shared": "both\n"}, on=BRANCH)
    assert diagnosis(fork, "[ ! -e bad ]", "--bisect")["first_bad_commit"] == commits[2]


def test_bisection_does_not_blame_upstream_for_a_later_commit(merged):
    merged.commit({"bad": ""}, on=BRANCH)
    found = diagnosis(merged, "[ ! -e bad ]", "--bisect")
    assert (found["first_bad_commit"], found["suspects"]) == ("", [])
    assert "a later commit on the branch" in found["evidence"]


def test_bisection_goes_on_over_calls_that_do_not_wait(fork, tmp_path):
    commits = history(fork, [{}, {"bad": ""}, {}])
    yaml = config(step("s", f"echo $IFU_COMMIT >>{tmp_path}/runs; [ ! -e bad ]"), retries=0)
    done = smoke(fork, yaml, "--bisect", "--no-wait")
    while done.result["pending"]:
        done = smoke(fork, yaml, "--no-wait")
    assert done.steps["s"]["diagnosis"]["first_bad_commit"] == commits[1]
    runs = (tmp_path / "runs").read_text().split()
    assert len(runs) == len(set(runs)) == 4


@pytest.mark.parametrize("script", ["true", "echo crashed > junit.xml"])
def test_a_promised_junit_report_that_is_missing_is_no_pass(fork, script):
    fork.diverge({"a": ""}, {}, {"b": ""}).merge()
    assert "JUnit report" in diagnosis(fork, script, junit="junit.xml")["message"]
