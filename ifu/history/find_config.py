"""Find the config: as named, in the work tree, or in the fork's commit."""

import os
from pathlib import Path

from msgspec.structs import replace

from ifu.config.load import ConfigSource, load, load_preset, read_file
from ifu.config.settings import CONFIG_NAME, Config
from ifu.git.repo import Repo
from ifu.git.store import Store
from ifu.model.objects import SYMLINK
from ifu.model.value import decode

_MOST_LINKS = 8


def find_config(repo: Repo | None, named: Path | None, fork: str | None = None) -> Config:
    """`named`, else the work tree's config, else that of the fork's commit, else the preset."""
    if (file := config_file(repo, named)) is not None:
        work_tree, read = repo.work_tree if repo else None, list[str]()

        def tracked_as(path: str) -> tuple[str, ...]:
            read.append(os.path.abspath(path))
            return _inside(work_tree, path)

        return replace(load(str(file), ConfigSource(read_file, tracked_as)), disk_files=tuple(read))
    if repo and (commit := repo.find(fork or "HEAD")):
        return config_in(repo.store, commit) or load_preset("rocm")
    return load_preset("rocm")


def config_file(repo: Repo | None, named: Path | None) -> Path | None:
    folder = repo.work_tree if repo else Path.cwd()
    if named is None and folder and (folder / CONFIG_NAME).exists():
        return Path(os.path.relpath(folder / CONFIG_NAME))
    return named


def config_in(store: Store, commit: str) -> Config | None:
    source = _commit_source(store, commit)
    return None if source.read(CONFIG_NAME) is None else load(CONFIG_NAME, source)


def _inside(work_tree: Path | None, path: str) -> tuple[str, ...]:
    """The file's name in the work tree and, for a link, its target's."""
    names = (Path(os.path.abspath(path)), Path(path).resolve())
    if work_tree is None:
        return ()
    return tuple(str(n.relative_to(work_tree)) for n in names if n.is_relative_to(work_tree))


def _commit_source(store: Store, commit: str) -> ConfigSource:
    def names(path: str) -> tuple[str, ...]:
        chain = [path]
        while len(chain) < _MOST_LINKS:
            entry = store.entry(commit, chain[-1])
            if entry is None or entry.mode != SYMLINK:
                break
            target = decode(store.read(entry.oid) or b"")
            chain.append(os.path.normpath(os.path.join(os.path.dirname(chain[-1]), target)))
        return tuple(chain)

    return ConfigSource(lambda path: store.file(commit, names(path)[-1]), names)
