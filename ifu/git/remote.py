"""Talk to another repository, through GitPython, so that credential helpers and ssh config work."""

import tempfile
from collections.abc import Iterable

from ifu.environment import redact
from ifu.errors import IfuError, UsageError
from ifu.git.process import QUIET_CONFIG, user_environment
from ifu.git.repo import Repo

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")


class Remote:
    def __init__(self, repo: Repo, location: str) -> None:
        """`location` is a remote's name, a URL or a path."""
        if location.startswith("-"):
            raise UsageError(f"`{location}` is not a remote, URL or path.", "Correct the config.")
        self.repo = repo
        self.location = location

    def refs(self, *patterns: str) -> dict[str, str]:
        """The remote's refs. An annotated tag's commit is under its name plus `^{}`."""
        lines = self._git("ls-remote", self.location, *patterns).split("\n")
        return {ref: sha for sha, _, ref in (line.partition("\t") for line in lines if line)}

    def fetch(self, *refspecs: str, unshallow: bool = False) -> None:
        self._git(*_FETCH, *(["--unshallow"] * unshallow), self.location, *refspecs)

    def fetch_objects(self, oids: Iterable[str]) -> None:
        self._git(
            *("-c", "fetch.negotiationAlgorithm=noop", *_FETCH),
            *("--filter=blob:none", "--stdin", self.location),
            stdin="".join(f"{oid}\n" for oid in oids).encode(),
        )

    def _git(self, *args: str, stdin: bytes = b"") -> str:
        import git

        settings = [word for setting in QUIET_CONFIG for word in ("-c", setting)]
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            status, output, errors = git.Git(self.repo.work_tree or self.repo.path).execute(
                ["git", *settings, *args],
                istream=source,
                with_extended_output=True,
                with_exceptions=False,
                env=user_environment(),
            )
        if status:
            raise IfuError(
                redact(f"Could not reach {self.location}: {errors}"),
                "Check the URL, the network and git's credentials for it.",
            )
        return str(output)
