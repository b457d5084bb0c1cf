"""A small real repository with a `dev` branch (the fork) and an `upstream` branch."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from ifu.cli.main import invoke

SIDES = ("--fork", "dev", "--upstream", "upstream")
BRANCH = "dev_IFU_20260528"


@dataclass
class Link:
    target: str


@dataclass
class Executable:
    text: str


@dataclass
class Submodule:
    sha: str


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


def ifu(*args, input=None):
    """Run the command line in this process."""
    with CliRunner().isolation(input=input) as (out, err, _):
        status = invoke([str(arg) for arg in args])
        sys.stdout.flush()
        sys.stderr.flush()
        return Outcome(status, out.getvalue().decode(), err.getvalue().decode())


class Fork:
    def __init__(self, path, clone_of=None, *clone_options):
        self.path = Path(path)
        self.path.mkdir(parents=True)
        if clone_of:
            self.git("clone", "-q", *clone_options, str(clone_of), ".")
        else:
            self.git("init", "-q", "-b", "dev", "--template=")

    def git_bytes(self, *args, check=True):
        done = subprocess.run(["git", "-C", self.path, *args], capture_output=True)
        assert not (check and done.returncode), done.stderr.decode()
        return done.stdout

    def git(self, *args, check=True):
        return os.fsdecode(self.git_bytes(*args, check=check)).strip()

    def write(self, files):
        """Values are text, bytes, Link, Executable, Submodule, or None to delete."""
        for name, content in sorted(files.items(), key=lambda item: item[1] is not None):
            path = self.path / name
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            if content is None:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content.target)
            elif isinstance(content, Submodule):
                path.mkdir()
                self.git("update-index", "--add", "--cacheinfo", f"160000,{content.sha},{name}")
            elif isinstance(content, Executable):
                path.write_text(content.text)
                path.chmod(0o755)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change", on=None):
        """Commit on the checked-out branch, or on `on` and come back."""
        back = on and self.git("branch", "--show-current")
        if on:
            self.git("checkout", "-q", on)
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        sha = self.git("rev-parse", "HEAD")
        if back:
            self.git("checkout", "-q", back)
        return sha

    def diverge(self, base, fork, upstream):
        """One base commit, then one commit on each side. `dev` ends checked out."""
        self.commit(base, "Base")
        self.git("branch", "upstream")
        self.commit(upstream, "Upstream's change", on="upstream")
        self.commit(fork, "The fork's change")
        return self

    def show(self, path, ref=BRANCH):
        return self.git_bytes("cat-file", "blob", f"{ref}:{path}")

    def paths(self, ref=BRANCH):
        return set(filter(None, self.git("ls-tree", "-rz", "--name-only", ref).split("\0")))

    def ifu(self, *args, config=None, input=None):
        """`config` is YAML text, kept outside the repository."""
        options = ["--repo", self.path]
        if config is not None:
            file = self.path.with_name(f"{self.path.name}.yaml")
            file.write_text(config)
            options += ["--config", file]
        return ifu(*args, *options, input=input)

    def merge(self, *args, config=None):
        """`ifu merge` of the two branches, as JSON."""
        return self.ifu("merge", *SIDES, "--format", "json", *args, config=config).json
