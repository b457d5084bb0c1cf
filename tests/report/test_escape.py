"""Text from outside stays text, judged by a real Markdown parser and a real forge."""

import json
import re
from urllib.parse import unquote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from ifu.report.card import Card
from ifu.report.escape import code_block, code_span, for_annotation, for_markdown, for_terminal
from ifu.report.links import Links
from ifu.report.markdown import prose
from ifu.report.text import render_text
from tests.support.gitea import gitea_server  # noqa: F401
from tests.support.reports import LINKS, ODD, render, report_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
REFERENCE = re.compile(r"@\w|[#!]\d|GH-\d|://|www\.", re.IGNORECASE)
TOKEN = "ghp_" + "s3cr3t" * 6
texts = st.lists(
    st.sampled_from([*"`*_[]()<>&#@!|~\\:-+=.$ \n1a", "```", "GH-", "://", "www.", "&#64;", "<b>"]),
    min_size=1,
).map("".join)


def tokens(markdown):
    return [token for block in PARSER.parse(markdown) for token in (block, *(block.children or ()))]


@given(texts)
@example("1. one")
@example("_www.example.com")
@example("- a_b _c_ __init__.py")
@example("=== fixes #12, owner/repo#3, a@b.invalid")
def test_prose_renders_as_the_same_words_and_refers_to_nothing(text):
    found = tokens(for_markdown(text))
    assert {token.type for token in found} <= {
        "paragraph_open",
        "inline",
        "text",
        "paragraph_close",
    }
    shown = "".join(token.content for token in found if token.type == "text")
    assert shown.replace("\u2060", "") == for_terminal(" ".join(text.split()))
    assert not REFERENCE.search(shown)


@given(texts)
@example("`a``b`")
@example("`a\\` @b `c`")
def test_a_message_has_code_spans_and_no_other_markup(text):
    found = tokens(f"x {prose(text)}")[2:-1]
    assert {token.type for token in found} <= {"text", "code_inline"}
    assert not any(REFERENCE.search(token.content) for token in found if token.type == "text")


@given(texts)
def test_nothing_ends_a_span_or_a_block_early(text):
    span = tokens(f"x {code_span(text)}")[3:-1]
    assert [token.type for token in span] == ["code_inline"]
    assert span[0].content.strip() == for_terminal(text.replace("\n", r"\n")).strip()
    (fence,) = tokens(code_block(text))
    assert fence.content == for_terminal(text).removesuffix("\n") + "\n"


def test_a_terminal_gets_no_control_code_and_a_runner_no_command():
    assert for_terminal("a\x1b[2J\x9b\r\u202e\udce9\tb\n") == "a\\x1b[2J\\x9b\\r\\u202e\\udce9\tb\n"
    assert (
        for_terminal("  ::ERROR file=a::b\n::add-mask::c")
        == "  \\x3a:ERROR file=a::b\n\\x3a:add-mask::c"
    )
    assert "##[" not in for_terminal("x ###[error]y")
    assert for_terminal("::testing::Values(1)") == "::testing::Values(1)"


def test_an_annotation_stays_one_command():
    assert for_annotation("5%\r\n::error::a, b") == "5%25%0A::error::a, b"
    assert unquote(for_annotation("a,b::c%0A", is_property=True)) == "a,b::c%0A"
    assert not set(for_annotation("a,b::c", is_property=True)) & set(",:")


@pytest.mark.parametrize("output_format", ["text", "json", "markdown", "html"])
def test_no_format_holds_a_control_code_a_command_or_a_token(output_format, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    report = report_of(f"{'x' * 50} {TOKEN} {ODD}")
    output = render(report, output_format, LINKS) + render_text(report, "full")
    output.encode()
    assert not re.search(r"(?m)[\x1b\u202e]|^\s*::error::|##\[|s3cr3t", output)


def test_the_card_holds_no_control_code():
    report, console = report_of(ODD), Console(width=200, color_system=None)
    with console.capture() as captured:
        for conflict in report.conflicts:
            console.print(Card(conflict, report.context(conflict)))
    assert "[x](y)" in captured.get()
    assert not re.search("[\x1b\u202e\udce9]", captured.get())


def test_json_keeps_code_exact():
    text = f"url = 'https://git@host/x'\n{ODD}"
    assert json.loads(render(report_of(text), "json"))["conflicts"][0]["sides"]["base"] == text


def test_a_pull_request_has_only_its_own_markup():
    body = render(report_of(ODD), "markdown", LINKS)
    for token in tokens(body):
        if token.type == "text":
            assert not REFERENCE.search(token.content), token.content
        elif token.type.startswith("html"):
            assert set(re.findall(r"</?(\w+)", token.content)) <= {"details", "summary"}
        elif token.type == "link_open":
            assert re.match(r"https://forge.invalid/\w+/\w+/(blob|commit)/", token.attrs["href"])
        elif token.type == "heading_open":
            assert token.tag == "h2"
    assert re.findall(r"rocm_base: (\w+)", body) == ["f" * 40]
    assert "<!-- ifu" not in body


@pytest.mark.service
@pytest.mark.xdist_group("gitea")
def test_gitea_links_no_issue_and_mentions_nobody(gitea_server):  # noqa: F811
    repo = gitea_server.new_repository()
    repo.call("POST", "/issues", {"title": "An unrelated issue"})
    text = f"@amd fixes #1 {repo.name}#1 {gitea_server.site}/{repo.name}/issues/1 {ODD}"

    def effects(body):
        repo.call("POST", "/issues", {"title": "Quoting", "body": body})
        request = {"Text": body, "Mode": "comment", "Context": repo.name}
        page = gitea_server.client.post(
            f"{gitea_server.api}/repos/{repo.name}/markdown", json=request
        )
        return (
            len(repo.call("GET", "/issues/1/timeline") or ()),
            "<a " in page.text,
            "<img" in page.text,
        )

    assert effects(render(report_of(text), "markdown", Links())) == (0, False, False)
    assert effects(for_terminal(text)) == (1, True, True)
