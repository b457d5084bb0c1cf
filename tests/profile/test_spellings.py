"""What a CUDA name is, and that the spellings are a real hipify's."""

import json
import subprocess
import sys

import pytest

from ifu.profile import cuda_names, spellings
from tests.support.smoke import SERVICES

TABLES = """
import json
from torch.utils.hipify.cuda_to_hip_mappings import CUDA_TO_HIP_MAPPINGS
print(json.dumps({old: new for table in CUDA_TO_HIP_MAPPINGS for old, new in table.items()}))
"""


@pytest.mark.service
def test_each_spelling_is_hipifys():
    command = [sys.executable, "-c", TABLES]
    table = json.loads(subprocess.check_output(command, cwd=SERVICES / "torch"))
    # A short header's key holds some of its line, as in `include <cuda.h` and `<nccl.h>`.
    real = {
        old.removeprefix("include ").strip('<">'): new.removeprefix("include ").strip('<">')
        for old, new in table.items()
    }
    ours = {old.decode(): new.decode() for old, new in cuda_names.translations().items()}
    assert {old: real.get(old) for old, new in ours.items() if real.get(old) != new} == {}
    assert [old for old in real if spellings.UNCHANGED.fullmatch(old.encode())] == []


def test_whatever_has_a_spelling_is_cudas():
    names = cuda_names.translations().keys() - spellings.HEADERS.keys()
    assert [name for name in names if not cuda_names.is_cuda_name(name)] == []
    assert all(map(cuda_names.is_cuda_header, spellings.HEADERS))


@pytest.mark.parametrize(
    ("name", "is_cudas"),
    [
        *((n, True) for n in (b"cudaFoo", b"CUtensorMap", b"__shfl_xor_sync", b"__nanosleep")),
        *((n, False) for n in (b"CUDA_CHECK", b"cu_seqlens", b"__builtin_trap", b"__atomic_load")),
    ],
)
def test_names(name, is_cudas):
    assert cuda_names.is_cuda_name(name) == is_cudas


def test_declared_names():
    code = b"int cudaMajor, cudaMinor;\nstruct cudaPool\n{};\nf(a, cudaUsed);\nreturn cudaCall(1);"
    assert cuda_names.declared_names(code) == {b"cudaMajor", b"cudaMinor", b"cudaPool"}
