"""A throwaway checkout of one commit and its submodules.

It stands alone, so it can be copied to another machine: one commit deep, with no remote, no hook
and nothing from the user's config.
"""

import hashlib
import posixpath
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ifu.git.process import isolated_environment, run_git, user_environment
from ifu.git.remote import Remote
from ifu.git.repo import Repo
from ifu.model.errors import IfuError
from ifu.model.objects import SUBMODULE
from ifu.model.value import decode, encode
from ifu.text.phrases import short


def check_out(repo: Repo, commit: str, folder: Path) -> None:
    """Submodules stay empty folders."""
    store, env = repo.store, isolated_environment()
    files = store.files(commit)
    store.prefetch(files.values())
    for path, entry in files.items():
        if entry.mode != SUBMODULE and not store.has(entry.oid):
            raise IfuError(f"This clone lacks the content of {path}.", "Use a full clone.")
    folder.mkdir(exist_ok=True)
    run_git(folder, ["init", "--quiet", "--template="], env)
    objects = store.git("rev-list", "--objects", "--no-object-names", "--no-walk", commit)
    pack = store.git("pack-objects", "-q", "--stdout", "--window=0", stdin=objects)
    run_git(folder, ["index-pack", "--stdin"], env, stdin=pack)
    (folder / ".git/shallow").write_text(f"{commit}\n")
    with open(folder / ".git/config", "a") as config:
        # Build scripts ask `git submodule status` whether the submodules are there.
        config.write("[submodule]\n\tactive = .\n")
    run_git(folder, ["checkout", "--quiet", "--detach", commit], env)


class Submodules:
    """Finds each pinned commit in the user's own submodules, or fetches it into a cache."""

    def __init__(self, fork: Repo, progress: Callable[[str], None]) -> None:
        self._cache, self._progress = fork.git_dir / "ifu/submodules", progress
        self._login = fork.login

    def check_out(self, repo: Repo, commit: str, folder: Path, url: str) -> None:
        """Fill in the submodules of a checkout of `commit`. `url` is where `repo` comes from."""
        for name, settings in _declared(repo, commit).items():
            path = settings.get("path", "")
            pin = repo.store.files(commit).get(path)
            update = repo.settings.get(f"submodule.{name}.update", settings.get("update"))
            if pin is None or pin.mode != SUBMODULE or update == "none":
                continue
            source = repo.settings.get(f"submodule.{name}.url") or settings.get("url", "")
            source = resolve_url(url, source)
            holder = own_copy(repo, name, path, pin.oid) or self._fetched(path, source, pin.oid)
            with closing(holder):
                check_out(holder, pin.oid, folder / path)
                self.check_out(holder, pin.oid, folder / path, source)

    def _fetched(self, path: str, url: str, commit: str) -> Repo:
        folder = self._cache / hashlib.sha256(encode(url)).hexdigest()[:16]
        if not (folder / "HEAD").exists():
            folder.mkdir(parents=True, exist_ok=True)
            run_git(folder, ["init", "--quiet", "--bare", "--template="], user_environment())
        cache = Repo(folder)
        cache.login = self._login
        if cache.find(commit):
            return cache
        self._progress(f"Fetching submodule {path}")
        remote = Remote(cache, url)
        try:
            try:
                remote.fetch("--depth=1", f"+{commit}:refs/pins/{commit}")
            except IfuError:
                # Not every server gives out a commit by its name.
                everything = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
                remote.fetch(*everything, unshallow=cache.shallow)
        except IfuError as error:
            raise IfuError(f"Submodule {path}: {error.cause}", error.next_step) from None
        if not cache.find(commit):
            raise IfuError(
                f"Submodule {path} is pinned at {short(commit)}, which {url} does not have.",
                "Push that commit, or correct the pin or the URL.",
            )
        return cache


def resolve_url(parent: str, url: str) -> str:
    """As git does: a URL that starts with a dot is relative to the parent repository's."""
    if not url.startswith(("./", "../")):
        return url
    base = parent.rstrip("/")
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            # In `host:repo`, the last part follows the colon.
            base = base.rpartition("/")[0] if "/" in base else base.rpartition(":")[0] + ":"
    return base + url if base.endswith(":") else f"{base}/{url}"


def _declared(repo: Repo, commit: str) -> dict[str, dict[str, str]]:
    entry = repo.store.entry(commit, ".gitmodules")
    if entry is None:
        return {}
    declared: dict[str, dict[str, str]] = {}
    for item in decode(repo.store.git("config", "--blob", entry.oid, "--list", "-z")).split("\0"):
        key, _, value = item.partition("\n")
        if key.startswith("submodule."):
            name, _, setting = key.removeprefix("submodule.").rpartition(".")
            declared.setdefault(name, {})[setting] = value
    return declared


def own_copy(repo: Repo, name: str, path: str, commit: str) -> Repo | None:
    """The clone's own repository of a submodule, if it has this commit."""
    places = [repo.git_dir / "modules" / posixpath.normpath(f"/{name}").lstrip("/")]
    places += [repo.work_tree / path] if repo.work_tree else []
    for place in places:
        if (place / "HEAD").is_file() or (place / ".git").exists():
            try:
                copy = Repo(place)
            except IfuError:
                continue
            if copy.find(commit):
                return copy
    return None


def pin_contains(repo: Repo, path: str, newer: str, older: str) -> bool | None:
    """The order of two commits of a submodule. None if its history is not at hand."""
    if copy := own_copy(repo, path, path, newer):
        with closing(copy):
            if copy.find(older) and not copy.shallow:
                return copy.store.is_ancestor(older, newer)
    repo.store.gaps.add((path, newer, older))
    return None
