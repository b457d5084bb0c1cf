"""Where on this machine a command could get hold of a forge's token."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from glob import escape, glob
from pathlib import Path

TOKEN_VARIABLES = (
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITEA_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
)
_TOKEN = rf"\b(?:{'|'.join(TOKEN_VARIABLES)})=[\"']?[\w.-]|\b(?:gh[pousr]|github_pat)_\w{{20}}"
_LOGINS = (
    r"https?://(?:[^/\s:@]*:[^/\s@]+|\w{20,})@",
    r"(?i:extraheader\s*=\W*authorization)",
    r"(?m:^[ \t]*(?:oauth_)?token: \S{8})",  # gh, hub and tea
    r"\bmachine\s+\S+\s+login\s",  # .netrc
)
_READ_BYTES = 1 << 20


def holds_token(path: str, secrets: tuple[str, ...] = ()) -> bool:
    """Whether this user can read a token, a login or one of `secrets` in the file."""
    return _matches(path, "|".join((_TOKEN, *_LOGINS, *map(re.escape, secrets))))


def token_files(secrets: tuple[str, ...] = ()) -> list[str]:
    """The user's files that hold one: start-up scripts, and those of git, gh and tea."""
    config = _folder("XDG_CONFIG_HOME", "~/.config")
    gh = _folder("GH_CONFIG_DIR", f"{config}/gh")
    paths = [*_inside("~", ".*"), *_inside(config, "git/*", "tea/*", "hub"), f"{gh}/hosts.yml"]
    return [path for path in paths if holds_token(path, secrets)]


def token_process() -> str:
    """The id of a process that shows this user a token, if there is one."""
    for process in glob("/proc/[0-9]*"):
        if any(_matches(f"{process}/{name}", _TOKEN) for name in ("environ", "cmdline")):
            return os.path.basename(process)
    return ""


def ways_out() -> list[str]:
    """Keys, raw disks, and the sockets of services that give out logins or start processes."""
    uid = os.geteuid()
    return [
        *_inside("~", ".ssh", ".netrc", ".git-credential-cache", ".docker/run"),
        *_inside(_folder("XDG_CACHE_HOME", "~/.cache"), "git/credential"),
        *_inside("/run", f"user/{uid}", "dbus", "systemd/private", "munge", "screen"),
        *_inside("/run", "docker.sock", "containerd", "podman"),
        *_inside("/tmp", f"tmux-{uid}", "ssh-*", ".X11-unix"),
        *filter(None, map(os.environ.get, ("SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"))),
        *(path for path in glob("/dev/*") if Path(path).is_block_device()),
    ]


def runner_files() -> tuple[list[str], list[str]]:
    """Of a GitHub Actions runner: what holds secrets, and what its later steps run or obey."""
    temp = os.environ.get("RUNNER_TEMP")
    if not temp:
        return [], []
    secret = _inside(temp, "*.sh", "git-credentials-*", "../../.credentials*", "../../_diag")
    return secret, [temp, *_inside(temp, "../_actions", "../../bin", "../../externals")]


def _matches(path: str, pattern: str) -> bool:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return bool(re.search(os.fsencode(pattern), file.read(_READ_BYTES)))
    return False


def _folder(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(default)


def _inside(folder: str, *patterns: str) -> list[str]:
    top = escape(os.path.expanduser(folder))
    return [path for pattern in patterns for path in glob(f"{top}/{pattern}")]
