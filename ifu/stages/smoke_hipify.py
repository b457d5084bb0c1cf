"""Decide whether a hipify step that exited with 0 has passed."""

import posixpath
from fnmatch import fnmatchcase

from ifu.config.paths import matcher
from ifu.config.smoke import Step
from ifu.report.words import count
from ifu.smoke.outcome import Outcome
from ifu.smoke.triage.leftovers import cuda_names, own_names
from ifu.smoke.triage.problem import Frame, Problem
from ifu.smoke.triage.sources import Sources
from ifu.smoke.worker.spec import C_SUFFIXES
from ifu.stages.session import Session
from ifu.value import encode


def scan(session: Session, step: Step, base: str, sources: Sources) -> Outcome:
    """`base` is the fork's commit before the merge."""
    settings, guards = step.hipify, session.config.guards
    assert settings is not None
    if not sources.written:
        nothing = Problem("hipify", "hipify wrote no C, C++ or HIP file")
        return Outcome("failed", "It exited with 0, but did nothing.", (nothing,), step.name)
    files = _output(sources, settings.folders or (() if step.run else (".",)))
    names = {path: cuda_names(data, guards) for path, (_, data) in files.items()}
    own = own_names((files[path][1] for path in files if names[path]), guards)
    own |= {posixpath.basename(path) for path in (*sources.paths, *files)}
    skipped = matcher(settings.skip)
    problems, accepted = [], 0
    for path, (source, _) in sorted(files.items()):
        left = {
            name: line
            for name, line in names[path].items()
            if posixpath.basename(name) not in own
            and not any(fnmatchcase(name, pattern) for pattern in settings.allow)
        }
        if not left or skipped(source):
            continue
        before = session.store.file(base, source) if settings.only_new else None
        old = left.keys() & cuda_names(before or b"", guards).keys()
        accepted += len(old)
        for name in (name for name in left if name not in old):
            place = Frame(source, sources.line_in(source, path, left[name]))
            message = f"hipify left the CUDA name {name}"
            problems.append(Problem("hipify", message, (place,), place=place))
    if problems:
        for problem in problems:
            session.progress(f"  {step.name} | {problem.place}: {problem.message}")
        reason = f"It left {count(len(problems), 'CUDA name')} in code that HIP compiles."
        return Outcome("failed", reason, tuple(problems), step.name)
    note = f" It left {count(accepted, 'CUDA name')} that the fork already had." * bool(accepted)
    return Outcome("passed", f"It wrote {count(len(sources.written), 'file')}.{note}")


def _output(sources: Sources, folders: tuple[str, ...]) -> dict[str, tuple[str, bytes]]:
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
