"""Small texts and histories that many tests share."""

MANUAL = "rules: [{paths: '*', use: manual}]\n"
HEADER = "# Copyright (c) 2022-2026, NVIDIA CORPORATION & AFFILIATES. All rights reserved.\n"


def lines(*changed, count=12):
    """A text of numbered lines; `changed` holds (index, new text) pairs."""
    text = [f"line {number}\n" for number in range(count)]
    for index, new in changed:
        text[index] = f"{new}\n"
    return "".join(text)


def conflicting(fork):
    return fork.diverge({"a.txt": lines()}, {"a.txt": lines((3, "f"))}, {"a.txt": lines((3, "u"))})
