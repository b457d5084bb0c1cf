"""A file as people really save it gives the same result as a clean one."""

import pytest

NVIDIA = "// Copyright (c) {}, NVIDIA CORPORATION & AFFILIATES. All rights reserved.\n"
AMD = "// Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.\n"
MIDDLE = "int a;\nint b;\nint c;\nint d;\n"
GUARDED = "#ifndef USE_ROCM\nint z = {};\n#endif\n"
SAVED_AS = {
    "plain": lambda text: text,
    "BOM": lambda text: f"\ufeff{text}",
    "no final newline": lambda text: text.removesuffix("\n"),
    "all, with CRLF": lambda text: "\ufeff" + text.removesuffix("\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_hunks_at_both_edges_are_applied(fork, form):
    saved = SAVED_AS[form]
    fork.diverge(
        {"a.cu": saved(NVIDIA.format(2024) + MIDDLE + "int z = 1;\n")},
        {"a.cu": saved(AMD + NVIDIA.format(2024) + MIDDLE + GUARDED.format(1))},
        {"a.cu": saved(NVIDIA.format(2025) + MIDDLE + "int z = 2;\n")},
    )

    fork.merge("--no-headers")

    assert fork.show("a.cu").decode() == saved(
        AMD + NVIDIA.format(2025) + MIDDLE + GUARDED.format(2)
    )
