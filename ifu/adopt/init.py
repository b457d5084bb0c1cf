"""Read a fork for `ifu init`. It uses no network."""

import re

from ifu.adopt.config_text import Survey
from ifu.config.load import load_preset
from ifu.git.repo import Repo
from ifu.history.profiles import profile_between
from ifu.model.errors import UsageError
from ifu.model.value import decode
from ifu.profile.profile import Overrides

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
# A preset, a path that only its project has, and that project's repository.
_PROJECTS = (
    ("transformer-engine", "transformer_engine/common", "NVIDIA/TransformerEngine"),
    ("pytorch", "aten/src/ATen", "pytorch/pytorch"),
)


def survey(repo: Repo, fork: str | None, upstream: str | None, url: str | None) -> Survey:
    remote = next(
        (n for n in ("origin", *repo.remotes) if n in repo.remotes and n != "upstream"), "origin"
    )
    branch = (fork or repo.current_branch() or _default_branch(repo, remote)).removeprefix(
        f"{remote}/"
    )
    commit = repo.commit(fork or "HEAD")
    if not branch:
        raise UsageError("No branch is checked out.", "Name the fork's branch with --fork.")
    preset, home = next(
        ((name, home) for name, path, home in _PROJECTS if repo.store.entry(commit, path)),
        ("rocm", ""),
    )
    others = [name for name in repo.remotes if name != remote]
    named = [name for name in others if (upstream or "").startswith(f"{name}/")]
    source = next(iter(named or [n for n in others if n == "upstream" or len(others) == 1]), "")
    url = url or repo.remotes.get(source, "")
    ref = (upstream or _default_branch(repo, source)).removeprefix(f"{source}/")
    if not url and not (upstream and repo.find(upstream)):
        if repo.find("refs/heads/upstream"):
            ref = "upstream"
        elif home:
            url = f"https://github.com/{home}.git"
        else:
            raise UsageError(
                "ifu cannot tell where upstream is.",
                "Pass --upstream-url URL, or run `git remote add upstream URL` first.",
            )
    if url.startswith("-") or not url.isprintable():
        raise UsageError(f"`{url}` is not a URL or a path.", "Correct --upstream-url.")
    if ref.startswith("-") or " " in ref or not ref.isprintable():
        raise UsageError(f"`{ref}` cannot be a branch, a tag or a pattern.", "Correct --upstream.")
    # The file will be committed, so a token in a remote's URL must not reach it.
    url = re.sub(r"^(https?://)[^/]*@", r"\1", url)
    fetched = repo.find(f"refs/remotes/{source}/{ref}") or repo.find(upstream or "upstream")
    bases = repo.store.merge_bases(commit, fetched) if fetched else []
    # Until upstream is fetched, every file counts as the fork's own.
    base = bases[0] if bases else _EMPTY_TREE
    profile = profile_between(repo.store, base, commit, Overrides.of(load_preset(preset)))
    return Survey(preset, url, ref or "HEAD", remote, branch, profile, bool(bases))


def _default_branch(repo: Repo, remote: str) -> str:
    prefix = f"refs/remotes/{remote}/"
    head = decode(repo.attempt("symbolic-ref", "-q", f"{prefix}HEAD").stdout).strip()
    usual = (name for name in ("main", "master") if remote and repo.find(prefix + name))
    return head.removeprefix(prefix) or next(usual, "")
