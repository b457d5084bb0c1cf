"""Families of CUDA-looking names that the project itself defines, as `nccl*` is NCCL's own."""

import re
from collections import defaultdict

from ifu.model.value import Value, decode
from ifu.profile.aliases import aliases_in
from ifu.profile.cuda_names import is_cuda_name
from ifu.profile.difference import Difference

_CUDA_ITSELF = (b"cu", b"cuda")
_CALLED = re.compile(rb"\b((?:cu|nv|nccl)[a-z]*)([A-Z]\w+)\s*\(")
# A function's head starts its line with the return type, and its body follows.
_DEFINED = re.compile(rb"\n\w[\w :<>*&\"]*[ *&]((?:cu|nv|nccl)[a-z]*)([A-Z]\w+)\([^;{}]*\)\s*\{")


class OwnNames(Value, frozen=True):
    pattern: str  # `*` matches any text
    evidence: str


def learn_own_names(difference: Difference) -> list[OwnNames]:
    """A library's user defines a few helpers in its style. Only its maker defines most names."""
    called: defaultdict[bytes, set[bytes]] = defaultdict(set)
    defined: defaultdict[bytes, set[bytes]] = defaultdict(set)
    for file in difference.written_in("c"):
        if aliases_in(file.base):
            continue
        for pattern, names in ((_CALLED, called), (_DEFINED, defined)):
            for start, rest in pattern.findall(file.base):
                if start not in _CUDA_ITSELF and is_cuda_name(start + rest):
                    names[start].add(rest)
    return [
        OwnNames(
            f"{decode(start)}*",
            f"upstream defines {len(defined[start])} of the {len(names)} that its files call",
        )
        for start, names in sorted(called.items())
        if len(defined[start]) > max(1, len(names) / 2)
    ]
