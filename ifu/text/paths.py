"""Paths within a repository. They have forward slashes, and the root is the empty one."""

import posixpath
from collections.abc import Iterator

from ifu.model.value import decode, encode


def path_beside(path: str, written: bytes) -> str:
    """What the file at `path` means by a path that counts from its own folder."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), decode(written)))


def relative_to(path: str, target: str) -> str:
    """How the file at `path` names `target`, from its own folder."""
    return posixpath.relpath(target, posixpath.dirname(path) or ".")


def module_stem(path: str) -> bytes:
    """The last name of the Python module or package at `path`."""
    return encode(posixpath.basename(path.removesuffix("/__init__.py")).removesuffix(".py"))


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path: the nearest first, and the root last."""
    while path:
        yield (path := posixpath.dirname(path))


def names_header(written: bytes, path: str) -> bool:
    """Whether an `#include` of `written` may mean the file at `path`."""
    return f"/{path}".endswith("/" + decode(written).lstrip("./"))
