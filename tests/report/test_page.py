"""The HTML report, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ifu.report.render import render
from tests.support.reports import LINKS, ODD, conflict, large_report, report, report_of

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
        file.write_text(render(shown, "html", LINKS), "utf-8")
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
