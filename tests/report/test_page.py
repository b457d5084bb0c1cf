"""The HTML report, in headless Chromium."""

import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from ifu.model.conflicts import CandidateFinding, Dropped
from ifu.model.findings import AuditResult
from ifu.model.fixes import Fix
from tests.support.fork import BRANCH
from tests.support.reports import (
    HUNK,
    LINKS,
    ODD,
    commit,
    conflict,
    context,
    finding,
    large_report,
    render,
    report,
    report_of,
)

pytestmark = [pytest.mark.service, pytest.mark.xdist_group("chromium")]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "Run scripts/install-services chromium."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report. The test fails on any script error, blocked content or request."""
    page, problems, file = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("dialog", problems.append)
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))

    def opened(shown, fragment=""):
        file.write_text(shown if isinstance(shown, str) else render(shown, "html", LINKS), "utf-8")
        page.goto(file.as_uri() + fragment)
        return page

    yield opened
    page.close()
    assert problems == []


def three():
    return report(
        conflict(1, "applied", "docs/a.cu"),
        conflict(2, "proposed"),
        conflict(3, path="src/gemm.cu"),
    )


def listed(page):
    return page.locator(".item:not([hidden]) .name")


def test_the_chart_leads_to_its_conflicts_and_filters_narrow_them(visit):
    page = visit(three())
    page.click(".folders .part.proposed")
    expect(listed(page)).to_have_text(["kernel.cu:20"])
    page.click("aside .chip.open")
    expect(listed(page)).to_have_text(["kernel.cu:20", "gemm.cu:30"])
    page.keyboard.type("/porter GEMM")
    expect(listed(page)).to_have_text(["gemm.cu:30"])
    page.keyboard.press("Escape")
    expect(listed(page)).to_have_count(2)


def test_three_way_view_marks_guards_and_changed_words(visit):
    page = visit(three(), "#conflict-000002")
    expect(page.locator(".three .head")).to_have_text(["fork", "base", "upstream"])
    expect(page.locator(".three .hip")).to_have_text("launch(grid, wave);")
    expect(page.locator(".three .cuda")).to_have_text("launch(grid, block);")
    expect(page.locator(".three .upstream mark")).to_have_text(", stream")


def test_keys(visit):
    page = visit(three())
    page.keyboard.press("2")
    expect(page.locator("#detail")).to_contain_text("000002 --take 1")
    page.keyboard.type("cv")
    expect(page.locator("#detail")).to_contain_text("000002 --take 2")
    expect(page.locator(".two .head")).to_have_text(["base → fork", "base → upstream"])
    page.keyboard.type("jjjk")
    assert page.url.endswith("#conflict-000003")
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit(three())
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")


def test_a_thousand_conflicts_make_a_small_page_with_one_drawn(visit):
    page = visit(large_report(), "#conflicts")
    expect(listed(page)).to_have_count(1000)
    assert page.locator("#conflicts *").count() < 7000
    page.keyboard.type("/part19/kernel499.")
    expect(listed(page)).to_have_text(["kernel499.cu:9990"])
    page.keyboard.press("Escape")
    page.keyboard.press("3")
    page.click("#findings .chip.error")
    expect(page.locator(".finding:not([hidden])")).to_have_count(100)
    page.keyboard.press("4")
    expect(page.locator("#smoke .badge")).to_have_text(["passed", "failed", "not run"])


def test_text_from_outside_stays_text(visit):
    page = visit(report_of(ODD))
    for tab in page.locator("nav a").all():
        tab.click()
        page.keyboard.type("jjk\n")
        expect(page.locator("main > section:visible")).to_contain_text(
            "<img src=x onerror=alert(1)>"
        )
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    addresses = page.eval_on_selector_all("a", "links => links.map(a => a.getAttribute('href'))")
    assert all(address.startswith(("#", "https://forge.invalid/")) for address in addresses)


def test_a_merge_with_nothing_to_show(visit):
    page = visit(report())
    expect(page.locator(".verdict")).to_have_text("Nothing needs a person.")
    expect(page.locator("nav a")).to_have_text(["Overview"])


def test_a_search_from_the_overview_keeps_every_letter_and_back_returns(visit):
    page = visit(three())
    page.keyboard.type("/tgemm", delay=20)
    expect(page.locator("#search")).to_have_value("tgemm")
    page.keyboard.press("Home")
    page.keyboard.press("Delete")
    expect(listed(page)).to_have_text(["gemm.cu:30"])
    expect(page.locator("#matches")).to_have_text("1 of 3")
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()
    expect(page.locator("#search")).to_have_value("")


def test_back_after_a_chart_click_shows_the_conflict_from_before(visit):
    page = visit(three(), "#conflict-000003")
    page.keyboard.press("1")
    page.click(".whole .part.applied")
    page.go_back()
    page.go_back()
    expect(page.locator("#detail")).to_contain_text("000003")
    expect(listed(page)).to_have_count(3)


def test_back_after_a_search_among_the_conflicts_shows_the_one_from_before(visit):
    page = visit(three(), "#conflict-000002")
    page.keyboard.type("/gemm")
    expect(page.locator("#detail")).to_contain_text("000003")
    page.go_back()
    expect(page.locator("#detail")).to_contain_text("000002")
    expect(listed(page)).to_have_count(3)


@pytest.mark.parametrize("start", ["", "#findings"])
def test_the_keyboard_scrolls_after_a_link_to_a_tab(visit, start):
    page = visit(report(audit=AuditResult((finding(),) * 30)), start)
    if not start:
        page.goto(f"{page.url}#findings")
    expect(page.locator("main")).to_be_focused()
    page.keyboard.press("End")
    expect(page.locator("#findings article").first).not_to_be_in_viewport()


def test_a_conflict_in_a_group_has_the_command_for_all_of_it(visit):
    page = visit(three(), "#conflict-000002")
    expect(page.locator("#candidates")).to_contain_text("000002 --take 1 --group")


def test_a_link_says_when_it_clears_filters_or_leads_nowhere(visit):
    page = visit(three(), "#conflicts")
    page.click("aside .chip.open")
    page.evaluate("location.hash = 'conflict-000001'")
    expect(page.locator("#detail")).to_contain_text("000001")
    expect(page.locator("#notice")).to_contain_text("were cleared")
    page.evaluate("location.hash = 'conflict-ffffff'")
    expect(page.locator("#notice")).to_contain_text("no conflict ffffff")
    expect(page.locator("#detail .badge")).to_have_count(0)


def test_the_chosen_candidate_survives_escape_and_other_tabs(visit):
    page = visit(three(), "#conflict-000002")
    for key in ("c", "Escape", "1", "2", "j", "k"):
        page.keyboard.press(key)
    expect(page.locator("#detail")).to_contain_text("000002 --take 2")


def test_n_wraps(visit):
    page = visit(three(), "#conflict-000003")
    page.keyboard.press("n")
    assert page.url.endswith("#conflict-000002")


def test_the_keyboard_scrolls_after_a_link_and_c_shows_its_card(visit):
    long = replace(conflict(2, "proposed"), hunk=HUNK.map(lambda side: side * 40))
    page = visit(report(long), "#conflict-000002")
    page.set_viewport_size({"width": 1000, "height": 400})
    page.keyboard.press("c")
    expect(page.locator("#candidates h2")).to_be_in_viewport()
    before = page.locator("#detail").evaluate("detail => detail.scrollTop")
    page.keyboard.press("PageUp")
    expect(page.locator("#detail")).not_to_have_js_property("scrollTop", before)


def test_a_dry_run_shows_the_commands_that_will_work(visit):
    page = visit(replace(three(), branch="", commit=""), "#conflict-000002")
    expect(page.locator("#detail .step").first).to_contain_text("ifu resolve 000002 --take 1")
    page.keyboard.press("j")
    expect(page.locator("#detail .step").first).to_contain_text("ifu resolve 000003 --text FILE")


def test_files_are_ranked_and_dropped_lines_listed(visit):
    applied = conflict(4, "applied", "src/lost.cu")
    lossy = replace(applied.decision.candidates[0], dropped=(Dropped("fork", (b"a\n", b"b\n")),))
    applied = replace(applied, decision=replace(applied.decision, candidates=(lossy,)))
    page = visit(report(conflict(1, path="b.cu"), conflict(2), conflict(3), applied))
    expect(page.locator("#files .culprit")).to_have_text(["2src/kernel.cu", "1b.cu"])
    page.click("#dropping .culprit")
    expect(listed(page)).to_have_text(["lost.cu:40"])


def test_fixes_and_findings_name_their_commit(visit):
    cause = commit("Rename the launcher")
    fix = Fix(
        "f1f1f1", "a.hip", "rename", "proposed", "It is `run` now.", b"-go\n+run\n", cause.sha
    )
    audit = AuditResult((replace(finding(), commit=cause.sha),))
    page = visit(report(fixes=(fix,), audit=audit, causes={cause.sha: cause}), "#fixes")
    expect(page.locator("#fixes")).to_contain_text("Rename the launcher")
    expect(page.locator("#fixes .added")).to_have_text("+run")
    expect(page.locator("#fixes .step")).to_contain_text("ifu fix f1f1f1")
    page.keyboard.press("3")
    expect(page.locator("#findings")).to_contain_text("Rename the launcher")


def test_the_results_are_what_the_branch_holds(visit, fork):
    top = "// Copyright (c) {} NVIDIA.\n"
    ours = "// Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.\n"
    body = "\nint a;\nint b;\nint c = {};\n"
    fork.diverge(
        {"k.cu": top.format(2023) + body.format(0)},
        {"k.cu": ours + top.format(2023) + body.format(1)},
        {"k.cu": top.format(2025) + body.format(2)},
    )
    fork.merge()
    fork.git("checkout", "-q", BRANCH)
    text = (fork.path / "k.cu").read_text()
    fork.commit({"k.cu": text[: text.index("<<<<")] + "int c = 3;\n"})
    page = visit(fork.ifu("status", "--format", "html").out, "#conflicts")
    results = page.locator("#candidates .line:not(.context)")
    expect(results).to_have_text(
        [ours.replace("2024", "2024-2026").strip(), top.format(2025).strip()]
    )
    page.keyboard.press("j")
    expect(results).to_have_text(["int c = 3;"])
    expect(page.locator(".three")).to_contain_text("int c = 2;")


def test_on_a_phone_no_text_is_squeezed(visit):
    page = visit(replace(large_report(6), contexts={"000001": context(cause=commit("word " * 30))}))
    page.set_viewport_size({"width": 390, "height": 800})
    narrow = (
        "all => all.filter(e => e.offsetHeight > 40 && e.offsetWidth < 120).map(e => e.outerHTML)"
    )
    for tab in page.locator("nav a").all():
        tab.click()
        assert page.eval_on_selector_all(".grow, .chip, button", narrow) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_candidate_shows_the_findings_that_it_adds(visit):
    proposed = conflict(1, "proposed")
    first, second = proposed.decision.candidates
    error = CandidateFinding("undefined-name", "error", "`wave` is not defined.")
    decision = replace(proposed.decision, candidates=(first, replace(second, adds=(error,))))
    page = visit(report(replace(proposed, decision=decision)), "#conflict-000001")
    expect(page.locator("#candidates")).not_to_contain_text("undefined-name")
    page.locator("#candidates .chip").nth(1).click()
    expect(page.locator("#candidates p.muted")).to_contain_text("adds error undefined-name: wave")
