"""An upstream, a fork on a forge, a maintainer's clone, and the clone that the schedule uses."""

import itertools
import os

from tests.support.fork import Fork

CLEAN = {"notes.txt": "upstream's second\n"}
CONFLICTING = {"kernel.txt": "one\nupstream's two\nthree\n"}
FIXED = {"kernel.txt": "one\nboth sides' two\nthree\n"}


class World:
    def __init__(self, folder, forge, monkeypatch, url=None):
        """`forge` is the fake GitHub or a Gitea repository. People's git uses `url`."""
        self.folder, self.forge, self.monkeypatch = folder, forge, monkeypatch
        self.url = url or str(forge.path)
        self._clones = itertools.count(1)
        self.upstream = Fork(folder / "upstream")
        self.upstream.commit({"kernel.txt": "one\ntwo\nthree\n", "notes.txt": "first\n"}, "Base")
        self.person = Fork(folder / "person", self.upstream.path, "--template=")
        self.person.git("remote", "set-url", "origin", self.url)
        self.person.commit({"kernel.txt": "one\nthe fork's two\nthree\n"}, "Port the kernel")
        self.person.git("push", "-q", "origin", "dev")
        self.bot = self.clone()
        self.pr_settings = ""
        self.more_config = ""

    def clone(self, *options):
        return Fork(self.folder / f"clone{next(self._clones)}", self.url, "--template=", *options)

    @property
    def config(self):
        pr = self.forge.config.replace("}", f", {self.pr_settings}}}")
        sides = f"upstream: {{url: '{self.upstream.path}', ref: dev}}\nfork: {{branch: dev}}\n"
        return f"{sides}headers: {{enabled: false}}\n{pr}{self.more_config}"

    def ifu(self, *args, clone=None):
        return (clone or self.bot).ifu(*args, config=self.config)

    def run(self, *args, clone=None):
        return self.ifu("run", "--format", "json", *args, clone=clone).json

    def pr(self, *args, clone=None):
        return self.ifu("pr", "--format", "json", *args, clone=clone or self.person).json

    def wait(self, days=0, seconds=0):
        now = int(os.environ["SOURCE_DATE_EPOCH"]) + days * 86400 + seconds
        self.monkeypatch.setenv("SOURCE_DATE_EPOCH", str(now))
        for role in ("AUTHOR", "COMMITTER"):
            self.monkeypatch.setenv(f"GIT_{role}_DATE", f"{now} +0000")

    def switch(self, branch):
        """The maintainer takes the forge's copy of a branch."""
        self.person.git("fetch", "-q", "origin")
        self.person.git("checkout", "-q", "-B", branch, f"origin/{branch}")

    def push(self, branch, files, message="Fix by hand"):
        self.switch(branch)
        commit = self.person.commit(files, message)
        self.person.git("push", "-q", "origin", branch)
        return commit

    def refs(self, kind="heads"):
        lines = self.person.git("ls-remote", "origin", f"refs/{kind}/*").splitlines()
        return {ref.split("/", 2)[2]: sha for sha, ref in map(str.split, lines)}

    def land(self, branch, *options):
        """On the fake GitHub. Returns the target's new tip."""
        self.switch("dev")
        (pull,) = [p for p in self.forge.pulls if p["head"]["ref"] == branch]
        subject = f"{pull['title']} (#{pull['number']})"
        self.person.git("merge", *(options or ["--no-ff"]), "-m", subject, f"origin/{branch}")
        if "--squash" in options:
            self.person.git("commit", "-q", "-m", subject)
        self.person.git("push", "-q", "origin", "dev")
        self.forge.close_pull(pull, tip := self.person.git("rev-parse", "HEAD"))
        return tip
