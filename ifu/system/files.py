"""Write the user's files, so that a full disk or an interrupt never leaves half of one."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from ifu.model.errors import IfuError


def replace_file(path: Path, data: bytes) -> None:
    """A file keeps its mode and owner, and a link keeps pointing at it. Folders are made."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".ifu-{os.urandom(6).hex()}"
    try:
        old = os.stat(path) if os.path.lexists(target) or path.exists() else None
        if old and not stat.S_ISREG(old.st_mode):
            # A pipe or a device, such as /dev/stdout, must stay one. A folder fails here.
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            if old:
                with suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(data)
        draft.replace(target)
    except OSError as error:
        raise IfuError(
            f"Could not write {path}: {error.strerror}.",
            "It was left as it was. Check the path, its permissions and the free space.",
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
