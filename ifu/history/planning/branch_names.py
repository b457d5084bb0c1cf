"""Branches as the user names them: `dev`, or `refs/heads/dev` where a tag is called `dev` too."""

from msgspec.structs import replace

from ifu.git.names import check_one_meaning, short_branch
from ifu.model.errors import UsageError
from ifu.session import Session


def with_short_names(session: Session, typed: tuple[str, ...]) -> Session:
    """With `refs/heads/` taken off the config's branches. `typed` are the command line's."""
    config = session.config
    written = [config.fork.branch, *(target.branch for target in config.targets), *typed]
    # The command line comes last, so its way of writing a branch counts.
    is_short = {short_branch(name): name == short_branch(name) for name in written}
    targets = tuple(replace(each, branch=short_branch(each.branch)) for each in config.targets)
    session = replace(
        session,
        config=replace(config, targets=targets),
        short_names=frozenset(filter(is_short.get, is_short)),
    ).configured("fork", branch=short_branch(config.fork.branch))
    for name in typed:
        check_branch(session, name)
    return session


def check_branch(session: Session, name: str) -> None:
    """Refuse a branch's name that a tag has too, unless the user wrote `refs/heads/`."""
    if name not in session.short_names:
        return
    branch, tag = f"refs/heads/{name}", f"refs/tags/{name}"
    tracking = f"refs/remotes/{session.config.fork.remote}/{name}"
    refs = session.repo.refs(branch, tag, tracking)
    if tag in refs:
        if (tip := refs.get(branch, refs.get(tracking))) is None:
            raise UsageError(
                f"`{name}` is a tag, and a branch is needed here.",
                f"Choose another name, or write `{branch}` for a branch of that name.",
            )
        check_one_meaning(name, {branch: tip, tag: refs[tag]}, "in this clone")
