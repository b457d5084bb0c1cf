"""Decide whether a hipify step has passed. It exits with 0 when it meets an API that HIP lacks."""

import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from ifu.config.guards import GuardSettings
from ifu.config.paths import matcher
from ifu.config.smoke import HipifySettings, Step
from ifu.history.profiles import profile_of
from ifu.model.plan import Plan
from ifu.model.value import encode
from ifu.profile.cuda_names import API_USE, declared_names, is_cuda_header
from ifu.session import Session
from ifu.smoke.outcome import StepOutcome
from ifu.smoke.triage.problem import Frame, Problem
from ifu.smoke.triage.sources import JobFiles
from ifu.syntax.c.api import INCLUDE
from ifu.syntax.guards import view
from ifu.syntax.source import code_only
from ifu.text.phrases import count
from ifu.worker.spec import C_SUFFIXES


def scan(session: Session, step: Step, plan: Plan, sources: JobFiles) -> StepOutcome:
    assert step.hipify is not None
    if not sources.written:
        nothing = Problem("hipify", "hipify wrote no C, C++ or HIP file")
        return StepOutcome("failed", "It exited with 0, but did nothing.", (nothing,), step.name)
    problems, accepted, guards = [], 0, profile_of(session, plan).guards
    for source, path, left in _leftovers(session, step.hipify, sources, guards):
        before = session.store.file(plan.fork, source) if step.hipify.only_new else None
        old = cuda_names(before or b"", guards)
        for name, line in left.items():
            if name in old:
                accepted += 1
            else:
                place = Frame(source, sources.line_in(source, path, line))
                message = f"hipify left the CUDA name {name}"
                problems.append(Problem("hipify", message, (place,), place=place))
    if problems:
        reason = f"It left {count(len(problems), 'CUDA name')} in code that HIP compiles."
        return StepOutcome("failed", reason, tuple(problems), step.name)
    note = f" It left {count(accepted, 'CUDA name')} that the fork already had." if accepted else ""
    return StepOutcome("passed", f"It wrote {count(len(sources.written), 'file')}.{note}")


def _leftovers(
    session: Session, settings: HipifySettings, sources: JobFiles, guards: GuardSettings
) -> Iterator[tuple[str, str, dict[str, int]]]:
    """Each source, its output, and the CUDA names there with their lines."""
    files = _output(sources, settings.folders or (() if settings.tool == "command" else (".",)))
    names = {
        path: left_in(data, sources.read(source), guards) for path, (source, data) in files.items()
    }
    own = own_names((files[path][1] for path in files if names[path]), guards)
    unbuilt = matcher(session.config.audit.cuda_only_paths), matcher(settings.skip)
    for path, (source, _) in sorted(files.items()):
        left = {
            name: line
            for name, line in names[path].items()
            if name not in own
            and not ("." in name and sources.holds(name))
            and not any(fnmatchcase(name, pattern) for pattern in settings.allow)
        }
        if left and not any(matches(source) for matches in unbuilt):
            yield source, path, left


def _output(sources: JobFiles, folders: tuple[str, ...]) -> dict[str, tuple[str, bytes]]:
    """Each file that a HIP build would compile, with its source and its content.

    Hipify writes no copy of a file in which it knows no name, so such sources count too.
    """
    files = {
        path: (sources.source_of(path) or path, encode(text))
        for path, text in sources.written.items()
    }
    converted = {source for source, _ in files.values()}
    prefixes = tuple(f"{posixpath.normpath(folder)}/".removeprefix("./") for folder in folders)
    for path in sources.paths - converted:
        if path.startswith(prefixes) and path.endswith(C_SUFFIXES):
            files[path] = (path, sources.read(path))
    return files


def _hip_code(data: bytes, guards: GuardSettings) -> tuple[bytes, bytes]:
    """The HIP view, and the same with no comments or strings."""
    seen = view(data, "c", guards, "hip")
    return seen, code_only(seen, "c")


def cuda_names(data: bytes, guards: GuardSettings) -> dict[str, int]:
    """Each CUDA API name and header in the HIP view, with the first line that has it."""
    if not API_USE.search(data) and not any(map(is_cuda_header, INCLUDE.findall(data))):
        return {}
    seen, code = _hip_code(data, guards)
    places = [(found.start(), found[0]) for found in API_USE.finditer(code)]
    places += [
        (found.start(), found[1])
        for found in INCLUDE.finditer(seen)
        if is_cuda_header(found[1]) and b"include" in code[found.start() : found.end()]
    ]
    first: dict[bytes, int] = {}
    for offset, name in sorted(places):
        first.setdefault(name, offset)
    return {name.decode(): code.count(b"\n", 0, offset) + 1 for name, offset in first.items()}


def left_in(output: bytes, source: bytes, guards: GuardSettings) -> dict[str, int]:
    """Hipify renames `CUDA_VERSION` too, so only the source shows what such a test hides."""
    names = cuda_names(output, guards)
    reached = cuda_names(source, guards) if names and source != output else names
    return {n: line for n, line in names.items() if n in reached or n.encode() not in source}


def own_names(files: Iterable[bytes], guards: GuardSettings) -> set[str]:
    """Names that only look like CUDA's, because these files declare them for HIP."""
    return {name.decode() for data in files for name in declared_names(_hip_code(data, guards)[1])}
