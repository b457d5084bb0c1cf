"""Keep a command that runs upstream's code away from the forge's token, or refuse to run it.

Smoke steps and the commands of rules both start through `isolating`.
"""

from __future__ import annotations

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from . import credentials

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .namespaces import Mounts


class Exposed(Exception):
    """A token is in reach, and the command cannot be isolated. The text says what to do."""


class Protected(NamedTuple):
    """What ifu knows of its own machine. On another, these paths are simply not there."""

    git_dir: str = ""
    read_only: Sequence[str] = ()  # what ifu obeys or runs while it has the token
    python: str = ""  # the installation that ifu runs on
    token_files: Sequence[str] = ()
    token_holder: str = ""  # ifu's `account()`, if it has a token
    unchanging: Sequence[str] = ()  # read-only even where there is no token
    hidden: Sequence[str] = ()


def account() -> str:
    return f"{os.geteuid()}@{os.uname().nodename}"


def isolating(
    protected: Protected, folder: Path, writable: Sequence[str], env: dict[str, str]
) -> list[str]:
    """The words to put before the command. There are none if it is neither possible nor needed.

    `folder` is the caller's own. The command may write only to the `writable` parts of it.
    """
    program = (pkgutil.get_data(__name__, "namespaces.py") or b"").decode()
    mounts = json.dumps(_mounts(protected, folder, writable))
    words = [sys.executable, "-IS", "-c", program, mounts]
    trial = subprocess.run([*words, "true"], cwd=folder, env=env, capture_output=True)
    if not trial.returncode:
        return words
    cause = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2][:100]
    require_no_token(protected, f"it cannot be isolated here ({cause})", "Allow user namespaces")
    return []


def require_no_token(protected: Protected, why: str, remedy: str) -> None:
    """For a command that is about to run with no isolation."""
    if protected.token_holder == account():
        place = "ifu's environment"
    elif files := _token_files(protected):
        place = files[0]
    elif process := credentials.token_process():
        place = f"process {process}"
    else:
        return
    raise Exposed(
        f"Upstream's code could read the token in {place}, and {why}. {remedy}, or run it "
        "in a container or under an account that has no token."
    )


def _token_files(protected: Protected) -> list[str]:
    named = (path for path in protected.token_files if os.access(path, os.R_OK))
    return [*named, *credentials.token_files()]


def _mounts(protected: Protected, folder: Path, writable: Sequence[str]) -> Mounts:
    token_files = _token_files(protected)
    runner_secrets, runner_code = credentials.runner_files()
    temporary = _real(("/tmp", "/var/tmp", "/dev/shm", tempfile.gettempdir()))
    read_only = [str(folder), *runner_code, *protected.unchanging]
    secret = (protected.git_dir, *protected.hidden, *token_files, *runner_secrets)
    hidden = _real((*secret, *credentials.ways_out()))
    disposable: list[str] = []
    if token_files or (protected.token_holder and os.path.exists(protected.git_dir)):
        # A file that it left behind could run later, in a process that has the token.
        read_only += ["/", *protected.read_only]
        installs = (os.environ.get(name, "") for name in ("VIRTUAL_ENV", "CONDA_PREFIX"))
        places = _real((os.path.expanduser("~"), "/usr", "/opt", protected.python, *installs))
        places = [path for path in places if path not in ("/", *temporary)]
        disposable = [path for path in places if not _is_below(path, places)]
        guarded = [*hidden, *_real(read_only), *disposable]
        writable = [*writable, *temporary, *_between(temporary, guarded)]
    elif fixed := _real(protected.unchanging):
        writable = [*writable, *_between(["/"], fixed)]
    return {
        "hidden": hidden,
        "read_only": _real(read_only),
        "writable": _real(writable),
        "disposable": disposable,
        "layers": str(folder / "layers"),
    }


def _between(temporary: list[str], guarded: list[str]) -> list[str]:
    """The writable folders above guarded paths. As mounts, they cannot be renamed away."""
    inner = [path for path in guarded if _is_below(path, temporary)]
    outermost = (path for path in inner if not _is_below(path, inner))
    above = {str(up) for path in outermost for up in Path(path).parents}
    return [path for path in above if _is_below(path, temporary)]


def _is_below(path: str, folders: list[str]) -> bool:
    return any(str(up) in folders for up in Path(path).parents)


def _real(paths: Iterable[str]) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths if os.path.exists(path)})
