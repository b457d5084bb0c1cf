import time

import pytest

from ifu.forge.address import Address
from ifu.forge.http import ATTEMPTS, WRITES_A_MINUTE, Api, ForgeError
from ifu.model.errors import IfuError, UsageError
from tests.support import openapi
from tests.support.github import REPO
from tests.support.github_server import TOKEN, Reply, refusal


@pytest.fixture
def api(github):
    return Api(Address("github", github.api, REPO))


def test_every_page_is_read(github, api):
    github.page_size = 2
    for number in range(5):
        github.add_comment(1, str(number))
    assert [c["body"] for c in api.pages("issues/1/comments")] == list("01234")


def test_a_link_to_another_host_is_not_followed(github, api):
    link = {"Link": '<http://127.0.0.1:1/elsewhere?page=2>; rel="next"'}
    github.fail("GET", "comments", Reply(200, [{"body": "first"}], link))
    assert len(list(api.pages("issues/1/comments"))) == 1
    assert github.calls[-1].query["page"] == "2"


@pytest.mark.parametrize(
    ("reply", "waits"),
    [
        (refusal(403, "Slow down", headers={"Retry-After": 7}), [7, 7]),
        (refusal(403, "You have exceeded a secondary rate limit"), [60, 120]),
        (refusal(429, "Too many"), [60, 120]),
        (Reply(502, b"<html>Bad gateway"), [1, 2]),
        (None, [1, 2]),
    ],
)
def test_it_waits_and_tries_again(github, api, reply, waits):
    github.fail("GET", "", reply, times=2)
    assert api.get("")["full_name"] == REPO
    assert github.waits == waits


def test_it_waits_for_the_primary_limit_to_reset(github, api):
    headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 900}
    github.fail("GET", "", refusal(403, "API rate limit exceeded", headers=headers))
    api.get("")
    assert github.waits == [pytest.approx(900, abs=120)]


def test_retries_are_bounded(github, api):
    github.fail("GET", "", refusal(503, f"Down for {TOKEN}"), times=99)
    with pytest.raises(IfuError, match=r"503 Down for \*\*\*"):
        api.get("")
    assert len(github.calls) == ATTEMPTS


@pytest.mark.parametrize("served", [True, False])
def test_a_create_whose_answer_is_lost_happens_once(github, api, served):
    github.fail("POST", "comments", served=served)
    made = api.create(
        "issues/1/comments", {"body": "hi"}, lambda: next(api.pages("issues/1/comments"), None)
    )
    assert [comment["id"] for comment in github.comments] == [made["id"]]


def test_writes_are_paced(github, api):
    github.fail("POST", "", Reply(201), times=99)
    for _ in range(WRITES_A_MINUTE + 1):
        api.send("POST", "issues")
    assert len(github.waits) == 1


def test_a_redirect_cannot_turn_a_write_into_a_read(github, api):
    github.fail(
        "POST", "issues", Reply(301, None, {"Location": f"{github.api}/repos/{REPO}/issues"})
    )
    with pytest.raises(ForgeError, match="has moved"):
        api.send("POST", "issues", {"title": "x"})


def test_a_refusal_names_the_permission(github, api):
    github.fail("POST", "statuses", refusal(403, "Resource not accessible by integration"))
    with pytest.raises(ForgeError) as caught:
        api.send("POST", "statuses/abc", {"state": "success"})
    assert "statuses: write" in caught.value.next_step
    assert not github.waits


def test_a_token_that_cannot_be_a_header_is_not_echoed(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "first half\nsecond half")
    with pytest.raises(UsageError) as caught:
        Api(Address("github", github.api, REPO))
    assert "half" not in caught.value.cause


@pytest.mark.service
def test_the_fake_checks_calls_against_the_openapi_description(github, api):
    assert openapi.DESCRIPTION.exists(), "Run scripts/install-services openapi."
    for call in (
        lambda: api.get("pulls", limit=5),
        lambda: api.send("POST", "issues", {"title": "x", "colour": "red"}),
        lambda: api.send("POST", "statuses/abc", {"state": "green"}),
    ):
        with pytest.raises(ForgeError):
            call()
        assert github.mistakes.pop()
