"""Where the fork's and upstream's web pages are."""

from ifu.config.forge import ForgeKind, PullRequestSettings
from ifu.errors import UsageError
from ifu.forge.address import locate
from ifu.report.links import Links, safe_url
from ifu.stages.session import Session


def find_links(session: Session) -> Links:
    """From the config and the remotes. Nothing is asked of the network."""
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
