"""Scripted models: an agent, a chat server, and a merge for them to work on."""

import json
import shlex
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.fork import BRANCH

KEY = "sk-model-0123456789"
_PROGRAM = "import os\n\n\ndef launch(size):\n{}    return grid\n"
BASE = _PROGRAM.format("    grid = size // 32\n")
FORK = _PROGRAM.format("    grid = size // int(os.environ['WAVE'])\n")
UPSTREAM = _PROGRAM.format("    grid = max(size, 1) // 32\n")
LINE = "    grid = max(size, 1) // int(os.environ['WAVE'])\n"
MERGED = _PROGRAM.format(LINE)
RIGHT = f"write('a.py', {MERGED!r})"

_PRELUDE = """\
import json, os, re, sys, time
from pathlib import Path
brief = sys.stdin.read()
log = Path(__file__).with_suffix(".log")
with log.open("a") as file:
    file.write(json.dumps(brief) + "\\n")
call = len(log.read_text().splitlines())
def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
"""


class ScriptedAgent:
    def __init__(self, folder):
        self.script = folder / "agent.py"

    def config(self, body, **more):
        """`body` is Python. It has `brief`, `call` (from 1) and `write(path, text)`."""
        self.script.write_text(_PRELUDE + textwrap.dedent(body))
        command = shlex.join([sys.executable, "-IS", str(self.script)])
        settings = {"command": command, "name": "scripted"} | more
        return f"assist: {json.dumps(settings)}\n"

    @property
    def briefs(self):
        log = self.script.with_suffix(".log")
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text, "refusal": None}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": None}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "tiny"}
    return head | {"choices": [choice], "usage": usage}


class ScriptedServer(ThreadingHTTPServer):
    """Each of `replies` is a model's text, `(status, body, headers)`, or a function to call."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.keys, self.waits = [], [], [], []

    def config(self, *replies, **more):
        self.replies = list(replies)
        endpoint = {"url": f"http://127.0.0.1:{self.server_port}/v1", "model": "tiny"}
        return f"assist: {json.dumps({'endpoint': endpoint | {'key_env': 'OUR_KEY'}} | more)}\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        assert self.path == "/v1/chat/completions"
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(self.headers["Authorization"])
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if callable(reply):
            return reply(self)
        status, body, headers = (200, completion(reply), {}) if isinstance(reply, str) else reply
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(data)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
        return None

    def log_message(self, *args):
        pass


@pytest.fixture
def agent(tmp_path):
    return ScriptedAgent(tmp_path)


@pytest.fixture
def chat(monkeypatch):
    with ScriptedServer() as server:
        monkeypatch.setattr("ifu.forge.http.sleep", server.waits.append)
        monkeypatch.setenv("OUR_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def merged(fork, base=None, ours=None, theirs=None, config="headers: {enabled: false}\n"):
    """The IFU branch, with a conflict in a.py unless these say otherwise."""
    fork.diverge(
        {"a.py": BASE, "other.txt": "other\n", "ifu.yaml": config} | (base or {}),
        {"a.py": FORK} | (ours or {}),
        {"a.py": UPSTREAM} | (theirs or {}),
    )
    conflicts = fork.merge()["conflicts"]
    fork.ids = [each["id"] for each in conflicts if each["state"] != "applied"]
    fork.start = fork.git("rev-parse", BRANCH)
    return fork


def on_branch(fork, *args, config=""):
    yaml = f"headers: {{enabled: false}}\n{config}"
    return fork.ifu(*args, "--branch", BRANCH, "--format", "json", config=yaml)


def assist(fork, config, *args):
    return on_branch(fork, "assist", *args, config=config).json


def states(report):
    return [task["state"] for task in report["assist"]["tasks"]]


def reason(report):
    return report["assist"]["tasks"][-1]["reason"]
