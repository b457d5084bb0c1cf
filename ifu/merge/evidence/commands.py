"""Run the commands that rules name: formatters, generators and outside resolvers."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from ifu.config.paths import matches
from ifu.config.rules import Formatter, Rule, rule_for
from ifu.git.repo import Repo
from ifu.merge.protection import protected
from ifu.model.conflicts import Declined, TextConflict
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.plan import Plan
from ifu.model.sides import Sides
from ifu.model.value import decode
from ifu.session import Session
from ifu.system.environment import command_environment, redact
from ifu.text.diff import edits, squeezed
from ifu.text.lines import split_lines
from ifu.worker.isolation import Exposed, isolating

_NOT_FOUND = 127


class RuleCommands:
    """Runs the commands for the files of one merge. Each formatter runs once, on all its files."""

    def __init__(self, session: Session, plan: Plan, tree: str, texts: list[TextConflict]) -> None:
        self._session, self._plan = session, plan
        self._files = {file.path: file for file in texts}
        self._formatted = cache(self._format)
        self.tree = tree  # generators see it, so it takes in each file that is settled before them
        self.notes: list[str] = []

    def reformatted(self, path: str) -> Sides[bytes] | Declined | None:
        if (formatter := self._formatter(path)) is None:
            return None
        results, failure = self._formatted(formatter)
        return Declined(failure) if failure else results.get(path)

    def _formatter(self, path: str) -> Formatter | None:
        formatters = self._session.config.formatters
        return next((each for each in formatters if matches(each.paths, path)), None)

    def _format(self, formatter: Formatter) -> tuple[dict[str, Sides[bytes]], str]:
        files = [f for f in self._files.values() if self._formatter(f.path) == formatter]
        if not (files := list(filter(_was_reformatted, files))):
            return {}, ""
        read = partial(self._session.store.file, self._plan.upstream)
        styles = {name: data for name in formatter.style_files if (data := read(name)) is not None}
        self._session.progress(f"Running {formatter.run.split()[0]}")
        results, failure = format_files(self._session.repo, formatter, files, styles)
        if failure:
            self.notes.append(f"`reformat` was skipped for {', '.join(formatter.paths)}: {failure}")
        return results, failure

    def generated(self, path: str) -> bytes | Declined:
        start = self._session.store.write_files(self.tree, {path: self._files[path].sides.upstream})
        return run_generator(self._session.repo, self._announced_rule(path), path, start)

    def resolved(self, path: str) -> bytes | Declined:
        return run_resolver(self._session.repo, self._announced_rule(path), self._files[path])

    def _announced_rule(self, path: str) -> Rule:
        self._session.progress(f"Running the command for {path}")
        return rule_for(self._session.config.rules, path)


def _was_reformatted(file: TextConflict) -> bool:
    """Whether some edit of upstream's is layout alone. Formatters are too slow to try on all."""
    base, upstream = split_lines(file.sides.base), split_lines(file.sides.upstream)
    for start, end, new_start, new_end in edits(base, upstream):
        old, new = (
            b"".join(squeezed(lines)) for lines in (base[start:end], upstream[new_start:new_end])
        )
        if old.translate(None, b"'\",()") == new.translate(None, b"'\",()") != b"":
            return True
    return False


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
                _write(
                    folder / side / file.path,
                    file.sides.fork if side == "fork" else file.sides.base,
                )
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


def run_resolver(repo: Repo, rule: Rule, file: TextConflict) -> bytes | Declined:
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
            return Declined(failure)
        if places["result"].exists():
            return _result(places["result"])
        return output or Declined("The command printed nothing, and did not write $IFU_RESULT.")


def run_generator(repo: Repo, rule: Rule, path: str, tree: str) -> bytes | Declined:
    """The file at `path`, after the command has run in a checkout of `tree`."""
    store = repo.store
    with tempfile.TemporaryDirectory(
        prefix="ifu-regenerate-", ignore_cleanup_errors=True
    ) as scratch:
        store.prefetch(store.files(tree).values())
        (store.path / "index").unlink(missing_ok=True)
        if store.attempt(f"--work-tree={scratch}", "read-tree", "--reset", "-u", tree).returncode:
            return Declined("The merged tree could not be checked out for the command.")
        _, failure = _run(repo, rule.run, Path(scratch), rule.timeout, {"IFU_PATH": path})
        return Declined(failure) if failure else _result(Path(scratch).resolve() / path)


def _result(path: Path) -> bytes | Declined:
    # A link, in any part of the path, could lead to a file that was hidden from the command.
    if path.resolve() != path or not path.is_file():
        return Declined("The command left no regular file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        return Declined(f"The command's result is larger than {MAX_FILE_BYTES >> 20} MiB.")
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
