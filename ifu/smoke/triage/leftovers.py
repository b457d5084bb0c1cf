"""CUDA names that hipify left. It exits with 0 when it meets an API that HIP lacks."""

from collections.abc import Iterable

from ifu.config.guards import GuardSettings
from ifu.profile.cuda_names import API_USE, declared_names, is_cuda_header
from ifu.syntax.c.api import INCLUDE
from ifu.syntax.guards import view
from ifu.syntax.source import code_only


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
