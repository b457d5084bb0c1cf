"""Start git, and turn its failures into errors."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ifu.model.errors import IfuError
from ifu.model.value import decode

OLDEST_GIT = (2, 38)
_INSTALL_GIT = "Install git {}.{} or newer.".format(*OLDEST_GIT)

# A hook, or a gc started on the side, is not what the user asked for.
_QUIET_CONFIG = (
    "gc.auto=0",
    "maintenance.auto=false",
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
)
# Git sets these for hooks and aliases. They would point every call at one repository.
_LOCATION_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX")
)


def user_environment() -> dict[str, str]:
    """For git in the user's repository, where credentials and identity must work."""
    kept = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    return kept | {"LC_ALL": "C", "LANGUAGE": "C", "GIT_NO_REPLACE_OBJECTS": "1"}


def isolated_environment() -> dict[str, str]:
    """The environment for git where no setting of the user's may change the result."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return kept | {
        "LC_ALL": "C",
        "LANGUAGE": "C",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_LITERAL_PATHSPECS": "1",
    }


def run_git(
    folder: Path,
    args: Sequence[str],
    env: Mapping[str, str],
    stdin: bytes = b"",
    check: bool = True,
) -> subprocess.CompletedProcess[bytes]:
    settings = [word for setting in _QUIET_CONFIG for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *settings, *args], input=stdin, capture_output=True, env=env
        )
    except FileNotFoundError:
        raise IfuError(f"git is not on PATH. {_INSTALL_GIT}") from None
    if check and done.returncode:
        raise failure(args, done)
    return done


def is_repository(folder: Path) -> bool:
    done = run_git(folder, ["rev-parse"], user_environment(), check=False)
    return b"not a git repository" not in done.stderr


def checked_version() -> str:
    version = subprocess.run(["git", "--version"], capture_output=True, text=True).stdout.strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise IfuError(f"{version} is too old. {_INSTALL_GIT}")
    return version


def failure(args: Sequence[str], done: subprocess.CompletedProcess[bytes]) -> IfuError:
    """Asking for the version only now keeps a process off every successful run."""
    checked_version()
    command = next(word for word in args if not word.startswith("-") and "=" not in word)
    return IfuError(f"git {command} failed: {decode(done.stderr).strip()}")
