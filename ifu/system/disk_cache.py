"""Values on disk, by key. An entry that is absent, damaged or cannot be written only costs time."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

MOST_BYTES = 256 << 20
# Counting every entry as at least this large also bounds their number.
_LEAST_ENTRY = 32 << 10
_SUM = sha256().digest_size
# Text that is not UTF-8, and types that msgspec does not know, are not kept.
_UNFIT = (OSError, ValueError, TypeError, msgspec.MsgspecError)


def cache_folder() -> Path | None:
    """Outside the repository, which a dry run must leave as it is."""
    homes = (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache"))
    home = next(filter(os.path.isabs, homes), None)
    return Path(home, "ifu") if home and not os.environ.get("IFU_NO_CACHE") else None


@cache
def program_version(package: Path = Path(__file__).parent.parent) -> bytes:
    """All the code behind a result: ifu's own files, Python, its libraries and git."""
    found: list[object] = [sys.version]
    for folder in sorted({entry for entry in sys.path if entry.endswith("-packages")}):
        found += sorted(file.name for file in Path(folder).glob("*-info"))
    if git := shutil.which("git"):
        found.append(os.stat(git).st_mtime_ns)
    digest = sha256(repr(found).encode())
    for file in sorted([*package.rglob("*.py"), *package.rglob("*.yaml")]):
        digest.update(file.name.encode() + sha256(file.read_bytes()).digest())
    return digest.digest()


def fingerprint(*key: object) -> str:
    """Stands for a long key, or for part of one."""
    return sha256(ascii(key).encode()).hexdigest()


class DiskCache:
    """A key is anything whose `repr` says all about it. Sets have no fixed order, so sort them."""

    def __init__(self) -> None:
        self._folder = cache_folder()
        self._has_grown = False

    def _file(self, key: object) -> Path:
        assert self._folder is not None
        return self._folder / fingerprint(program_version(), key)

    def load(self, key: object, kind: Any) -> Any:
        """The value, of type `kind`, or None."""
        if self._folder is None:
            return None
        with suppress(*_UNFIT):
            file = self._file(key)
            data = file.read_bytes()
            if data[:_SUM] == _checksum(file, data[_SUM:]):
                os.utime(file)
                return msgspec.msgpack.decode(data[_SUM:], type=kind)
        return None

    def save(self, key: object, kind: Any, value: object) -> None:
        if self._folder is None:
            return
        with suppress(*_UNFIT):
            data = msgspec.msgpack.encode(value)
            if msgspec.msgpack.decode(data, type=kind) != value:
                return
            file = self._file(key)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._has_grown = True
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(_checksum(file, data) + data)
            os.replace(draft.name, file)

    def trim(self) -> None:
        """Delete the entries that were used longest ago, until the rest fit."""
        if not (self._folder and self._has_grown):
            return
        # Another process may be deleting them too, and will then finish the job.
        with suppress(OSError):
            room = MOST_BYTES
            for entry in sorted(os.scandir(self._folder), key=lambda e: -e.stat().st_mtime):
                room -= max(_LEAST_ENTRY, entry.stat().st_size)
                if room < 0 and not entry.is_dir():
                    os.unlink(entry)


def _checksum(file: Path, data: bytes) -> bytes:
    """With the name, so that one entry cannot pass for another."""
    return sha256(file.name.encode() + data).digest()
