"""Where results, logs and the state of running jobs are kept. It may be deleted at any time."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from ifu.system.json_files import to_json

RESULT = "result.json"
# In a job's folder until the job has ended and been cleaned up.
OPEN = "open"
LOCK = "lock"
_KEPT_RUNS = 20


def digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:12]


def run_folder(git_dir: Path, commit: str, settings: object) -> Path:
    return git_dir / "ifu/smoke" / f"{commit[:12]}-{digest([commit, settings])}"


def open_jobs(folder: Path) -> list[Path]:
    return sorted(marker.parent for marker in folder.glob(f"*/{OPEN}"))


def empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != LOCK:
            path.unlink()


def prune(runs: Path) -> None:
    with suppress(FileNotFoundError):
        used = sorted(runs.glob(f"*/{LOCK}"), key=lambda lock: lock.stat().st_mtime, reverse=True)
        for lock in used[_KEPT_RUNS:]:
            if not open_jobs(lock.parent):
                shutil.rmtree(lock.parent, ignore_errors=True)
