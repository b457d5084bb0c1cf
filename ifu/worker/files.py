"""Files that a step wrote and that ifu needs to see."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .spec import C_SUFFIXES

_MAX_FILE_BYTES = 8 << 20
_MOST_MENTIONED = 50
_MENTION = re.compile(r"(?<![\w.+-])([\w.+-]+):\d")


def stamps(source: Path) -> dict[str, int]:
    """When each C file was last written."""
    found = {}
    for folder, folders, names in os.walk(source):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in names if name.endswith(C_SUFFIXES)):
            if path.is_file() and not path.is_symlink():
                found[str(path.relative_to(source))] = path.stat().st_mtime_ns
    return found


def written_since(source: Path, before: dict[str, int]) -> list[str]:
    return sorted(path for path, stamp in stamps(source).items() if before.get(path) != stamp)


def mentioned(paths: list[str], log: str) -> list[str]:
    """The paths that the log names with a line number, in its order."""
    order = {name: at for at, name in enumerate(dict.fromkeys(_MENTION.findall(log)))}
    named = sorted((order[Path(p).name], p) for p in paths if Path(p).name in order)
    return [path for _, path in named[:_MOST_MENTIONED]]


def text_of(path: Path) -> str:
    with open(path, "rb") as file:
        return file.read(_MAX_FILE_BYTES).decode("utf-8", "replace")
