"""Bring a checkout from one commit to another.

`git read-tree -u` alone would overwrite ignored files, and it deletes a file before it writes the
new version. So it is left with the paths that come, go or change their type.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from ifu.git.process import run_git, user_environment
from ifu.git.repo import Repo
from ifu.model.errors import IfuError, UsageError
from ifu.model.objects import SUBMODULE, Change, Entry
from ifu.model.value import decode, encode
from ifu.system.files import replace_file

_MOST_NAMED = 5


def switch(checkout: Repo, old: str, new: str, changes: list[Change], undo: ExitStack) -> None:
    """Each step that is done leaves its reverse on `undo`."""
    root = checkout.path
    if obstacles := sorted(set(_untracked_in_the_way(root, changes))):
        names = ", ".join(str(file.relative_to(root)) for file in obstacles[:_MOST_NAMED])
        raise UsageError(
            f"Untracked or ignored files in {root} are in the way: {names}.",
            "Move them aside, and run the command again.",
        )
    _read_tree(checkout, "--dry-run", old, new)
    dirty = set(checkout.git("diff-index", "-z", "--name-only", old, "--").split("\0"))
    rewritten = [
        change
        for change in changes
        if change.old and change.new and change.new.is_file and change.old.mode == change.new.mode
        # A sparse checkout lacks some files.
        if change.path not in dirty and _on_disk(root, change.path).is_file()
    ]
    for change, data in zip(rewritten, _as_checked_out(checkout, changes, rewritten), strict=True):
        file = _on_disk(root, change.path)
        before = file.read_bytes()
        replace_file(file, data)
        undo.callback(replace_file, file, before)
    _set_index(root, {change.path: change.new for change in rewritten}, user_environment())
    undo.callback(_set_index, root, {c.path: c.old for c in rewritten}, user_environment())
    _read_tree(checkout, old, new)
    undo.callback(_read_tree, checkout, new, old)


def _on_disk(root: Path, path: str) -> Path:
    return root / os.fsdecode(encode(path))


def _untracked_in_the_way(root: Path, changes: list[Change]) -> Iterator[Path]:
    """What stands at a new path, inside it, or where one of its folders must go."""
    tracked = {_on_disk(root, c.path) for c in changes if c.old and c.old.mode != SUBMODULE}
    for change in changes:
        if change.new is None or (file := _on_disk(root, change.path)) in tracked:
            continue
        way = (root / part for part in reversed(file.relative_to(root).parents[:-1]))
        blocker = next((step for step in (*way, file) if not _is_folder(step)), None)
        if blocker is None and change.new.mode != SUBMODULE:
            yield from (f for f in file.rglob("*") if not _is_folder(f) and f not in tracked)
        elif blocker and blocker not in tracked and os.path.lexists(blocker):
            yield blocker


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _as_checked_out(checkout: Repo, changes: list[Change], wanted: list[Change]) -> Iterable[bytes]:
    """The new content of each wanted file, after the user's filters and line ends."""
    with tempfile.TemporaryDirectory(prefix="ifu-") as folder:
        env = user_environment() | {"GIT_INDEX_FILE": f"{folder}/index"}
        # With every change, since one of them may be to a .gitattributes.
        _set_index(checkout.path, {change.path: change.new for change in changes}, env)
        paths = encode("".join(f"{change.path}\0" for change in wanted))
        args = ["checkout-index", f"--prefix={folder}/files/", "-z", "--stdin"]
        run_git(checkout.path, args, env, paths)
        return [_on_disk(Path(folder, "files"), change.path).read_bytes() for change in wanted]


def _set_index(root: Path, entries: Mapping[str, Entry | None], env: Mapping[str, str]) -> None:
    records = "".join(f"{e.mode:o} {e.oid}\t{path}\0" for path, e in entries.items() if e)
    run_git(root, ["update-index", "-z", "--index-info"], env, encode(records))


def _read_tree(checkout: Repo, *args: str) -> None:
    checkout.attempt("update-index", "-q", "--refresh")
    done = checkout.attempt("read-tree", "--no-recurse-submodules", "-m", "-u", *args)
    if not done.returncode:
        return
    reason = decode(done.stderr).strip()
    if "--dry-run" in args and "index.lock" not in reason:
        raise UsageError(
            f"Local changes in {checkout.path} are in the way: {reason}",
            "Commit or stash them, and run the command again.",
        )
    raise IfuError(f"Could not update {checkout.path}: {reason}", "Run the command again.")
