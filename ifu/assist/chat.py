"""The back end for a server with OpenAI's chat API."""

import os
from collections.abc import Callable
from time import monotonic

import httpx
import msgspec

from ifu.assist.backend import NoReply, Question, Reply
from ifu.config.assist import EndpointSettings
from ifu.forge.http import error_message, headers_with, json_body, patiently, trust
from ifu.model.errors import IfuError
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.value import Value
from ifu.system.environment import redact
from ifu.text.phrases import duration

_CONNECT_SECONDS = 30.0
_CHARACTERS_A_TOKEN = 3  # for a server that reports no usage; code has fewer than prose
# What these refuse is one request, such as a brief that is longer than the model's context.
_ABOUT_THE_REQUEST = (400, 413, 422)


class _TextPart(Value, frozen=True):
    text: str = ""


class _ChatMessage(Value, frozen=True):
    content: str | list[_TextPart] | None = None
    refusal: str | None = None


class _ChatChoice(Value, frozen=True):
    message: _ChatMessage
    finish_reason: str | None = None


class _ChatUsage(Value, frozen=True):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Value, frozen=True):
    choices: list[_ChatChoice]
    usage: _ChatUsage | None = None


class ChatServer:
    def __init__(self, settings: EndpointSettings, progress: Callable[[str], None]) -> None:
        self._settings, self._progress = settings, progress
        url = httpx.URL(settings.url)
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        self._url = url.copy_with(path=f"{path}/chat/completions")
        self._site = f"{url.scheme}://{url.netloc.decode()}"
        key = os.environ.get(settings.key_env, "").strip()
        headers = headers_with(key, "The model's key", settings.key_env)
        headers["Content-Type"] = "application/json"
        # It follows no redirect, so code goes only where the config says.
        self._client = httpx.Client(headers=headers, verify=trust())

    def close(self) -> None:
        self._client.close()

    def ask(self, question: Question) -> Reply:
        # No system message: the chat templates of some models refuse one.
        messages = [{"role": "user", "content": question.brief}]
        for refusal in question.refusals:
            messages.append({"role": "assistant", "content": refusal.reply.text or "(nothing)"})
            messages.append({"role": "user", "content": refusal.feedback})
        request = {
            "model": self._settings.model,
            "messages": messages,
            "max_completion_tokens": min(self._settings.reply_tokens, question.tokens),
        }
        body = json_body(request)
        deadline = monotonic() + question.seconds
        response = patiently(
            lambda: self._post(body, deadline, question.seconds),
            self._site,
            f"POST {self._url.path}",
            self._progress,
            limit_wait=4.0,
            deadline=deadline,
        )
        if not response.is_success:
            raise self._refused(response)
        return _reply(response.content, len(body))

    def _post(self, body: bytes, deadline: float, seconds: float) -> httpx.Response:
        """Read in pieces, since httpx's own timeout never ends a reply that trickles in."""
        late = NoReply(f"No reply came in {duration(seconds)}.", "Raise `assist.timeout`.")
        left, data = max(deadline - monotonic(), 0.1), bytearray()
        timeout = httpx.Timeout(left, connect=min(left, _CONNECT_SECONDS))
        try:
            with self._client.stream("POST", self._url, content=body, timeout=timeout) as response:
                for piece in response.iter_bytes():
                    data += piece
                    if monotonic() > deadline:
                        raise late
                    if len(data) > MAX_FILE_BYTES:
                        raise NoReply(f"The reply is larger than {MAX_FILE_BYTES >> 20} MiB.")
        except httpx.ReadTimeout:
            raise late from None
        response.headers.pop("content-encoding", None)
        return httpx.Response(response.status_code, headers=response.headers, content=bytes(data))

    def _refused(self, response: httpx.Response) -> IfuError:
        status = response.status_code
        said = error_message(response).rstrip(".")
        cause = redact(f"{self._site} refused the request: {status} {said}.")
        if status in _ABOUT_THE_REQUEST:
            return NoReply(cause, "If its context is small, lower `assist.endpoint.reply_tokens`.")
        if status in (401, 403):
            return IfuError(cause, f"Put a key that it accepts in {self._settings.key_env}.")
        return IfuError(cause, "Check `assist.endpoint`: its `model`, and the `/v1` of its `url`.")


def _reply(content: bytes, sent: int) -> Reply:
    try:
        completion = msgspec.json.decode(content.decode("utf-8-sig", "replace"), type=_Completion)
        choice, usage = completion.choices[0], completion.usage or _ChatUsage()
    except (msgspec.DecodeError, IndexError, RecursionError):
        raise NoReply("The reply is no chat completion.", "Check `assist.endpoint.url`.") from None
    said = choice.message.content or ""
    text = said if isinstance(said, str) else "".join(part.text for part in said)
    tokens = (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
    tokens = tokens if tokens > 0 else (sent + len(text)) // _CHARACTERS_A_TOKEN
    if choice.message.refusal or choice.finish_reason == "content_filter":
        text = f"decline: {' '.join((choice.message.refusal or 'A filter stopped it.').split())}"
    is_cut = choice.finish_reason == "length"
    flaw = "It was cut off at the limit on one reply's tokens. Say less." if is_cut else ""
    return Reply(text, flaw=flaw, tokens=tokens)
