"""Where the fork's forge is, and which token may go there."""

import os
import re
from urllib.parse import urlsplit

from ifu.config.forge import ForgeKind, PullRequestSettings
from ifu.model.errors import UsageError
from ifu.model.value import Value
from ifu.report.links import Links, safe_url
from ifu.session import Session

_REMOTE = re.compile(
    r"""(?: (?P<scheme>https?|ssh|git\+ssh|git):// (?:[^/]*@)?
            (?P<host>\[[^\]]+\]|[^/:]+) (?P<port>:\d+)? /
          | (?:[^/@:]+@)? (?P<ssh_host>[^/:]+) : (?!//) /? )
        (?P<prefix>(?:[^/]+/)*?) (?P<repo>[^/]+/[^/]+?) (?:\.git)? /?""",
    re.VERBOSE,
)
_REPO = re.compile(r"[\w.-]+/[\w.-]+", re.ASCII)
_API_PATHS: dict[ForgeKind, str] = {"github": "/api/v3", "gitea": "/api/v1"}
_GITHUB_HOSTS = re.compile(r"(?:.+\.)?github\.com|.+\.ghe\.com")


class Address(Value, frozen=True):
    forge: ForgeKind
    api: str
    repo: str

    @property
    def site(self) -> str:
        """The URL under which the forge serves pages and git."""
        if self.api.endswith(_API_PATHS[self.forge]):
            return self.api.removesuffix(_API_PATHS[self.forge])
        return self.api.replace("://api.", "://", 1)

    @property
    def is_own_server(self) -> bool:
        return not _is_github(self.api)

    @property
    def token_variables(self) -> tuple[str, ...]:
        if self.forge == "gitea":
            return ("GITEA_TOKEN",)
        own_server = ("GH_ENTERPRISE_TOKEN",) if self.is_own_server else ()
        return (*own_server, "GITHUB_TOKEN", "GH_TOKEN")

    @property
    def token(self) -> str:
        values = (os.environ.get(name, "").strip() for name in self.token_variables)
        return next(filter(None, values), "")


def locate(settings: PullRequestSettings, remote_url: str) -> Address:
    """The config decides, and the fork remote's URL fills in the rest.

    An unknown host is never guessed at, because the guess decides which token it is sent.
    """
    remote = _REMOTE.fullmatch(remote_url)
    api = settings.api.rstrip("/") or (remote and _api_of(_site_of(remote), settings.forge))
    if not api:
        raise UsageError(
            "ifu cannot tell which forge holds the fork.",
            "Set `pr.forge` to github or gitea."
            if remote
            else "Set `pr.api` and `pr.repo`, or point `fork.remote` at the forge.",
        )
    if not re.fullmatch(r"https?://[^/@\s?#]+(/[^\s?#]*)?", api):
        raise UsageError(
            "`pr.api` must be an http or https URL with no user name or password.",
            "For example https://api.github.com, or https://HOST/api/v1 for Gitea.",
        )
    implied = _forge_of(api)
    if implied and settings.forge not in (None, implied):
        raise UsageError(
            f"`pr.forge` is {settings.forge}, but {api} is an API of {implied}.",
            "Correct `pr.forge` or `pr.api`.",
        )
    forge = implied or settings.forge
    if forge is None:
        raise UsageError(f"ifu cannot tell which forge {api} is.", "Set `pr.forge`.")
    repo = settings.repo or (remote["repo"] if remote else "")
    if not _REPO.fullmatch(repo):
        cause = f"`{repo}` is not a repository's name." if repo else "`pr.repo` is not set."
        raise UsageError(cause, "Set `pr.repo` to owner/name.")
    return Address(forge, api, repo)


def locate_if_known(settings: PullRequestSettings, remote_url: str) -> Address | None:
    try:
        return locate(settings, remote_url)
    except UsageError:
        return None


def _site_of(remote: re.Match[str]) -> str:
    host = (remote["host"] or remote["ssh_host"]).lower()
    if host.endswith(".github.com"):
        host = "github.com"
    if remote["scheme"] in ("http", "https") and not _GITHUB_HOSTS.fullmatch(host):
        return f"{remote['scheme']}://{host}{remote['port'] or ''}/{remote['prefix']}".rstrip("/")
    return f"https://{host}"


def _api_of(site: str, forge: ForgeKind | None) -> str:
    if _is_github(site):
        return site.replace("://", "://api.", 1)
    if forge:
        return site + _API_PATHS[forge]
    # In a workflow, the server that runs it says what it is.
    running_on = os.environ.get("GITHUB_SERVER_URL", "").rstrip("/").lower()
    return os.environ.get("GITHUB_API_URL", "").rstrip("/") if running_on == site else ""


def _forge_of(api: str) -> ForgeKind | None:
    if _is_github(api):
        return "github"
    return next((forge for forge, path in _API_PATHS.items() if api.endswith(path)), None)


def _is_github(url: str) -> bool:
    return bool(_GITHUB_HOSTS.fullmatch(urlsplit(url).hostname or ""))


def find_links(session: Session) -> Links:
    """The forge's addresses, from the config and the remotes. Nothing is asked of the network."""
    fork, location = known_address(session), session.config.upstream.url or "upstream"
    upstream = locate_if_known(PullRequestSettings(), session.repo.remotes.get(location, location))
    return Links(fork.forge if fork else "github", _page(fork), _page(upstream))


def _page(address: Address | None) -> str:
    return safe_url(f"{address.site}/{address.repo}") if address else ""


def _fork_url(session: Session) -> str:
    return session.repo.remotes.get(session.config.fork.remote, "")


def forge_address(session: Session) -> Address:
    return locate(session.config.pr, _fork_url(session))


def known_address(session: Session) -> Address | None:
    """None for a fork that lives in plain git, or on a forge that the config does not name."""
    return locate_if_known(session.config.pr, _fork_url(session))


def git_login(session: Session) -> tuple[str, str] | None:
    """The forge's URL and the token that git may send there, if both are known."""
    address = known_address(session)
    return (address.site, address.token) if address and address.token else None
