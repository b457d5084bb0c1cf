"""What a CUDA name is, and how HIP spells it."""

import re
from functools import cache

from ifu.profile import spellings

_LIBRARIES = b"cublas|cudnn|cufft|curand|cusparse|cusolver|cutensor|cupti|nvrtc|nvml|nvtx|nvshmem"
# Names that HIP spells otherwise or lacks, so that none may be left after hipify.
_API = (
    rb"(?:(?:cuda|%s)[A-Z]\w*|cu[A-Z][a-z]\w*|CU[a-z]{3}\w+|(?:__)?nv_(?:bf|fp|half)\w*"
    rb"|curand_(?:init|uniform|normal|log_normal|poisson|discrete)\w*|CUDA_SUCCESS"
    rb"|(?:CU|CUDA_(?:[RC]|ERROR)|(?:%s)(?:LT)?)_[A-Z0-9_]*[A-Z0-9])"
    % (_LIBRARIES, _LIBRARIES.upper())
)
# Hipify leaves these alone, and only some releases of ROCm have them, if any does.
_NEVER_RENAMED = (
    rb"nccl[A-Z]\w+|__nv_\w+|__(?:shfl|ballot|any|all|uni|match|reduce)\w*_sync|__v[a-z_]+[24]"
    rb"|__(?:activemask|syncwarp|nanosleep|dp[24]a\w*|(?:ld|st)(?:c[agsv]|lu|w[bt])|trap|brkpt"
    rb"|cvta_\w+|pipeline_\w+|is(?:Global|Shared|Local|Constant)|grid_constant__|cluster_dims__)"
)
_NAME = re.compile(_API + b"|" + _NEVER_RENAMED)
_HEADER = re.compile(
    rb"(?:cuda|%s|cufile|cub|cutlass|cute|cooperative_groups)(?:/[\w/.]+|\w*\.h(?:pp)?)"
    rb"|nvtx3/[\w/.]+|(?:mma|nccl|cuComplex|nvToolsExt\w*)\.h" % _LIBRARIES
)
API_USE = re.compile(rb"(?<![\w.])(?<!->)%s\b" % _API)
# Any name of a library that hipify does not translate in full.
UNTRANSLATED_LIBRARY = re.compile(
    rb"(?i)\b(?:cudnn|cublaslt|cublasmp|cusolvermp|nvrtc|nvml|nvshmem|cutlass|cutensormap)\w*"
)
# Only the groups count. The branches without one step over words that are no types.
_DECLARATION = re.compile(
    rb"""\#[ \t]*define[ \t]+(?:(%(name)s)\b|\w+)
      | \#[ \t]*\w+ | \b(?:return|else|case|do|throw|new|defined|const|and|or|not)\b
      | \b(?:struct|class|enum|using)[ \t]+(%(name)s)\s*(?:[{=]|$)
      | \b(?:int|long|float|bool|\w+_t)[ \t]+(?:(%(name)s)|\w+),[ \t]*(%(name)s)\s*[=;,]
      | ^[ \t]*(%(name)s):(?!:)
      | \b(?!struct\b)\w+(?:\**>+)?(?:[ \t]+[*&]*|[*&]+[ \t]+)(%(name)s)\s*[=;,()\[{]"""
    % {b"name": _API},
    re.VERBOSE,
)
_ENUMERATORS = re.compile(rb"\benum\b[^{;]*\{([^}]*)")
_VENDOR = re.compile(
    rb"(?i:cuda|rocm)_?|Hip|HIP_?|(?<![a-z])(?:(?:__)?(?:nv|hip)_|hip|cu(?=[A-Z])"
    rb"|(?i:(?:cu|roc)(?=blas|sparse|rand|fft|solver)|nv(?=rtc)|[nr](?=ccl)))"
)


def is_cuda_name(name: bytes) -> bool:
    """Whether a name is spelt as CUDA's are. A project may have such names of its own."""
    return bool(_NAME.fullmatch(name))


def is_cuda_header(include: bytes) -> bool:
    return bool(_HEADER.fullmatch(include))


def declared_names(code: bytes) -> set[bytes]:
    """Names that only look like CUDA's, because this code declares them."""
    found: set[bytes] = set()
    # The pattern tries every word, so it is given only the lines that matter.
    for line in filter(API_USE.search, code.split(b"\n")):
        found.update(*_DECLARATION.findall(line))
        if enumerators := _ENUMERATORS.search(line):
            found.update(API_USE.findall(re.sub(rb"=[^,]*", b"", enumerators[1])))
    return found - {b""}


def without_vendor(text: bytes) -> bytes:
    """The same for a text and its regular translation, so that the two can be compared."""
    return _VENDOR.sub(b"", text)


def hipified(name: bytes) -> bytes | None:
    """What hipify makes of a name or a header. None where it is not known to translate it."""
    return translations().get(name)


def regular_spelling(name: bytes) -> bytes | None:
    """How HIP would spell a name, if it has it."""
    starts = (each for each in spellings.PREFIXES if name.startswith(each))
    start = max(starts, key=len, default=None) if is_cuda_name(name) else None
    return start and spellings.PREFIXES[start] + name[len(start) :]


def is_same_on_hip(name: bytes) -> bool:
    return bool(spellings.UNCHANGED.fullmatch(name))


@cache
def translations() -> dict[bytes, bytes]:
    regular = {name: regular_spelling(name) or name for name in spellings.regular_names()}
    return regular | spellings.EXCEPTIONS | spellings.HEADERS
