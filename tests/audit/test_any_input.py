"""Files in the middle of a merge can hold anything, and the audit must still finish."""

import random

from tests.support.audit import audited

PIECES = [
    *"()[]{},;:.=<>*&@\\'\"#-é",
    *['"""', "/*", "*/", "//"],
    *["\n", "\n", "\n", "\n    ", "\n        ", "\n\t", "\r\n", "\r", "\f", " ", " "],
    *["\n#ifdef USE_ROCM\n", "\n#ifndef USE_ROCM\n", "\n#else\n", "\n#endif\n", "\n#define M("],
    *["\nif IS_HIP_EXTENSION:", "\nif not IS_HIP_EXTENSION:\n    ", "\nelse:", "\ntry:\n    "],
    *["\nif(USE_CUDA)\n", "\nelse()\n", "\nendif()\n", "f0.cu ", "add_subdirectory(", "torch==2"],
    *["\n<<<<<<< a\n", "\n=======\n", "\n>>>>>>> b\n", "\n||||||| c\n", "\n@skipIfRocm"],
    *["\ndef f(", "\n    def f(self", "\nclass A(", "\nfrom f1 import ", "\nimport ", "return "],
    *["a, b = ", "self.", "super().", "f", "A", "f(1)", "assert ", "ctx.saved_tensors", "448"],
    *["void f(int a", "struct A {", "enum E {", "cudnnCreate(", '\n#include "f1.h"', '.def("f"'],
]


def test_scraps_of_code_in_every_version(fork):
    chance = random.Random(4)

    def scraps(count):
        return "".join(chance.choices(PIECES, k=count))

    suffixes = (".py", ".cu", ".h", ".yaml", "/CMakeLists.txt", "-requirements.txt")
    base = {f"f{n}{suffix}": scraps(40) for n in range(60) for suffix in suffixes}

    def edited():
        cuts = {path: chance.randrange(len(text)) for path, text in base.items()}
        return {
            path: (text[: cuts[path]] + scraps(12) + text[cuts[path] + 20 :]).encode()
            for path, text in base.items()
            if chance.random() < 0.7
        }

    encoded = {path: text.encode() for path, text in base.items()}
    found = audited(fork, encoded, edited(), edited(), edited())
    assert {"markers", "lost-edit"} <= {finding["check"] for finding in found}
    assert len({finding["id"] for finding in found}) == len(found)
