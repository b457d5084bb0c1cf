"""Find the fork's forge from a session."""

from ifu.errors import UsageError
from ifu.forge.address import Address, locate
from ifu.stages.session import Session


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
