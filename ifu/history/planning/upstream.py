"""Find upstream's commit: a branch, a tag, a commit, or the newest tag that matches."""

import re
from fnmatch import fnmatchcase

from ifu.git.names import check_one_meaning
from ifu.git.remote import Remote
from ifu.model.errors import IfuError, UsageError, did_you_mean
from ifu.session import Session

_PRERELEASE = re.compile(r"(?i)[-._]?(rc|alpha|beta|dev|pre|a|b)(?=[-._]?\d*$)")
_OWN_REF = re.compile(r"refs/(heads|tags)/")
_HEX = re.compile(r"[0-9a-f]{7,40}")


def upstream_remote(session: Session) -> Remote | None:
    location = session.config.upstream.url or ("upstream" in session.repo.remotes and "upstream")
    return Remote(session.repo, location) if location else None


def upstream_commit(
    session: Session, target: str, named: str | None = None, offline: bool = False
) -> tuple[str, str]:
    """The commit, and the name that it was found under. `offline` prefers any local ref."""
    repo = session.repo
    wanted = named or _configured_ref(session, target)
    local = repo.find(wanted) if named or _HEX.fullmatch(wanted) else None
    # With --upstream alone, `main` and `v2.0` mean upstream's, though the fork may have its own.
    if local and (offline or (wanted != "HEAD" and not _OWN_REF.match(repo.full_name(wanted)))):
        return local, wanted
    remote = upstream_remote(session)
    if remote is None:
        if wanted == "HEAD" and not named:
            raise UsageError(
                "No upstream is configured.", "Run `ifu init`, or pass --fork and --upstream."
            )
        tags = [ref.removeprefix("refs/tags/") for ref in repo.refs("refs/tags")]
        tag = newest_tag(wanted, tags)
        return repo.commit(f"refs/tags/{tag}" if tag else wanted), tag or wanted
    session.progress(f"Fetching {wanted} from upstream")
    if fetched := _fetch_upstream(remote, wanted):
        return fetched
    if local:
        return local, wanted
    raise _unknown_ref(remote, wanted)


def find_upstream(session: Session, target: str) -> str:
    """The name that the config's upstream ref stands for today. Nothing is fetched."""
    remote, wanted = upstream_remote(session), _configured_ref(session, target)
    if remote is None:
        return upstream_commit(session, target)[1]
    if found := _look_up(remote, wanted):
        return found[0]
    if _HEX.fullmatch(wanted):
        return wanted  # only a fetch would tell
    raise _unknown_ref(remote, wanted)


def _configured_ref(session: Session, target: str) -> str:
    configured = {each.branch: each.upstream for each in session.config.targets}
    return configured.get(target, session.config.upstream.ref)


def _unknown_ref(remote: Remote, wanted: str) -> UsageError:
    names = [ref.split("/", 2)[2] for ref in remote.refs("refs/heads/*", "refs/tags/*[!}]")]
    return UsageError(
        f"Upstream has no branch, tag or commit `{wanted}`.",
        did_you_mean(wanted, names, "Check `upstream.ref`."),
    )


def _look_up(remote: Remote, wanted: str) -> tuple[str, str, str] | None:
    """The name that it stands for, its ref and its commit."""
    refs = remote.refs("HEAD", "refs/heads/*", "refs/tags/*", wanted)
    tags = [
        r.removeprefix("refs/tags/") for r in refs if r.startswith("refs/tags/") and "^" not in r
    ]
    if tag := newest_tag(wanted, tags):
        wanted, meanings = tag, [f"refs/tags/{tag}"]
    else:
        check_one_meaning(wanted, refs, "in upstream's repository")
        meanings = [wanted, f"refs/heads/{wanted}", f"refs/tags/{wanted}"]
    ref = next((ref for ref in meanings if ref in refs), None)
    return (wanted, ref, refs.get(f"{ref}^{{}}", refs[ref])) if ref else None


def _fetch_upstream(remote: Remote, wanted: str) -> tuple[str, str] | None:
    repo = remote.repo
    if listed := _look_up(remote, wanted):
        name, ref, sha = listed
        if repo.find(kept := _kept_ref(name)) != sha:
            remote.fetch(f"+{ref}:{kept}")
        return repo.commit(kept), name
    if not _HEX.fullmatch(wanted):
        return None
    # A server gives out no commit by a short name, and not always by its full one.
    remote.fetch("+refs/heads/*:refs/ifu/heads/*", "+refs/tags/*:refs/ifu/tags/*")
    if repo.find(wanted) is None and len(wanted) == 40:
        try:
            remote.fetch(f"+{wanted}:{_kept_ref(wanted)}")
        except IfuError:
            return None
    return (found, wanted) if (found := repo.find(wanted)) else None


def _kept_ref(name: str) -> str:
    """Flat, so that `release` and `release/1.0` do not collide."""
    return f"refs/ifu/upstream/{name.replace('/', '%2F')}"


def newest_tag(pattern: str, tags: list[str]) -> str | None:
    """The highest version that matches. A release candidate counts only if no release does."""
    if not re.search(r"[*?\[]", pattern):
        return None

    def version(tag: str) -> tuple[bool, list[int], str]:
        return not _PRERELEASE.search(tag), [int(n) for n in re.findall(r"\d+", tag)], tag

    return max((tag for tag in tags if fnmatchcase(tag, pattern)), key=version, default=None)
