"""After an IFU has landed: tags, the body's lines, and the fork's commits that upstream lacks."""

import re

from msgspec.structs import replace

from ifu.forge.base import Forge
from ifu.forge.body import with_fields
from ifu.forge.location import find_links
from ifu.forge.posts import Issues
from ifu.git.patches import changed_lines
from ifu.history.planning.upstream import upstream_commit, upstream_remote
from ifu.model.errors import UsageError
from ifu.model.objects import Commit
from ifu.publish.finish.commits import fork_only
from ifu.publish.finish.landing import Landing
from ifu.publish.publish import despite_races
from ifu.report.finished import DifferenceSize, Finished, ForkCommit, issue_for
from ifu.session import Session

_WORKFLOWS = ".github/workflows"
_SIGNS_OF_TAGGING = (rb"IFU", rb"_pre\b", rb"_post\b", rb"git tag|refs/tags/")


def survey(session: Session, target: str, landing: Landing) -> Finished:
    """What `ifu finish` would report. Nothing is changed."""
    store, branch = session.store, landing.branch
    upstreams = [branch.plan.upstream]
    if upstream_remote(session):
        upstreams.append(upstream_commit(session, target)[0])
    only, upstreamed = fork_only(store, landing.pre, upstreams)
    since, start = _previous_tag(session, target, landing.pre)
    new = set(store.text("rev-list", landing.pre, f"^{start}").split()) if start else None

    def listed(commits: list[Commit]) -> tuple[ForkCommit, ...]:
        return tuple(
            ForkCommit(c.sha, c.author, c.date, c.subject, new is None or c.sha in new)
            for c in commits
        )

    before = changed_lines(store, branch.merges[0].plan.base, landing.pre)
    after = changed_lines(store, branch.plan.upstream, landing.post)
    return Finished(
        target=target,
        branch=branch.name,
        pre=landing.pre,
        post=landing.post,
        upstream=branch.plan.upstream,
        source=branch.plan.source,
        pull_request=landing.pull.url if landing.pull else "",
        keeps_history=store.is_ancestor(branch.plan.upstream, landing.post),
        since=since,
        commits=listed(only),
        upstreamed=listed(upstreamed),
        before=_total(before),
        after=_total(after),
        newly_different=tuple(sorted(after.keys() - before.keys())),
        no_longer_different=tuple(sorted(before.keys() - after.keys())),
    )


def _total(lines: dict[str, tuple[int, int]]) -> DifferenceSize:
    counts = lines.values()
    return DifferenceSize(len(lines), sum(a for a, _ in counts), sum(r for _, r in counts))


def _tags(session: Session, *patterns: str) -> dict[str, str]:
    """The published ones, with the commit of each."""
    remote = session.fork_remote
    if remote is None:
        return {ref: session.repo.commit(ref) for ref in session.repo.refs(*patterns)}
    refs = remote.refs(*patterns, *(f"{pattern}^{{}}" for pattern in patterns))
    return {ref: refs.get(f"{ref}^{{}}", sha) for ref, sha in refs.items() if "^" not in ref}


def _previous_tag(session: Session, target: str, pre: str) -> tuple[str, str]:
    """By history, since names with other date formats do not sort."""
    tags = {sha: ref for ref, sha in _tags(session, f"refs/tags/{target}_IFU_*_post").items()}
    history = session.store.text("rev-list", "--topo-order", pre).split() if tags else []
    sha = next((sha for sha in history if sha in tags), "")
    return tags.get(sha, "").removeprefix("refs/tags/"), sha


def finish(session: Session, forge: Forge | None, landing: Landing, found: Finished) -> Finished:
    wanted, setting = (
        {f"refs/tags/{n}": sha for n, sha in found.tags.items()},
        session.config.finish.tags,
    )
    if setting is None and (rival := _tagging_workflow(session, found.post)):
        session.progress(f"{rival} makes the same tags, so ifu leaves them to it")
    elif setting is not False:
        despite_races(session, lambda: _tag(session, wanted))
    if forge and landing.pull:
        pull = forge.pull(landing.pull.number)
        fields = {"rocm_base": found.pre, "upstream_main": found.upstream}
        fields |= {"ifu_source_branch": found.source} if found.source else {}
        if (body := with_fields(pull.body, fields)) != pull.body:
            forge.edit_pull(pull, body=body)
    if not forge or not session.config.finish.issues or not any(c.new for c in found.commits):
        return found
    issues, links = Issues(forge, session.config.finish.labels), find_links(session)
    session.progress("Opening the tracking issues that are missing")
    commits = tuple(
        replace(c, issue=issues.ensure(*issue_for(c, found, links)).url) if c.new else c
        for c in found.commits
    )
    return replace(found, commits=commits)


def _tagging_workflow(session: Session, commit: str) -> str:
    """Such a workflow takes the newest `_post` tag for the last IFU's, so ifu must not be first."""
    for name in session.store.folder(commit, _WORKFLOWS):
        text = re.sub(
            rb"(?m)^\s*#.*", b"", session.store.file(commit, f"{_WORKFLOWS}/{name}") or b""
        )
        if all(re.search(sign, text) for sign in _SIGNS_OF_TAGGING):
            return f"{_WORKFLOWS}/{name}"
    return ""


def _tag(session: Session, wanted: dict[str, str]) -> None:
    """A tag that exists is never moved."""
    repo, published = session.repo, _tags(session, *wanted)
    for ref, sha in wanted.items():
        if other := {published.get(ref), repo.find(ref)} - {None, sha}:
            raise UsageError(
                f"The tag {ref.removeprefix('refs/tags/')} is on {other.pop()}, not on {sha}.",
                "If it is wrong, delete it here and on the remote, and run the command again.",
            )
    missing = {ref: (None, sha) for ref, sha in wanted.items() if ref not in published}
    if missing and (remote := session.fork_remote):
        session.progress("Pushing the tags")
        remote.push(missing)
    for ref, sha in wanted.items():
        if repo.find(ref) is None:
            repo.move_ref(ref, sha, None)
