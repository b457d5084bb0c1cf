"""Headers that give CUDA's names HIP's meaning: `#define cudaFree hipFree`."""

import re
from collections.abc import Iterable, Iterator

from ifu.model.value import Value
from ifu.profile.cuda_names import is_cuda_name
from ifu.profile.difference import Difference
from ifu.syntax.languages import language_of
from ifu.syntax.source import code_only
from ifu.text.search import holds

_HIP_NAME = rb"(?:__)?(?:hip|HIP|roc|ROC|rccl|miopen)\w+"
_ALIASES = (
    re.compile(rb"#[ \t]*define[ \t]+(?P<cuda>\w+)(?:\([^)]*\))?[ \t\\\n]+(?P<hip>%s)" % _HIP_NAME),
    re.compile(rb"using[ \t]+(?P<cuda>\w+)\s*=\s*(?P<hip>%s)" % _HIP_NAME),
    re.compile(rb"typedef[ \t]+(?P<hip>%s)\s+(?P<cuda>\w+)\s*;" % _HIP_NAME),
    re.compile(rb"(?P<cuda>cu\w+)\s*\([^(){};]*\)\s*\{\s*return\s+(?P<hip>%s)\(" % _HIP_NAME),
)
_HEADER_FOR_HIP = re.compile(r"(?i)(?<![a-z])(?:hip|rocm|amd|compat)[^/]*\.(?:h|hpp|cuh|hiph)$")


class AliasHeader(Value, frozen=True):
    path: str
    aliases: dict[bytes, bytes]


def aliases_in(text: bytes) -> dict[bytes, bytes]:
    if not (holds(text, b"hip") or holds(text, b"HIP")):
        return {}
    code = code_only(text, "c") if any(each.search(text) for each in _ALIASES) else b""
    found = (each for pattern in _ALIASES for each in pattern.finditer(code))
    return {each["cuda"]: each["hip"] for each in found if is_cuda_name(each["cuda"])}


def alias_headers(difference: Difference, paths: Iterable[str]) -> list[AliasHeader]:
    """The headers of aliases among `paths`, the largest first."""
    found = (AliasHeader(path, aliases_in(difference.text("fork", path))) for path in paths)
    # One or two aliases adapt a file. They are not how the fork ports.
    headers = (each for each in found if len(each.aliases) > 2)
    return sorted(headers, key=lambda each: -len(each.aliases))


def inherited_candidates(difference: Difference) -> Iterator[str]:
    """Upstream may hold the header itself. Only names suggest which files to read for it."""
    paths = filter(_HEADER_FOR_HIP.search, difference.listing("fork"))
    return (path for path in paths if path not in difference.files and language_of(path) == "c")
