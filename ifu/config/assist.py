"""Settings of the model that drafts what the rules leave."""

import re
from typing import Annotated

from msgspec import Meta

from ifu.config.fields import Name, Positive, doc
from ifu.model.value import Value
from ifu.worker.credentials import TOKEN_VARIABLES

USUAL_KEY = "IFU_MODEL_KEY"
_WORKFLOW_SECRETS = ("IFU_TOKEN", "IFU_APP_KEY", "IFU_SOURCE_TOKEN")


def _check_variable(name: str) -> None:
    if name in (*TOKEN_VARIABLES, *_WORKFLOW_SECRETS):
        raise ValueError(f"{name} holds the forge's token, which no model may have")
    # The value is not quoted, since it may be the key itself.
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("give the name of the environment variable that holds the key")


class EndpointSettings(Value, frozen=True):
    url: Annotated[Name, doc("The API's base URL, such as `http://127.0.0.1:8000/v1`.")]
    model: Annotated[Name, doc("The model's name on that server.")]
    key_env: Annotated[Name, doc("The environment variable that holds the key, if any.")] = (
        USUAL_KEY
    )
    reply_tokens: Annotated[Positive, doc("The most tokens of one reply.")] = 8192

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", self.url):
            raise ValueError("`url` must start with http:// or https://, and hold no login")
        _check_variable(self.key_env)


class AssistSettings(Value, frozen=True):
    command: Annotated[
        str, doc("An agent. It runs in a scratch tree, reads its brief on stdin and edits files.")
    ] = ""
    endpoint: Annotated[EndpointSettings | None, doc("A server with OpenAI's chat API.")] = None
    name: Annotated[str, doc("What commits call the model. Default: from the above.")] = ""
    secrets: Annotated[
        tuple[Name, ...], doc("The environment variables that hold the agent's keys.")
    ] = ()
    writable: Annotated[
        tuple[Name, ...], doc("Folders in which the agent's writes must last, such as its login.")
    ] = ()
    guidance: Annotated[str, doc("The team's own words, which every brief holds.")] = ""
    unattended: Annotated[bool, doc("Let `ifu run` ask the model.")] = False
    attempts: Annotated[
        Annotated[int, Meta(gt=0, le=10)], doc("How many answers to one task may be refused.")
    ] = 3
    timeout: Annotated[Positive, doc("Seconds that one answer may take.")] = 900
    max_tasks: Annotated[Positive, doc("The most tasks that one run asks about.")] = 50
    max_seconds: Annotated[Positive, doc("The longest that one run waits for the model.")] = 3600
    max_tokens: Annotated[Positive, doc("The most tokens of an endpoint in one run.")] = 2_000_000

    def __post_init__(self) -> None:
        if self.command.strip() and self.endpoint:
            raise ValueError("give either `command` or `endpoint`")
        if self.unattended and not self.has_model:
            raise ValueError("`unattended` needs `command` or `endpoint`")
        for name in self.secrets:
            _check_variable(name)

    @property
    def has_model(self) -> bool:
        return bool(self.command.strip() or self.endpoint)

    @property
    def key_variables(self) -> tuple[str, ...]:
        own = (self.endpoint.key_env,) if self.endpoint else ()
        return tuple(dict.fromkeys((*own, *self.secrets, USUAL_KEY)))
