"""The user's repository: its refs, its remotes and the commits that ifu adds to it."""

import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ifu.git.names import check_one_meaning, meanings_of
from ifu.git.process import failure, run_git, user_environment
from ifu.git.remote import Remote
from ifu.git.store import Store
from ifu.model.errors import IfuError, UsageError
from ifu.model.value import decode, encode
from ifu.system.disk_cache import DiskCache

_FEWEST_PACKED = 100
_FALLBACK_IDENTITY = ("-c", "user.name=ifu", "-c", "user.email=ifu@localhost")


class NoRepository(UsageError):
    pass


class Repo:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cache = DiskCache()
        self._kept: set[str] = set()
        # The forge's URL, and the token that git may send there.
        self.login: Callable[[], tuple[str, str] | None] = lambda: None
        questions = ["rev-parse", "--path-format=absolute", "--git-common-dir"]
        questions += ["--show-object-format", "--show-cdup"]
        done = self.attempt(*questions)
        if done.returncode:
            if b"not a git repository" not in done.stderr:
                raise failure(questions, done)
            raise NoRepository(
                f"{path} is not a git repository.", "Run ifu in a clone, or name one with --repo."
            )
        git_dir, object_format, *up = decode(done.stdout).split("\n")[:-1]
        if not Path(git_dir).is_absolute():
            raise failure(questions, done)
        if object_format != "sha1":
            raise IfuError(
                f"{path} uses {object_format} object names, which pygit2 cannot read.",
                "Run ifu in a SHA-1 clone of the fork.",
            )
        self.git_dir = Path(git_dir)
        self.work_tree = (path / up[0]).resolve() if up else None

    @classmethod
    def create(cls, path: Path, branch: str) -> "Repo":
        path.mkdir(parents=True)
        args = ["init", "--quiet", "--template=", "--object-format=sha1", "-b", branch]
        run_git(path, args, user_environment())
        return cls(path)

    @property
    def shallow(self) -> bool:
        return (self.git_dir / "shallow").exists()

    @cached_property
    def store(self) -> Store:
        key = f"remote.{self.promisor}.partialclonefilter"
        if "tree:" in self.settings.get(key, ""):
            raise IfuError(
                "This clone is treeless, and a merge needs the trees.",
                f"Run `git config {key} blob:none`, then `git fetch --refetch`.",
            )
        return Store(self.git_dir, self.fetch_objects if self.promisor else None)

    def close(self) -> None:
        """Drop the scratch objects. `store` starts afresh if it is used again."""
        if store := self.__dict__.pop("store", None):
            store.close()
        self.cache.trim()

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return run_git(self.path, args, user_environment(), stdin, check=False)

    def git(self, *args: str, stdin: bytes = b"") -> str:
        """Run git with the user's settings. Use `store.git` where they must not matter."""
        return decode(run_git(self.path, args, user_environment(), stdin).stdout).removesuffix("\n")

    def private_file(self, name: str) -> Path:
        """A file of this work tree's own, such as its index."""
        return Path(self.git("rev-parse", "--path-format=absolute", "--git-path", name))

    def find(self, ref: str) -> str | None:
        """The commit that a name or an expression means. A name with two meanings is refused."""
        args = ("-c", "core.warnAmbiguousRefs=true", "rev-parse", "--verify", "--end-of-options")
        done = self.attempt(*args, f"{ref}^{{commit}}")
        for name in re.findall(r"refname '(.*)' is ambiguous", decode(done.stderr)):
            check_one_meaning(name, self.refs(*meanings_of(name)), "in this clone")
        # Git answers `^dev` with `^` and the commit.
        sha = decode(done.stdout).strip()
        return sha if sha.isalnum() and not done.returncode else None

    def full_name(self, ref: str) -> str:
        """Such as refs/tags/v1. Empty for an object id, an expression or an unknown name."""
        done = self.attempt(
            "rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", ref
        )
        return decode(done.stdout).strip()

    def commit(self, ref: str) -> str:
        if sha := self.find(ref):
            return sha
        raise UsageError(
            f"`{ref}` is not a commit in {self.path}.", "Check the spelling, or fetch it first."
        )

    def refs(self, *patterns: str) -> dict[str, str]:
        listing = self.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        return dict(line.split(" ") for line in listing.split("\n") if line)

    def current_branch(self) -> str | None:
        ref = decode(self.attempt("symbolic-ref", "-q", "HEAD").stdout).strip()
        return ref.removeprefix("refs/heads/") or None

    def checkout_of(self, branch: str) -> Path | None:
        """The work tree that has this branch checked out."""
        for record in self.git("worktree", "list", "--porcelain", "-z").split("\0\0"):
            fields = record.split("\0")
            is_gone = any(field.startswith("prunable") for field in fields)
            if f"branch refs/heads/{branch}" in fields and not is_gone:
                return Path(fields[0].removeprefix("worktree "))
        return None

    @cached_property
    def settings(self) -> dict[str, str]:
        entries = self.git("config", "--list", "-z").split("\0")
        return {key: value for key, _, value in (entry.partition("\n") for entry in entries)}

    @property
    def remotes(self) -> dict[str, str]:
        """Each remote's URL, by name."""
        return {
            key.removeprefix("remote.").removesuffix(".url"): url
            for key, url in self.settings.items()
            if key.startswith("remote.") and key.endswith(".url")
        }

    @cached_property
    def promisor(self) -> str | None:
        """The remote that holds what a partial clone left out."""
        promising = (r for r in self.remotes if self.settings.get(f"remote.{r}.promisor") == "true")
        return next(promising, self.settings.get("extensions.partialclone"))

    def fetch_objects(self, oids: Iterable[str]) -> None:
        """Get what a partial clone lacks, in one batch."""
        assert self.promisor is not None
        Remote(self, self.promisor).fetch_objects(oids)

    def keep(self, tree: str) -> None:
        """Copy a tree out of the scratch store. Many objects stay a pack, as after a fetch."""
        if tree not in self._kept and (objects := self.store.new_objects(tree)):
            many = len(objects) >= _FEWEST_PACKED
            command = ("index-pack", "--stdin") if many else ("unpack-objects", "-q")
            self.git(*command, stdin=self.store.pack(objects, compress=many))
            self._kept.add(tree)

    def write_commit(self, tree: str, parents: Sequence[str], message: str, sign: bool) -> str:
        """No ref moves."""
        self.keep(tree)
        args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree]
        args += ["--gpg-sign" if sign else "--no-gpg-sign"]
        args += [word for parent in parents for word in ("-p", parent)]
        done = self.attempt(*args, stdin=encode(message))
        if b"Please tell me who you are" in done.stderr:
            done = self.attempt(*_FALLBACK_IDENTITY, *args, stdin=encode(message))
        if done.returncode:
            raise failure(args, done)
        return done.stdout.decode().strip()

    def move_ref(self, ref: str, new: str, old: str | None) -> None:
        """Compare and swap. `old` None means that the ref must not exist."""
        done = self.attempt("update-ref", "-m", "ifu", ref, new, old or "")
        if done.returncode and self.find(ref) != new:
            raise IfuError(
                f"Could not move {ref}: {decode(done.stderr).strip()}",
                "Nothing was lost. Run the command again once no other git process is using it.",
            )

    def check_branch_name(self, name: str) -> None:
        checked = self.attempt("check-ref-format", "--branch", name).stdout.strip()
        if checked != encode(name) or name.startswith("refs/"):
            raise UsageError(f"`{name}` is not a valid branch name.", "Choose another.")
        for ref in self.refs(f"refs/heads/{name.partition('/')[0]}"):
            other = ref.removeprefix("refs/heads/")
            if other.startswith(f"{name}/") or name.startswith(f"{other}/"):
                raise UsageError(f"Git cannot have both `{name}` and `{other}`.", "Choose another.")
