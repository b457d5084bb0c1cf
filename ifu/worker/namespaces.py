"""A program that runs a command in user, mount and PID namespaces of its own.

`isolation` starts it from its source text, so it imports only the standard library. The mounts are
made in one user namespace and the command runs in a second, where Linux lets nobody undo them.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

_NEW_MOUNTS, _NEW_USER, _NEW_PIDS = 0x20000, 0x10000000, 0x20000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _PRIVATE = 1, 0x20, 0x1000, 0x4000, 0x40000
# nosuid, nodev and noexec. A remount must repeat them.
_RESTRICTIONS = 2 | 4 | 8
_SET_TRACEABLE, _DROP_CAPABILITY, _MAY_MOUNT = 4, 24, 21


class Mounts(TypedDict):
    """Real paths that exist. Where they nest, the innermost decides."""

    hidden: list[str]
    read_only: list[str]
    writable: list[str]
    disposable: list[str]  # writes to these go to `layers`; read-only where Linux cannot do that
    layers: str


def main(mounts: Mounts, command: list[str]) -> None:
    """This process stays outside, and ends as the command did."""
    user, group = os.geteuid(), os.getegid()
    _enter(_NEW_PIDS, (0, user), (0, group))
    reader, writer = os.pipe()
    if not os.fork():
        folder = os.getcwd()
        _arrange(mounts, is_root=user == 0)
        _enter(0, (user, 0), (group, 0))
        _call("prctl", _DROP_CAPABILITY, _MAY_MOUNT, 0, 0, 0)
        # This process keeps that capability, so the command must not be able to take it over.
        _call("prctl", _SET_TRACEABLE, 0, 0, 0, 0)
        os.chdir(folder)
        os.write(writer, b"%d" % _run_as_init(command))
        os._exit(0)
    os.close(writer)
    # The command gets this signal too, and needs its time to end.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.wait()
    status = int(os.read(reader, 32) or 1 << 8)
    if os.WIFSIGNALED(status):
        with suppress(OSError):
            signal.signal(os.WTERMSIG(status), signal.SIG_DFL)
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


def _run_as_init(command: list[str]) -> int:
    """The first process of a PID namespace must collect its orphans."""
    usual = (signal.SIGPIPE, signal.SIGXFSZ)
    child = os.posix_spawnp(command[0], command, os.environ, setsigdef=usual)
    while (ended := os.wait())[0] != child:
        pass
    return ended[1]


def _enter(more: int, user: tuple[int, int], group: tuple[int, int]) -> None:
    """Each pair is an id inside and outside. Other groups, such as the GPU's, stay in force."""
    _call("unshare", _NEW_USER | _NEW_MOUNTS | more)
    Path("/proc/self/setgroups").write_text("deny")
    for name, (inside, outside) in (("uid_map", user), ("gid_map", group)):
        Path("/proc/self", name).write_text(f"{inside} {outside} 1")


def _arrange(mounts: Mounts, is_root: bool) -> None:
    _mount("", "/", _RECURSIVE | _PRIVATE)
    _mount("proc", "/proc", _RESTRICTIONS, "proc")
    read_only = set(mounts["read_only"])
    if is_root:
        # Root owns the kernel's settings even here, and a further namespace could mount them anew.
        Path("/proc/sys/user/max_user_namespaces").write_text("1")
        read_only |= set(filter(os.path.exists, ("/proc/sys", "/proc/sysrq-trigger", "/sys")))
    originals = {path: os.open(path, os.O_PATH) for path in mounts["writable"]}
    layered = [path for path in mounts["disposable"] if _overlay(path, mounts["layers"])]
    read_only |= set(mounts["disposable"]) - set(layered)
    for path in sorted({*read_only, *originals}):
        if path in read_only:
            _make_read_only(path, layered)
        else:
            _mount(f"/proc/self/fd/{originals[path]}", path, _BIND | _RECURSIVE)
            with suppress(PermissionError):  # It was read-only to begin with.
                _remount(path, 0)
    for descriptor in originals.values():
        os.close(descriptor)
    for path in mounts["hidden"]:
        if os.path.isdir(path):
            _mount("tmpfs", path, _READ_ONLY, "tmpfs")
        elif os.path.exists(path):
            _mount(os.devnull, path, _BIND)


def _overlay(path: str, layers: str) -> bool:
    upper, work = (Path(layers, path.replace("/", "+"), name) for name in ("upper", "work"))
    try:
        for folder in (upper, work):
            folder.mkdir(parents=True, exist_ok=True)
        options = f"lowerdir={path},upperdir={upper},workdir={work},userxattr"
        _mount("overlay", path, 0, "overlay", options)
    except OSError:
        return False
    return True


def _make_read_only(path: str, spared: list[str]) -> None:
    if path == "/":
        spared = [*spared, "/proc"]
    else:
        _mount(path, path, _BIND | _RECURSIVE)
    _remount(path, _READ_ONLY)
    for line in Path("/proc/self/mountinfo").read_bytes().splitlines():
        point = os.fsdecode(re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), line.split()[4]))
        if Path(path) in Path(point).parents and point not in spared:
            # This fails for a mount that another covers, or that this user cannot reach.
            with suppress(OSError):
                _remount(point, _READ_ONLY)


def _remount(path: str, flags: int) -> None:
    _mount("", path, _REMOUNT | _BIND | flags | os.statvfs(path).f_flag & _RESTRICTIONS)


def _mount(source: str, target: str, flags: int, kind: str = "", options: str = "") -> None:
    names = map(os.fsencode, (source, target, kind))
    _call("mount", *names, ctypes.c_ulong(flags), os.fsencode(options), about=target)


def _call(function: str, *arguments: object, about: str = "") -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        number = ctypes.get_errno()
        raise OSError(number, f"{function} {about}".strip() + f": {os.strerror(number)}")


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), sys.argv[2:])
    except OSError as error:
        sys.exit(str(error))
