"""CUDA names that hipify left. It exits with 0 when it meets an API that HIP lacks."""

import re
from collections.abc import Iterable

from ifu.config.guards import GuardSettings
from ifu.syntax.guards import view
from ifu.syntax.source import code_only

_LIBRARIES = "cublas|cudnn|cufft|curand|cusparse|cusolver|cutensor|cupti|nvrtc|nvml"
_NAME = (
    rf"(?:(?:cuda|{_LIBRARIES})[A-Z]\w*|cu[A-Z][a-z]\w*|CU[a-z]{{4}}\w*|(?:__)?nv_(?:bf|fp)\w+"
    rf"|(?:CU|CUDA_(?:[RC]|ERROR)|(?:{_LIBRARIES.upper()})(?:LT)?)_[A-Z0-9_]+)"
)
_USE = re.compile(rf"(?<![\w.])(?<!->){_NAME}\b".encode())
_HEADER = rf"(?:cuda|{_LIBRARIES})(?:/[\w/.]+|\w*\.h)|mma\.h"
_INCLUDE = re.compile(rf'#[ \t]*include[ \t]*[<"]({_HEADER})[>"]'.encode())
# Only the groups count. The branches without one step over words that are no types.
_DECLARATION = re.compile(
    rf"""\#[ \t]*define[ \t]+(?:({_NAME})\b|\w+)
      | \#[ \t]*\w+ | \b(?:return|else|case|do|throw|new|defined|const|and|or|not)\b
      | \b(?:struct|class|enum|using)[ \t]+({_NAME})\s*[{{=]
      | \b(?!struct\b)\w+(?:\**>+)?(?:[ \t]+[*&]*|[*&]+[ \t]+)({_NAME})\s*[=;,()\[{{]""".encode(),
    re.VERBOSE,
)


def _hip_code(data: bytes, guards: GuardSettings) -> tuple[bytes, bytes]:
    """The HIP view, and the same with no comments or strings."""
    seen = view(data, "c", guards, "hip")
    return seen, code_only(seen, "c")


def cuda_names(data: bytes, guards: GuardSettings) -> dict[str, int]:
    """Each CUDA API name and header in the HIP view, with the first line that has it."""
    if not _USE.search(data) and not _INCLUDE.search(data):
        return {}
    seen, code = _hip_code(data, guards)
    places = [(found.start(), found[0]) for found in _USE.finditer(code)]
    places += [
        (found.start(), found[1])
        for found in _INCLUDE.finditer(seen)
        if b"include" in code[found.start() : found.end()]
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
    names: set[bytes] = set()
    for data in files:
        names.update(*_DECLARATION.findall(_hip_code(data, guards)[1]))
    return {name.decode() for name in names if name}
