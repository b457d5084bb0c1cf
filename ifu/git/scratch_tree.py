"""A folder that holds one tree at a time, for a program that is not trusted to edit."""

import shutil
import tempfile
from pathlib import Path

from ifu.git.process import isolated_environment, run_git
from ifu.git.store import Store
from ifu.model.objects import SUBMODULE
from ifu.model.value import decode, encode

# The tree's own attributes must not change a byte on the way in or out.
_VERBATIM = "* -text -ident -filter -working-tree-encoding\n"


class ScratchTree:
    """Its repository has one commit. ifu never reads that, since the program can write it."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self.folder = store, folder
        self._git_dir = Path(tempfile.mkdtemp(dir=store.path))
        run_git(self._git_dir, ["init", "-q", "--bare", "--template="], isolated_environment())
        (self._git_dir / "info").mkdir()
        (self._git_dir / "info/attributes").write_text(_VERBATIM)
        (self._git_dir / "objects/info/alternates").write_bytes(encode(f"{store.path}/objects\n"))

    def _git(self, *args: str) -> bytes:
        places = {"GIT_DIR": str(self._git_dir), "GIT_WORK_TREE": str(self.folder)}
        return run_git(self.folder, args, isolated_environment() | places).stdout

    def reset(self, treeish: str) -> None:
        """Only what differs is written. A file that the clone lacks is left out."""
        store, files = self._store, self._store.files(treeish)
        store.prefetch(files.values())
        lacking = [p for p, e in files.items() if e.mode != SUBMODULE and not store.has(e.oid)]
        self.folder.mkdir(exist_ok=True)
        # Git would follow a link or a file of that name to another repository.
        if (own := self.folder / ".git").is_symlink() or own.is_file():
            own.unlink()
        elif own.exists():
            shutil.rmtree(own)
        commit = store.stand_in(store.edit_tree(treeish, dict.fromkeys(lacking)))
        self._git("read-tree", "--reset", "-u", commit)
        self._git("clean", "-ffdxq")
        self._make_repository(commit)

    def _make_repository(self, commit: str) -> None:
        """Agents search and compare with git, and some start only in a repository."""
        env = isolated_environment()
        options = ("-q", "--revs", "--stdout", "--window=0")
        pack = self._store.git("pack-objects", *options, stdin=f"{commit}\n".encode())
        run_git(self.folder, ["init", "-q", "--template="], env)
        run_git(self.folder, ["index-pack", "--stdin"], env, stdin=pack)
        run_git(self.folder, ["update-ref", "HEAD", commit], env)
        shutil.copy2(self._git_dir / "index", self.folder / ".git")

    def changed_paths(self) -> list[str]:
        """Edited, deleted or new since `reset`, but for new files that the tree ignores."""
        listing = self._git("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        return sorted({path for path in decode(listing).split("\0") if path})
