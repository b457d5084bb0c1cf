"""A forge's REST API: paging, rate limits, bounded retries, and errors that name the next step."""

import json
import re
import ssl
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from math import inf
from time import monotonic, sleep, time
from typing import Any

import httpx

from ifu import __version__
from ifu.forge.address import Address
from ifu.model.errors import IfuError, UsageError
from ifu.system.environment import redact

ATTEMPTS = 5
TIMEOUT = 60.0
# GitHub's primary limit resets within the hour.
LONGEST_WAIT = 3700
# GitHub allows 80.
WRITES_A_MINUTE = 70

# Without it, GitHub may one day answer as a later version does.
_GITHUB_API_VERSION = "2022-11-28"

Json = Any

# What a fine-grained token needs, by the part of the API.
_PERMISSIONS = {
    "pulls": "pull-requests: write",
    "graphql": "pull-requests: write",
    "statuses": "statuses: write",
    "issues": "issues: write",
    "labels": "issues: write",
    "actions": "actions: write",
}


class ForgeError(IfuError):
    """The forge answered, and refused."""

    def __init__(self, status: int, cause: str, next_step: str = "") -> None:
        super().__init__(redact(cause), next_step)
        self.status = status


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    """Like `suppress`, for refusals with these statuses."""
    try:
        yield
    except ForgeError as error:
        if error.status not in statuses:
            raise


def headers_with(secret: str, what: str, variables: str) -> dict[str, str]:
    """httpx would quote a malformed secret in its own error."""
    if not re.fullmatch(r"[!-~]*", secret):
        raise UsageError(f"{what} holds a space or an odd character.", f"Check {variables}.")
    login = {"Authorization": f"Bearer {secret}"} if secret else {}
    return login | {"User-Agent": f"ifu/{__version__}"}


class Api:
    """A path is relative to the repository (`pulls/7`), or to the API if it starts with `/`."""

    def __init__(
        self, address: Address, progress: Callable[[str], None] = lambda message: None
    ) -> None:
        self.address = address
        self._progress = progress
        self._writes: deque[float] = deque(maxlen=WRITES_A_MINUTE)
        token, variables = address.token, " or ".join(address.token_variables)
        if not token:
            raise UsageError(f"There is no token for {address.api}.", f"Set {variables}.")
        headers = headers_with(token, "The token", variables)
        if address.forge == "github":
            headers["Accept"] = "application/vnd.github+json"
            headers["X-GitHub-Api-Version"] = _GITHUB_API_VERSION
        # httpx drops the Authorization header when a redirect leaves the host.
        self._client = httpx.Client(
            headers=headers, timeout=TIMEOUT, follow_redirects=True, verify=trust()
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: str | int) -> Json:
        return json_of(self.request("GET", path, query=query))

    def pages(self, path: str, key: str = "", **query: str | int) -> Iterator[Json]:
        """Every item of a list, fetched as it is read. `key` names a list inside an object."""
        query["per_page" if self.address.forge == "github" else "limit"] = 100
        seen = 0
        while True:
            response = self.request("GET", path, query=query)
            items = json_of(response)[key] if key else json_of(response)
            if not items:
                return
            yield from items
            seen += len(items)
            if "next" in response.links:
                # Only the link's query is used, so the token never follows it to another host.
                query |= httpx.URL(response.links["next"]["url"]).params
            elif seen < int(response.headers.get("x-total-count", 0)):
                # Some of Gitea's lists have no links.
                query["page"] = int(query.get("page", 1)) + 1
            else:
                return

    def send(self, method: str, path: str, body: Json = None) -> Json:
        """A change that does no harm if it is made twice."""
        return json_of(self.request(method, path, body))

    def create(self, path: str, body: Json, find: Callable[[], Json | None]) -> Json:
        """A POST that must happen once. If its answer is lost, `find` looks before a retry."""
        return json_of(self.request("POST", path, body, find=find))

    def request(
        self,
        method: str,
        path: str,
        body: Json = None,
        query: dict[str, str | int] | None = None,
        find: Callable[[], Json | None] | None = None,
    ) -> httpx.Response:
        request = self._client.build_request(
            method,
            self._url(path),
            params=query or None,
            content=None if body is None else json_body(body),
            headers=None if body is None else {"Content-Type": "application/json"},
        )

        def send() -> httpx.Response:
            if method != "GET":
                self._pace()
            return self._client.send(request)

        def lost_answer() -> httpx.Response | None:
            if find is None or (found := find()) is None:
                return None
            return httpx.Response(200, content=json_body(found), request=request)

        call = f"{method} {request.url.path}"
        response = patiently(send, self.address.site, call, self._progress, lost_answer)
        return self._accepted(response, request)

    def _url(self, path: str) -> str:
        api = self.address.api
        if path == "/graphql":
            return api.removesuffix("/v3") + path
        if path.startswith("/"):
            return api + path
        return f"{api}/repos/{self.address.repo}/{path}".removesuffix("/")

    def _pace(self) -> None:
        full = len(self._writes) == WRITES_A_MINUTE and self.address.forge == "github"
        if full and (wait := self._writes[0] + 60 - monotonic()) > 0:
            self._progress(f"Waiting {wait:.0f} s, to stay under GitHub's limit on writes")
            sleep(wait)
            self._writes.clear()
        self._writes.append(monotonic())

    def _accepted(self, response: httpx.Response, request: httpx.Request) -> httpx.Response:
        status, address = response.status_code, self.address
        if response.request.method != request.method:
            # A 301 turns a write into a read, which then seems to succeed.
            raise ForgeError(301, f"{address.repo} has moved.", "Update `pr.repo` and `pr.api`.")
        if response.is_success:
            return response
        variables = " or ".join(address.token_variables)
        needed = response.headers.get("x-accepted-github-permissions") or next(
            (_PERMISSIONS[part] for part in request.url.path.split("/") if part in _PERMISSIONS),
            "contents: write",
        )
        next_step = {
            401: f"The token in {variables} is wrong or has expired. Replace it.",
            403: f"Give the token in {variables} the permission `{needed}` on {address.repo}.",
            404: f"Check `pr.repo` and `pr.api`, and that the token may see {address.repo}.",
            410: f"Turn this feature on in the settings of {address.repo}, or off in the config.",
        }.get(status, "")
        cause = f"{address.site} refused {request.method} {request.url.path}"
        raise ForgeError(status, f"{cause}: {status} {error_message(response)}", next_step)


def patiently(
    send: Callable[[], httpx.Response],
    site: str,
    call: str,
    progress: Callable[[str], None],
    lost_answer: Callable[[], httpx.Response | None] = lambda: None,
    limit_wait: float = 60.0,
    deadline: float = inf,
) -> httpx.Response:
    """The first response that is neither a rate limit nor the server's own failure.

    `limit_wait` is the first wait after a rate limit that names none.
    """
    for attempt in range(ATTEMPTS):
        limited = None
        try:
            response = send()
        except httpx.RequestError as error:
            trouble = str(error) or type(error).__name__
        else:
            limited = _rate_limit_wait(response, limit_wait * 2.0**attempt)
            if limited is None and response.status_code < 500:
                return response
            trouble = f"{response.status_code} {error_message(response)}"
        wait = 2.0**attempt if limited is None else limited
        if attempt == ATTEMPTS - 1 or wait > min(LONGEST_WAIT, deadline - monotonic()):
            break
        progress(redact(f"{call}: {trouble}. Trying again in {wait:.0f} s"))
        sleep(wait)
        if limited is None and (found := lost_answer()) is not None:
            return found
    raise IfuError(
        redact(f"{site} did not serve {call}: {trouble}"),
        "Nothing was lost. Run the command again later; it goes on where it stopped.",
    )


@cache
def trust() -> ssl.SSLContext:
    """The system's authorities count too, as they do for git: a company's forge has its own."""
    context = httpx.create_ssl_context()
    context.load_default_certs()
    return context


def json_body(body: Json) -> bytes:
    """Bytes of a path that are not UTF-8 become `?`, since no forge stores them."""
    return json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")


def json_of(response: httpx.Response) -> Json:
    try:
        return response.json() if response.content else None
    except ValueError:
        raise IfuError(
            f"{response.request.url} did not answer with JSON.", "Check `pr.api`."
        ) from None


def error_message(response: httpx.Response) -> str:
    try:
        answer = response.json()
        answer = answer.get("error", answer)  # as in OpenAI's API
        details = [
            e.get("message") if isinstance(e, dict) else e for e in answer.get("errors") or ()
        ]
        return ": ".join(filter(None, [answer["message"], *details]))[:500]
    except (ValueError, KeyError, AttributeError, TypeError):
        return response.reason_phrase


def _rate_limit_wait(response: httpx.Response, unnamed: float) -> float | None:
    """The seconds to wait, or None if this is no rate limit."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if headers.get("retry-after", "").isdigit():
        return float(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdigit():
        # The server's clock counts, not this machine's.
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time()
        return max(int(reset) - now, 0) + 1
    if response.status_code == 429 or "rate limit" in error_message(response).lower():
        return unnamed
    return None
