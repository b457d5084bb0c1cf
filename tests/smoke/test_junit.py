"""Which JUnit reports are a pass."""

import pytest

from ifu.worker import junit
from tests.support.smoke import config, smoke, step

GOOD = '<testsuite><testcase name="a"/></testsuite>'
SKIPPED = '<testsuite><testcase name="a"><skipped/></testcase></testsuite>'


def judged(folder, *texts):
    for at, text in enumerate(texts):
        (folder / f"{at}.xml").write_text(text)
    return junit.judge(folder, "*.xml", {})


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ([], "No JUnit report matches"),
        ([GOOD, ""], "1.xml is empty"),
        ([GOOD, GOOD[:-5]], "1.xml is unreadable or cut short"),
        (['<?xml version="1.0" encoding="none"?><a/>'], "unreadable"),
        ([GOOD, '<testsuites><testsuite tests="0"/></testsuites>'], "holds no test"),
        (["<html/>"], "holds no test"),
        ([SKIPPED], "skipped"),
        (['<testsuite><testcase name="a" status="notrun"/></testsuite>'], "skipped"),
        ([GOOD.replace("<testc", '<error message="no GPU"/><testc')], "suite error: no GPU"),
        ([GOOD.replace("<testsuite", '<testsuite errors="1"')], "suite error"),
    ],
)
def test_a_flaw_is_named(tmp_path, texts, words):
    assert words in judged(tmp_path, *texts)[1]


def test_some_tests_may_be_skipped(tmp_path):
    assert judged(tmp_path, "\ufeff" + GOOD, SKIPPED) == ([], "")


def test_a_failure_is_found_in_a_namespace_and_after_any_number_of_passes(tmp_path):
    cases = '<testcase name="a"/>' * 2000 + '<testcase name="b"><failure/></testcase>'
    failures, flaw = judged(tmp_path, f'<testsuite xmlns="urn:junit">{cases}</testsuite>')
    assert ([failure["name"] for failure in failures], flaw) == (["b"], "")


def test_an_earlier_steps_report_is_no_pass(merged):
    steps = step("a", f"echo '{GOOD}' >r.xml", junit="r.xml"), step("b", "true", junit="r.xml")
    done = smoke(merged, config(*steps, compare=False))
    assert (done.status, done.statuses) == (1, ["passed", "failed"])
    assert "r.xml is stale" in done.steps["b"]["reason"]
    assert "r.xml is stale" in done.steps["b"]["diagnosis"]["message"]
