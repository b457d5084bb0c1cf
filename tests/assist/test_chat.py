"""The endpoint back end, against a scripted server."""

import json
import subprocess
import time
from contextlib import suppress

import pytest

from tests.support.fork import BRANCH
from tests.support.models import (
    BASE,
    FORK,
    KEY,
    LINE,
    MERGED,
    UPSTREAM,
    assist,
    completion,
    merged,
    on_branch,
    reason,
    states,
)
from tests.support.smoke import SERVICES

BLOCK = f"```python\n{LINE}```"


def error(status, message, **headers):
    body = {"error": {"message": message, "type": "error", "param": None, "code": None}}
    return status, body, headers


@pytest.mark.parametrize(
    "reply",
    [
        f"conflict: ID\n{BLOCK}\nconfidence: 90\nreason: Both edits fit.",
        f"<think>\n```\nno\n```\ndecline: maybe\n</think>\nFor `ID`:\n\n{BLOCK}\ndecline: no",
        BLOCK.replace("\n", "\r\n"),
        LINE,
        f"```\n{MERGED}```",
        f"file: a.py\n```\n{MERGED}```",
    ],
)
def test_the_plain_forms_of_an_answer_are_taken(branch, chat, reply):
    report = assist(branch, chat.config(reply.replace("ID", branch.ids[0])))
    assert branch.show("a.py").decode() == MERGED
    assert [each["by"] for each in report["unreviewed"]] == ["tiny"]
    assert (report["assist"]["tokens"], chat.keys) == (120, [f"Bearer {KEY}"])


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("Sure! I have merged it for you.", "settles none"),
        (BLOCK[:-3], "no closing fence"),
        ((200, completion(BLOCK, "length"), {}), "cut off"),
        (f"```\ndef launch(size):\n{LINE}```", "repeats lines"),
        (f"{BLOCK}\nor\n{BLOCK}", "settles none"),
        ("take: 7", "no choice `7`"),
        (f"{BLOCK}\nfile: ifu.yaml\n```\nwithhold: []\n```", "only a person"),
        (f"{BLOCK}\nfile: ../x\n```\nx\n```", "no plain path"),
        (f"{BLOCK}\nfile: .git/config\n```\nx\n```", "no plain path"),
        (f"{BLOCK}\nfile: other.txt/x\n```\nx\n```", "not a regular file"),
        (f"{BLOCK}\nedit: other.txt\n```\nabsent\n```\n```\nx\n```", "0 times"),
    ],
)
def test_a_garbled_or_overreaching_reply_is_refused_with_its_reason(branch, chat, reply, why):
    report = assist(branch, chat.config(reply, attempts=2))
    assert (states(report), why in reason(report)) == (["refused"], True)
    messages = chat.requests[-1]["messages"]
    assert [each["role"] for each in messages] == ["user", "assistant", "user"]
    assert why in messages[-1]["content"]
    assert branch.git("rev-parse", BRANCH) == branch.start


def test_an_answer_may_edit_another_file_and_leave_a_hunk_open(fork, chat):
    more = "".join(f"x{n} = {n}\n" for n in range(8))
    sides = zip((BASE, FORK, UPSTREAM), ("y = 0\n", "y = 1\n", "y = 2\n"), strict=True)
    merged(fork, *({"a.py": text + more + last} for text, last in sides))
    edit = "edit: other.txt\n```\nother\n```\n```\nanother\n```"
    config = chat.config(f"conflict: {fork.ids[0]}\n{BLOCK}\n{edit}")

    report = assist(fork, config)

    assert [each["id"] for each in (*report["unreviewed"], *report["conflicts"])] == fork.ids
    assert fork.show("other.txt") == b"another\n"
    assert (states(assist(fork, config)), len(chat.requests)) == (["not asked"], 1)


def test_rate_limits_and_failures_are_tried_again(branch, chat):
    replies = (error(429, "Slow down", **{"Retry-After": 7}), error(503, "Loading"), BLOCK)
    assert states(assist(branch, chat.config(*replies))) == ["answered"]
    assert chat.waits == [7, 2]


def trickle(handler):
    handler.send_response(200)
    handler.end_headers()
    with suppress(OSError):
        while True:
            handler.wfile.write(b" ")
            time.sleep(0.05)


@pytest.mark.parametrize(
    ("reply", "why", "status"),
    [
        (error(401, f"Incorrect key: {KEY}"), "Put a key that it accepts in OUR_KEY", 3),
        (error(500, "Out of memory"), "Out of memory", 3),
        ((307, b"", {"Location": "/elsewhere"}), "307", 3),
        (error(400, "The context is too long"), "The context is too long", 1),
        ((200, b"<html>", {}), "no chat completion", 1),
        ((200, {"choices": []}, {}), "no chat completion", 1),
        (trickle, "No reply came", 1),
        (lambda handler: time.sleep(2), "No reply came", 1),
    ],
)
def test_a_servers_failure_is_named_and_shows_no_key(branch, chat, reply, why, status):
    done = on_branch(
        branch, "assist", config=chat.config(reply, timeout=1 if callable(reply) else 99)
    )
    assert (done.status, why in reason(json.loads(done.out))) == (status, True)
    assert KEY not in done.out + done.err


def test_the_limit_on_tokens_ends_the_run_and_the_next_goes_on_from_there(branch, chat):
    config = chat.config("No idea.", BLOCK, max_tokens=100)
    report = assist(branch, config)
    assert (states(report), "max_tokens" in reason(report)) == (["not asked"], True)
    assert chat.requests[0]["max_completion_tokens"] == 100
    assert states(assist(branch, config)) == ["answered"]
    assert [len(request["messages"]) for request in chat.requests] == [1, 3]


_AGAINST_THE_TYPES = """
import json, sys, typing
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Params
from openai.types.chat import ChatCompletionMessageParam
from pydantic import TypeAdapter

requests, replies = json.load(sys.stdin)
for request in requests:
    assert request.keys() <= typing.get_type_hints(Params).keys()
    TypeAdapter(Params).validate_python(request)
    for message in request["messages"]:
        assert TypeAdapter(ChatCompletionMessageParam).validate_python(message) == message
for reply in replies:
    ChatCompletion.model_validate(reply, strict=True)
"""


@pytest.mark.service
def test_requests_and_scripted_replies_fit_openais_own_types(branch, chat):
    refusing = completion(None)
    refusing["choices"][0]["message"]["refusal"] = "I may not."
    replies = [completion("Hm", "length"), refusing]

    report = assist(branch, chat.config(*((200, reply, {}) for reply in replies)))

    assert (states(report), reason(report)) == (["declined"], "I may not.")
    command = [SERVICES / "openai/bin/python", "-c", _AGAINST_THE_TYPES]
    subprocess.run(command, input=json.dumps([chat.requests, replies]), text=True, check=True)
