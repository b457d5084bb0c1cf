"""CUDA's names and HIP's, as data. A test compares each with a real hipify."""

from collections.abc import Iterator

PREFIXES = {b"cuda": b"hip", b"cublas": b"hipblas", b"cusparse": b"hipsparse"}
EXCEPTIONS: dict[bytes, bytes] = {}
HEADERS: dict[bytes, bytes] = {}


def regular_names() -> Iterator[bytes]:
    yield from ()
