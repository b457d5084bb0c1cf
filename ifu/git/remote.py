"""Talk to another repository with the user's settings, so that credential helpers and ssh work."""

import re
from collections.abc import Iterable, Mapping
from time import sleep
from typing import TYPE_CHECKING

from ifu.git.process import run_git, user_environment
from ifu.model.errors import IfuError, UsageError
from ifu.model.value import decode
from ifu.system.environment import redact

if TYPE_CHECKING:
    from ifu.git.repo import Repo

ATTEMPTS = 3

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
_PUSH = ("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no")
# Without these, a connection that stalls would hang a scheduled run for ever.
_STALL_LIMIT = ("http.lowSpeedLimit=1", "http.lowSpeedTime=900")
_HELPER = '!f() { echo username=x-access-token; echo "password=$IFU_GIT_TOKEN"; }; f'
_TRANSIENT = (
    r"(?i)(error:|HTTP) (5\d\d|429)|empty reply|connection reset|early EOF|unexpected disconnect"
    r"|hung up unexpectedly|timed out|too slow|transfer closed|cannot lock ref"
)
_NO_ACCESS = r"Authentication failed|could not read Username|error: 40[13]|Permission\b.* denied"


class Overtaken(IfuError):
    """Someone else moved a ref of the remote first."""


class Remote:
    def __init__(self, repo: "Repo", location: str) -> None:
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
        self._git(*_FETCH, *(["--unshallow"] if unshallow else []), self.location, *refspecs)

    def fetch_objects(self, oids: Iterable[str]) -> None:
        self._git(
            *("-c", "fetch.negotiationAlgorithm=noop", *_FETCH),
            *("--filter=blob:none", "--stdin", self.location),
            stdin="".join(f"{oid}\n" for oid in oids).encode(),
        )

    def push(self, moves: Mapping[str, tuple[str | None, str | None]]) -> None:
        """Move each ref from its old commit to its new one. None means that there is no such ref.

        Raises Overtaken, and overwrites nothing, if a ref is no longer at its old commit.
        """
        leases = [f"--force-with-lease={ref}:{old or ''}" for ref, (old, _) in moves.items()]
        refspecs = [f"{new or ''}:{ref}" for ref, (_, new) in moves.items()]
        status, output, errors = self._attempt(*self._pushing, *leases, self.location, *refspecs)
        if not status:
            return
        # Git's words differ by server, and a push can succeed although its answer is lost.
        now = self.refs(*moves)
        if all(now.get(ref) == new for ref, (_, new) in moves.items()):
            return
        if moved := [ref for ref, move in moves.items() if now.get(ref) not in move]:
            raise Overtaken(
                f"Someone else moved {moved[0]} on {self.location} while ifu was working.",
                "Nothing was overwritten. Run the command again.",
            )
        rejections = [line for line in output.split("\n") if line.startswith("!")]
        reasons = [line.rpartition("\t")[2] for line in rejections]
        raise self._refusal("\n".join([*reasons, errors]).strip())

    def check_push(self) -> None:
        """A server lists its refs for a push only to those who may write. Nothing is sent."""
        status, _, errors = self._attempt(
            *self._pushing, "--dry-run", self.location, ":refs/ifu/none"
        )
        if status:
            raise self._refusal(errors.strip())

    @property
    def _pushing(self) -> list[str]:
        is_named = self.location in self.repo.remotes
        return (["-c", f"remote.{self.location}.mirror=false"] if is_named else []) + list(_PUSH)

    def _refusal(self, reason: str) -> IfuError:
        if re.search(r"refusing to allow .* workflow", reason):
            next_step = (
                "Use a token with the `workflow` scope (classic) or the `workflows: write` "
                "permission (fine-grained, or an app's). The default Actions token cannot have it."
            )
        elif re.search(_NO_ACCESS, reason):
            next_step = "Give the token, or git's own credentials, `contents: write` on the fork."
        else:
            next_step = "Nothing was lost. Check the network and the fork's rules for branches."
        return IfuError(redact(f"Could not push to {self.location}: {reason}"), next_step)

    def _git(self, *args: str, stdin: bytes = b"") -> str:
        status, output, errors = self._attempt(*args, stdin=stdin)
        if status:
            raise IfuError(
                redact(f"Could not reach {self.location}: {errors}"),
                "Check the forge's token, or git's own credentials for this URL."
                if re.search(_NO_ACCESS, errors)
                else "Check the URL, the network and git's credentials for it.",
            )
        return output

    def _attempt(self, *args: str, stdin: bytes = b"") -> tuple[int, str, str]:
        settings, environment = self._access()
        command = [*(word for setting in settings for word in ("-c", setting)), *args]
        folder = self.repo.work_tree or self.repo.path
        for attempt in range(ATTEMPTS):
            done = run_git(folder, command, environment, stdin, check=False)
            errors = decode(done.stderr).removesuffix("\n")
            if not done.returncode or attempt == ATTEMPTS - 1 or not re.search(_TRANSIENT, errors):
                break
            sleep(2**attempt)
        return done.returncode, decode(done.stdout), errors

    def _access(self) -> tuple[list[str], dict[str, str]]:
        """Git's settings and environment."""
        settings, environment = list(_STALL_LIMIT), user_environment()
        if login := self.repo.login():
            site, environment["IFU_GIT_TOKEN"] = login
            # Unlike a header, a helper answers for one host only, even after a redirect.
            # The empty value drops the user's own helpers there, which would store the token.
            settings += [f"credential.{site}.helper=", f"credential.{site}.helper={_HELPER}"]
        return settings, environment
