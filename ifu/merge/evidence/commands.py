"""Run the commands that rules name: formatters, generators and outside resolvers."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ifu.config.rules import Formatter, Rule
from ifu.git.repo import Repo
from ifu.merge.protection import protected
from ifu.model.conflicts import TextConflict
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.sides import Sides
from ifu.model.value import decode
from ifu.system.environment import command_environment, redact
from ifu.worker.isolation import Exposed, isolating

_NOT_FOUND = 127


def format_files(
    repo: Repo, formatter: Formatter, files: Sequence[TextConflict], styles: Mapping[str, bytes]
) -> tuple[dict[str, Sides[bytes]], str]:
    """Each file's sides with base and fork formatted in one run, or else what went wrong."""
    with tempfile.TemporaryDirectory(prefix="ifu-format-") as scratch:
        folder = Path(scratch).resolve()
        names = []
        for side in ("base", "fork"):
            for path, data in styles.items():
                _write(folder / side / path, data)
            for file in files:
                _write(folder / side / file.path, getattr(file.sides, side))
                names.append(f"{side}/{file.path}")
        run = f'{formatter.run.strip()} "$@"'
        _, failure = _run(repo, run, folder, formatter.timeout, arguments=names)
        if failure:
            return {}, failure
        formatted = {}
        for file in files:
            base, fork = (_result(folder / side / file.path) for side in ("base", "fork"))
            if isinstance(base, bytes) and isinstance(fork, bytes):
                formatted[file.path] = Sides(base, fork, file.sides.upstream)
        return formatted, ""


def run_resolver(repo: Repo, rule: Rule, file: TextConflict) -> bytes | str:
    """The file that the command writes to $IFU_RESULT, or else what it prints."""
    with tempfile.TemporaryDirectory(prefix="ifu-command-") as scratch:
        name = file.path.rpartition("/")[2]
        places = {
            side: Path(scratch, side, name).resolve()
            for side in ("base", "fork", "upstream", "result")
        }
        for place, data in zip(places.values(), file.sides, strict=False):
            _write(place, data)
        places["result"].parent.mkdir()
        variables = {f"IFU_{side.upper()}": str(place) for side, place in places.items()}
        output, failure = _run(
            repo, rule.run, Path(scratch), rule.timeout, variables | {"IFU_PATH": file.path}
        )
        if failure:
            return failure
        if places["result"].exists():
            return _result(places["result"])
        return output or "The command printed nothing, and did not write $IFU_RESULT."


def run_generator(repo: Repo, rule: Rule, path: str, tree: str) -> bytes | str:
    """The file at `path`, after the command has run in a checkout of `tree`."""
    store = repo.store
    with tempfile.TemporaryDirectory(
        prefix="ifu-regenerate-", ignore_cleanup_errors=True
    ) as scratch:
        store.prefetch(store.files(tree).values())
        (store.path / "index").unlink(missing_ok=True)
        if store.attempt(f"--work-tree={scratch}", "read-tree", "--reset", "-u", tree).returncode:
            return "The merged tree could not be checked out for the command."
        _, failure = _run(repo, rule.run, Path(scratch), rule.timeout, {"IFU_PATH": path})
        return failure or _result(Path(scratch).resolve() / path)


def _result(path: Path) -> bytes | str:
    # A link, in any part of the path, could lead to a file that was hidden from the command.
    if path.resolve() != path or not path.is_file():
        return "The command left no regular file."
    if path.stat().st_size > MAX_FILE_BYTES:
        return f"The command's result is larger than {MAX_FILE_BYTES >> 20} MiB."
    return path.read_bytes()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _run(
    repo: Repo,
    command: str,
    folder: Path,
    timeout: int,
    variables: Mapping[str, str] = {},
    arguments: Sequence[str] = (),
) -> tuple[bytes, str]:
    """Its output, and why it failed. Paths go in as arguments and variables, never as script."""
    name = f"`{command.split()[0]}`"
    env = command_environment() | dict(variables)
    with tempfile.TemporaryDirectory(prefix="ifu-isolation-", ignore_cleanup_errors=True) as own:
        try:
            isolation = isolating(protected(repo), Path(own), [str(folder)], env)
        except Exposed as refusal:
            return b"", f"{name} was not run. {refusal}"
        return _finish(
            name, [*isolation, "sh", "-c", command, "sh", *arguments], folder, env, timeout
        )


def _finish(
    name: str, words: list[str], folder: Path, env: dict[str, str], timeout: int
) -> tuple[bytes, str]:
    with subprocess.Popen(
        words,
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            return b"", f"{name} did not finish in {timeout} s."
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode == _NOT_FOUND:
        return b"", f"{name} is not installed, or not on PATH."
    if not process.returncode:
        return output, ""
    said = redact(decode(errors)).strip().rpartition("\n")[2][:200]
    return output, f"{name} exited with {process.returncode}. {said}".strip()
