"""Objects, read and written through an empty scratch repository.

The scratch repository borrows the real objects through alternates. So no setting, attribute or
merge driver of the user's can change a result, a dry run leaves nothing behind, and pygit2 never
has to open a repository format that it does not know.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path

import pygit2

from ifu.git import raw
from ifu.git.process import failure, isolated_environment, run_git
from ifu.model.errors import IfuError
from ifu.model.objects import FOLDER, SUBMODULE, Change, Commit, Entry
from ifu.model.value import decode, encode
from ifu.text.markers import GIT_MARKER_SIZE

Fetch = Callable[[Iterable[str]], None]

_BLOB, _TREE, _COMMIT = 3, 2, 1
_CONFIG = f"""\
[core]
bare = true
attributesFile = {os.devnull}
looseCompression = 0
[merge]
conflictStyle = diff3
renames = true
renameLimit = 0
directoryRenames = conflict
renormalize = false
default = text
"""


class Store:
    def __init__(self, git_dir: Path, fetch_objects: Fetch | None) -> None:
        """`fetch_objects` is for a partial clone that has a remote to ask."""
        self.path = Path(tempfile.mkdtemp(prefix="ifu-"))
        self._fetch_objects = fetch_objects
        self._environment = isolated_environment() | {"GIT_DIR": str(self.path)}
        self._blobs: dict[str, bytes | None] = {}
        self._diffs: dict[tuple[str, str, bool], list[Change]] = {}
        self.walks: dict[tuple[str, ...], list[Commit]] = {}  # kept by `log`
        # What was asked for and is not in this clone: an object, or a submodule's history.
        self.gaps: set[tuple[str, ...]] = set()
        self._trees: dict[str, pygit2.Tree] = {}
        self._listings: dict[str, dict[str, Entry]] = {}
        for folder in ("objects/info", "objects/pack", "refs/heads", "info"):
            (self.path / folder).mkdir(parents=True)
        for name, text in {
            "HEAD": "ref: refs/heads/unborn\n",
            "config": _CONFIG,
            "info/attributes": f"* conflict-marker-size={GIT_MARKER_SIZE}\n",
            "objects/info/alternates": f"{git_dir / 'objects'}\n",
        }.items():
            (self.path / name).write_bytes(encode(text))
        (self.path / "shallow").symlink_to(git_dir / "shallow")

    @property
    def is_shallow(self) -> bool:
        return (self.path / "shallow").exists()

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return run_git(self.path, args, self._environment, stdin, check=False)

    def git(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run git with no settings of the user's. It knows no refs: name objects by id."""
        return run_git(self.path, args, self._environment, stdin).stdout

    @cached_property
    def _objects(self) -> pygit2.Repository:
        # Hashing every object again costs more than reading it.
        pygit2.option(pygit2.enums.Option.ENABLE_STRICT_HASH_VERIFICATION, False)
        return pygit2.Repository(str(self.path), pygit2.enums.RepositoryOpenFlag.NO_SEARCH)

    def has(self, oid: str) -> bool:
        if not (exists := self._objects.odb.exists(oid)):
            self.gaps.add((oid,))
        return exists

    def is_commit(self, text: str) -> bool:
        """For an id from a commit message, which can be any text."""
        is_known = re.fullmatch(r"[0-9a-f]{40}", text) and self.has(text)
        return bool(is_known) and self._objects.odb.read(text)[0] == _COMMIT

    def prefetch(self, entries: Iterable[Entry | None]) -> None:
        """In a partial clone, get these blobs in one batch instead of one by one."""
        if self._fetch_objects is None:
            return
        missing = {e.oid for e in entries if e and e.mode != SUBMODULE and not self.has(e.oid)}
        if missing:
            self._fetch_objects(missing)

    def prefetch_changes(self, changes: Iterable[Change]) -> None:
        self.prefetch(entry for change in changes for entry in (change.old, change.new))

    def read(self, oid: str, keep: bool = True) -> bytes | None:
        """A blob, or None if the clone lacks it and has no remote to ask.

        Turn `keep` off for one that is read only once, such as a file's past version.
        """
        if oid in self._blobs:
            return self._blobs[oid]
        try:
            data: bytes | None = self._objects.odb.read(oid)[1]
        except KeyError:
            data = None
            self.gaps.add((oid,))
            if self._fetch_objects:
                self._fetch_objects([oid])
                data = self._objects.odb.read(oid)[1]
        if keep:
            self._blobs[oid] = data
        return data

    def _tree(self, treeish: str) -> pygit2.Tree:
        if treeish not in self._trees:
            self._trees[treeish] = self._objects[treeish].peel(pygit2.Tree)
        return self._trees[treeish]

    def tree_of(self, treeish: str) -> str:
        return str(self._tree(treeish).id)

    def entry(self, treeish: str, path: str) -> Entry | None:
        try:
            # pygit2 encodes it as the file system does, which need not be UTF-8.
            found = self._tree(treeish)[os.fsdecode(encode(path))]
        except KeyError:
            return None
        assert found.filemode is not None
        return Entry(int(found.filemode), str(found.id))

    def file(self, treeish: str, path: str) -> bytes | None:
        """The content of a regular file."""
        return self.content(self.entry(treeish, path))

    def content(self, entry: Entry | None) -> bytes | None:
        """The entry's bytes, if it is a regular file."""
        return self.read(entry.oid) if entry and entry.is_file else None

    def folder(self, treeish: str, path: str) -> dict[str, Entry]:
        """What a folder holds, by name. Empty if the path is no folder."""
        entry = self.entry(treeish, path) if path else Entry(FOLDER, self.tree_of(treeish))
        if entry is None or entry.mode != FOLDER:
            return {}
        listed = raw.parse_tree(self._objects.odb.read(entry.oid)[1])
        return {decode(name): each for name, each in listed.items()}

    def files(self, treeish: str) -> dict[str, Entry]:
        """Every path but folders. Its cost follows the repository's size, so prefer `diff`."""
        if treeish not in self._listings:
            self._listings[treeish] = raw.parse_listing(self.git("ls-tree", "-rz", treeish))
        return self._listings[treeish]

    def diff(self, old: str, new: str, renames: bool = False) -> list[Change]:
        # By tree, so that a commit and its tree share one answer.
        key = (self.tree_of(old), self.tree_of(new), renames)
        if key[0] == key[1]:
            return []
        if key not in self._diffs:
            if renames:
                plain = self.diff(old, new)
                self.prefetch(c.old or c.new for c in plain if not (c.old and c.new))
            done = self.attempt(
                "diff-tree", "-r", "-z", *(("-M", "-l0") if renames else ()), old, new
            )
            if done.returncode and not renames:
                raise failure(["diff-tree"], done)
            if done.returncode:
                # Renames need blobs, which a clone with no remote may lack.
                self.gaps |= {(e.oid,) for c in plain for e in (c.old, c.new) if e and e.is_file}
            self._diffs[key] = plain if done.returncode else raw.parse_changes(done.stdout)
        return self._diffs[key]

    def diff_all(self, pairs: Iterable[tuple[str, str]]) -> None:
        """One process for pairs that `diff` will be asked about."""
        trees = dict.fromkeys((self.tree_of(old), self.tree_of(new)) for old, new in pairs)
        if lines := "".join(f"{old} {new}\n" for old, new in trees):
            output = self.git("diff-tree", "-r", "-z", "--stdin", stdin=lines.encode())
            for old, new, changes in raw.parse_diffs(output):
                self._diffs[old, new, False] = changes

    def parents(self, commit: str) -> list[str]:
        return raw.parse_commit(self._objects.odb.read(commit)[1])[0]

    def time(self, commit: str) -> int:
        return self._objects[commit].peel(pygit2.Commit).commit_time

    def message(self, commit: str) -> str:
        return raw.parse_commit(self._objects.odb.read(commit)[1])[1]

    def merge_bases(self, one: str, other: str) -> list[str]:
        done = self.attempt("merge-base", "--all", one, other)
        if done.returncode > 1:
            raise failure(["merge-base"], done)
        return done.stdout.decode().split()

    def is_ancestor(self, older: str, newer: str) -> bool:
        """False also for a commit that this clone does not have."""
        return self.attempt("merge-base", "--is-ancestor", older, newer).returncode == 0

    def count(self, tip: str, *excluded: str) -> int:
        return int(self.git("rev-list", "--count", tip, "--not", *excluded))

    def write_blob(self, data: bytes) -> str:
        oid = str(self._objects.odb.write(_BLOB, data))
        self._blobs[oid] = data
        return oid

    def stand_in(self, treeish: str, *parents: str) -> str:
        """A scratch commit, for merging a tree or choosing a merge's base."""
        lines = [f"tree {self.tree_of(treeish)}", *(f"parent {parent}" for parent in parents)]
        # The newest date there can be: git's walks assume that children are newer than parents.
        lines += [f"{role} ifu <ifu> 4000000000 +0000" for role in ("author", "committer")]
        return str(self._objects.odb.write(_COMMIT, "\n".join([*lines, "", ""]).encode()))

    def edit_tree(self, treeish: str, edits: Mapping[str, Entry | None]) -> str:
        """The tree with these paths set or, for None, removed."""
        tree = self.tree_of(treeish)
        if not edits:
            return tree
        edited = self._edit(tree, {encode(path): entry for path, entry in edits.items()})
        return edited or str(self._objects.odb.write(_TREE, b""))

    def tree_with(self, entries: Mapping[str, Entry]) -> str:
        """A tree of only these paths."""
        return self.edit_tree(str(self._objects.odb.write(_TREE, b"")), entries)

    def write_files(self, treeish: str, contents: Mapping[str, bytes]) -> str:
        """The tree with new content in files that it already has. Their modes stay."""
        edits: dict[str, Entry | None] = {}
        for path, data in contents.items():
            if (entry := self.entry(treeish, path)) is None:
                raise IfuError(f"{path} is not in tree {treeish}.")
            edits[path] = Entry(entry.mode, self.write_blob(data))
        return self.edit_tree(treeish, edits)

    def _edit(self, tree: str | None, edits: dict[bytes, Entry | None]) -> str | None:
        entries = raw.parse_tree(self._objects.odb.read(tree)[1]) if tree else {}
        deeper: dict[bytes, dict[bytes, Entry | None]] = {}
        for path, entry in edits.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                deeper.setdefault(name, {})[rest] = entry
            elif entry:
                entries[name] = entry
            else:
                entries.pop(name, None)
        for name, inner in deeper.items():
            old = entries.get(name)
            folder = old.oid if old and old.mode == FOLDER else None
            if new := self._edit(folder, inner):
                entries[name] = Entry(FOLDER, new)
            elif folder:
                del entries[name]
        return str(self._objects.odb.write(_TREE, raw.format_tree(entries))) if entries else None

    def new_objects(self, tree: str) -> set[str]:
        """What the tree needs and only the scratch repository has."""
        loose = {file.parent.name + file.name for file in self.path.glob("objects/??/*")}
        wanted, pending = set(), [Entry(FOLDER, tree)]
        while pending:
            mode, oid = pending.pop()
            if oid in loose and oid not in wanted:
                wanted.add(oid)
                if mode == FOLDER:
                    pending += raw.parse_tree(self._objects.odb.read(oid)[1]).values()
        return wanted

    def pack(self, objects: Iterable[str], compress: bool) -> bytes:
        names = "".join(f"{oid}\n" for oid in objects).encode()
        options = ("-q", "--stdout", "--window=0", f"--compression={compress:d}")
        return self.git("pack-objects", *options, stdin=names)

    def text(self, *args: str) -> str:
        return decode(self.git(*args)).removesuffix("\n")
