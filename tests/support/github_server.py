"""The HTTP side of the fake GitHub: routes, tokens, paging, faults, and git over HTTP."""

import json
import os
import re
import subprocess
import threading
import traceback
from base64 import b64decode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support import openapi

TOKEN = "ghp_onlyTheFakeAcceptsThis"


@dataclass
class Call:
    method: str
    path: str
    query: dict
    body: object
    headers: dict
    args: dict = field(default_factory=dict)  # the values of the route's {names}


@dataclass
class Reply:
    status: int
    body: object = None  # JSON, or bytes
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    method: str
    pattern: str
    reply: Reply | None
    times: int
    served: bool


def refusal(status, message, detail=None, headers=None):
    errors = {"errors": [{"code": "custom", "message": detail}]} if detail else {}
    return Reply(status, {"message": message} | errors, headers or {})


class GitHubServer:
    """Serves as GitHub Enterprise does: REST under /api/v3, and git under /OWNER/NAME.git."""

    def __init__(self, root):
        self.root = root
        self.calls = []
        self.mistakes = []  # unknown routes, and calls that break the OpenAPI description
        self.page_size = 100
        self.git_logins = []
        self._routes = []
        self._faults = []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.site = f"http://127.0.0.1:{self._server.server_port}"
        self.api = f"{self.site}/api/v3"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        assert not self.mistakes, "\n".join(self.mistakes)

    def route(self, method, template, handler, described=True):
        """`template` is the path as the OpenAPI description spells it.

        `handler(call)` returns a Reply, or JSON for a 200. It may leave out required fields that
        nothing reads. A route with `described=False` is outside the API: no token, no validation.
        """
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template)
        prefix = "/api/v3" if described else ""
        self._routes.insert(0, (method, re.compile(prefix + pattern), template, handler, described))

    def fail(self, method, pattern, reply=None, times=1, served=False):
        """Answer the next matching calls with `reply`, or hang up. `served` ones take effect."""
        self._faults.append(Fault(method, pattern, reply, times, served))

    def writes(self, since=0):
        return [f"{c.method} {c.path}" for c in self.calls[since:] if c.method != "GET"]

    def page(self, call, items, key=None):
        size = min(int(call.query.get("per_page", 30)), self.page_size)
        number = int(call.query.get("page", 1))
        headers = {}
        if number * size < len(items):
            query = urlencode(call.query | {"page": number + 1})
            headers["Link"] = f'<{self.site}{call.path}?{query}>; rel="next"'
        part = items[(number - 1) * size : number * size]
        return Reply(200, {"total_count": len(items), key: part} if key else part, headers)

    def answer(self, call):
        with self._lock:
            self.calls.append(call)
            for fault in self._faults:
                if fault.times and fault.method == call.method:
                    if not re.search(fault.pattern, call.path):
                        continue
                    fault.times -= 1
                    if fault.served:
                        self._serve(call)
                    return fault.reply
            return self._serve(call)

    def _serve(self, call):
        if ".git/" in call.path:
            return self._serve_git(call)
        for method, pattern, template, handler, described in self._routes:
            if method == call.method and (found := pattern.fullmatch(call.path)):
                call.args = {name: unquote(text) for name, text in found.groupdict().items()}
                try:
                    return self._handle(call, template, handler, described)
                except Exception:
                    self.mistakes.append(f"{method} {call.path}: {traceback.format_exc()[-2000:]}")
                    return refusal(400, "The fake rejects this call.")
        self.mistakes.append(f"Unknown route: {call.method} {call.path}")
        return refusal(404, "Not Found")

    def _handle(self, call, template, handler, described):
        if described and call.headers.get("authorization") != f"Bearer {TOKEN}":
            return refusal(401, "Bad credentials")
        validating = described and openapi.DESCRIPTION.exists()
        if validating:
            openapi.check_request(call.method, template, call.query, call.body)
        reply = handler(call)
        if not isinstance(reply, Reply):
            reply = Reply(200, reply)
        if validating:
            reply.body = openapi.checked_reply(call.method, template, reply.status, reply.body)
        return reply

    def _serve_git(self, call):
        """Like a private repository's, this needs the token even to fetch."""
        login = b64decode(call.headers.get("authorization", "").removeprefix("Basic ")).decode()
        if login:
            self.git_logins.append(login)
        if login.partition(":")[2] != TOKEN:
            return Reply(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": call.headers.get("git-protocol", ""),
            "REMOTE_USER": "bot",
            "REQUEST_METHOD": call.method,
            "PATH_INFO": call.path,
            "QUERY_STRING": urlencode(call.query),
            "CONTENT_TYPE": call.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": call.headers.get("content-encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=call.body, env=variables, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Reply(int(headers.pop("Status", "200")[:3]), body, headers)


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        url = urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, url.path, dict(parse_qsl(url.query)), data, headers)
        if ".git/" not in url.path:
            call.body = json.loads(data) if data else None
        reply = self.server.fake.answer(call)
        if reply is None:
            return
        body = reply.body
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve

    def log_message(self, *args):
        pass
