"""What a CUDA name is, and how HIP spells it."""

import re
from functools import cache

from ifu.profile import spellings

CUDA_NAME = re.compile(
    rb"(?:cu(?:da|blas|dnn|solver|sparse|rand|fft|pti|File)?|nv(?:rtc|tx|ml|shmem)|nccl)[A-Z]\w+"
    rb"|CU(?:DA|BLAS|BLASLT|DNN|SPARSE|SOLVER|RAND)?_\w+|CU[a-z]\w+|NVRTC_\w+"
    rb"|CUFFT_\w+|curand_\w+|__nv_\w+|nv_(?:bfloat|half)\w*"
)
_CUDA_HEADER = re.compile(
    rb"(?:cuda|cublas|cudnn|cusolver|cusparse|curand|cufft|cufile|cupti|cub/|cutlass/|cute/"
    rb"|cuComplex|nvrtc|nvtx|nvToolsExt|nvml|nvshmem|nccl|mma\.|cooperative_groups).*"
)
_VENDOR = re.compile(
    rb"(?i:cuda|rocm)_?|Hip|HIP_?|(?<![a-z])(?:(?:__)?(?:nv|hip)_|hip|cu(?=[A-Z])"
    rb"|(?i:(?:cu|roc)(?=blas|sparse|rand|fft|solver)|nv(?=rtc)|[nr](?=ccl)))"
)


def is_cuda_name(name: bytes) -> bool:
    """By its spelling alone. A project may have such names of its own."""
    return bool(CUDA_NAME.fullmatch(name))


def is_cuda_header(include: bytes) -> bool:
    return bool(_CUDA_HEADER.fullmatch(include))


def without_vendor(text: bytes) -> bytes:
    """The same for a text and its regular translation, so that the two can be compared."""
    return _VENDOR.sub(b"", text)


def hipified(name: bytes) -> bytes | None:
    """What hipify makes of a name or a header. None where it is not known to translate it."""
    return _translations().get(name)


def regular_spelling(name: bytes) -> bytes | None:
    """How HIP would spell a name, if it has it."""
    starts = (each for each in spellings.PREFIXES if name.startswith(each))
    start = max(starts, key=len, default=None) if is_cuda_name(name) else None
    return start and spellings.PREFIXES[start] + name[len(start) :]


@cache
def _translations() -> dict[bytes, bytes]:
    regular = {name: regular_spelling(name) or name for name in spellings.regular_names()}
    return regular | spellings.EXCEPTIONS | spellings.HEADERS
