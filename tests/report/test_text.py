"""What the terminal and JSON say for each kind of report."""

import json
import os
import pty
import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

from ifu.model.findings import AuditResult
from ifu.model.smoke import Diagnosis, SmokeResult, StepResult
from ifu.report.text import render_text
from tests.support.fork import SIDES
from tests.support.reports import PLAN, conflict, finding, render, report, report_of, smoke
from tests.support.texts import conflicting


def test_each_level_of_detail_adds_to_the_last():
    many = report(*(conflict(number, "proposed") for number in range(1, 8)))
    brief, normal, full = (render_text(many, detail) for detail in ("brief", "normal", "full"))
    assert "000007  proposed line 70" in brief
    assert ("Porter" in brief, "Porter" in normal) == (False, True)
    assert ("+launch(grid, wave);" in normal, "+launch(grid, wave);" in full) == (False, True)
    assert "header: It is no header." in full
    assert "+launch(grid, wave);" in render_text(report(conflict()))


@pytest.mark.parametrize(
    ("shown", "verdict", "commands"),
    [
        (report(conflict()), "Needs a person: 1 conflict in 1 file.", ["resolve", "pr"]),
        (report(conflict(), commit="", branch=""), "Dry run", ["merge"]),
        (report(conflict(state="applied")), "Nothing needs a person.", ["smoke", "pr"]),
        (report(smoke=smoke("passed"), pull_request="url"), "Nothing needs a person.", []),
        (report(smoke=smoke("passed", "not run")), "but 1 smoke step did not run.", ["pr"]),
        (report(smoke=smoke("failed"), scope="smoke"), "1 failed smoke step.", ["smoke"]),
        (report(audit=AuditResult((finding(),)), scope="audit"), "1 audit error.", ["audit"]),
        (report(smoke=replace(smoke("not run"), pending=True)), "still running", ["smoke", "pr"]),
        (report(scope="skipped"), "Skipped: upstream main (eeeeeeeeee) was not merged", []),
        (report(plan=replace(PLAN, base=PLAN.upstream)), "Nothing new upstream", []),
        (
            report(plan=replace(PLAN, base=PLAN.upstream, blocked_by="7" * 40)),
            "next commit, 7777777777, needs a person",
            ["merge"],
        ),
    ],
)
def test_it_says_how_things_stand_and_what_to_do_next(shown, verdict, commands):
    assert verdict in render_text(shown)
    steps = json.loads(render(shown, "json"))["next"]
    assert [step["command"].split()[1] for step in steps] == commands
    assert all(step["command"] in render_text(shown) for step in steps)


def test_a_command_reports_only_what_it_looked_at():
    tested = render_text(report(smoke=smoke("passed"), scope="smoke"))
    assert "Conflicts" not in tested + render_text(report(scope="audit"))
    assert "Audit" not in tested


def test_sentences_wrap_on_a_terminal_and_never_in_a_pipe():
    wordy = report(conflict(text="word " * 30))
    assert "word " * 29 in render_text(wordy, "brief")
    lines = [line for line in render_text(wordy, "brief", width=80).split("\n") if "word" in line]
    assert {line.index("word") for line in lines} == {32}
    assert max(map(len, lines)) <= 80


def test_a_merge_sums_up_a_long_audit_but_hides_no_error():
    found = AuditResult((*[finding()] * 12, *[finding("warning", "hazard")] * 15, finding("note")))
    merged = render_text(report(audit=found))
    assert (merged.count("  error  "), merged.count("  warning  ")) == (12, 10)
    assert "5 more warnings: hazard (5). See `ifu audit dev_IFU_20260528`." in merged
    assert "  15 warnings: hazard (15)." in render_text(report(audit=found), "brief")
    assert render_text(report(audit=found, scope="audit")).count("abc123") == 28


def test_a_failure_names_its_class_even_without_evidence():
    step = StepResult("build", "failed", diagnosis=Diagnosis("error: no PTX", "1", "regression"))
    for output_format in ("text", "markdown", "html"):
        assert "regression" in render(report(smoke=SmokeResult("", (step,))), output_format)


def test_discarded_lines_are_listed_even_in_brief():
    assert "discards 1 line of the fork's at line 1:\n      gone" in render_text(
        report_of("gone"), "brief"
    )


def test_json_has_the_fixed_keys_and_smoke_can_be_read_back():
    shown = report_of("a")
    data = json.loads(render(shown, "json"))
    assert {"version", "fork", "upstream", "base", "tree"} < set(data)
    assert {"id", "path", "line", "kind", "state", "strategy", "reason"} < set(data["conflicts"][0])
    assert {"strategy": "union", "text": "a"}.items() < data["conflicts"][0]["candidates"][
        0
    ].items()
    assert {"check", "severity", "path", "line", "message"} < set(data["findings"][0])
    assert msgspec.convert(data["smoke"], SmokeResult) == shown.smoke


def test_an_accepted_proposal_never_passes_for_a_rules_work(fork):
    config = "rules: [{paths: '*', propose: take-upstream}]\n"
    conflicting(fork)
    for output_format in ("text", "markdown", "html"):
        options = ("--accept-proposals", "--format", output_format)
        out = fork.ifu("report", *SIDES, *options, config=config).out
        assert "1 accepted unchecked" in out
        assert "resolved by rules" not in out.lower()


def run(fork, command, *python_options, **options):
    arguments = [sys.executable, *python_options, "-m", "ifu", command, *SIDES, "--repo", fork.path]
    return subprocess.run(arguments, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(fork, no_colour, coloured):
    reader, writer = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_colour}
    run(conflicting(fork), "merge", stdout=writer, env=environment)
    assert (b"\x1b[" in os.read(reader, 4096)) == coloured
    os.close(reader)
    os.close(writer)


def test_a_piped_merge_is_plain_and_imports_no_renderer_that_it_does_not_use(fork):
    done = run(conflicting(fork), "merge", "-X", "importtime", stdout=subprocess.PIPE)
    assert b"Needs a person" in done.stdout
    assert b"\x1b" not in done.stdout
    imported = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {b"rich", b"jinja2", b"ifu.report.explain"}
