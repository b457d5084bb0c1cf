"""Where the fork's and upstream's web pages are."""

from ifu.config.forge import ForgeKind, PullRequestSettings
from ifu.forge.address import Address, locate
from ifu.model.errors import UsageError
from ifu.report.links import Links, safe_url
from ifu.session import Session


def find_links(session: Session) -> Links:
    """The forge's addresses, from the config and the remotes. Nothing is asked of the network."""
    config, remotes = session.config, session.repo.remotes
    location = config.upstream.url or "upstream"
    forge, fork = _page(config.pr, remotes.get(config.fork.remote, ""))
    return Links(forge, fork, _page(PullRequestSettings(), remotes.get(location, location))[1])


def _page(settings: PullRequestSettings, remote_url: str) -> tuple[ForgeKind, str]:
    try:
        address = locate(settings, remote_url)
    except UsageError:
        return "github", ""
    return address.forge, safe_url(f"{address.site}/{address.repo}")


def forge_address(session: Session) -> Address:
    remote = session.config.fork.remote
    return locate(session.config.pr, session.repo.remotes.get(remote, ""))


def git_login(session: Session) -> tuple[str, str] | None:
    """The forge's URL and the token that git may send there, if both are known."""
    try:
        address = forge_address(session)
    except UsageError:
        return None
    return (address.site, address.token) if address.token else None
