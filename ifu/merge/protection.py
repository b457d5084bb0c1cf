"""What isolation must keep from upstream's code, of this clone and this ifu."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import ifu
from ifu.git.repo import Repo
from ifu.model.value import decode
from ifu.system.disk_cache import cache_folder
from ifu.system.environment import has_token, secrets
from ifu.worker.credentials import holds_token, token_files
from ifu.worker.isolation import Protected, account

_STORE_FILE = re.compile(r"store\s+--file[= ]\s*[\"']?([^\"']+)")


def protected(repo: Repo, for_agent: bool = False) -> Protected:
    known = tuple(secrets(for_agent))
    beside = repo.work_tree.glob(".env*") if repo.work_tree else ()
    files = [str(path) for path in (*_git_files(repo), *beside)]
    if cache := cache_folder():
        # Only what exists can be mounted read-only. A step must not make it and plant results.
        with suppress(OSError):
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    read_only = (repo.work_tree, repo.store.path, Path(ifu.__file__).parent, cache)
    return Protected(
        str(repo.git_dir),
        [str(path) for path in read_only if path],
        sys.prefix,
        [*(path for path in files if holds_token(path, known)), *token_files(known)],
        account() if has_token(for_agent) else "",
    )


def _git_files(repo: Repo) -> set[Path]:
    """Each file that git reads its settings from, and each credential store that they name."""
    fields = decode(repo.attempt("config", "--list", "--show-origin", "-z").stdout).split("\0")
    names = [origin.removeprefix("file:") for origin in fields[::2] if origin.startswith("file:")]
    names += [found[1] for found in map(_STORE_FILE.search, fields[1::2]) if found]
    top = repo.work_tree or repo.git_dir
    return {repo.git_dir / "config", *(top / Path(name).expanduser() for name in names)}
