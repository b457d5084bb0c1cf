"""A fork of any size: ten files, one upstream commit and a tenth of a conflict per unit."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Merge, git

_HEADER = "Copyright (c) 2022-2025, NVIDIA CORPORATION & AFFILIATES. All rights reserved."
_FUNCTIONS = 8


def _path(number: int) -> str:
    return f"src/{number % 50}/{number // 50 % 40}/part{number}.{'py' if number % 2 else 'cu'}"


def _text(number: int, changes: dict[int, str]) -> str:
    bodies = [(f"step_{number}_{i}", changes.get(i, f"x + {i}")) for i in range(_FUNCTIONS)]
    if number % 2:
        functions = (f"\n\ndef {name}(x):\n    return {body}\n" for name, body in bodies)
        return f"# {_HEADER}\n" + "".join(functions)
    text = f"// {_HEADER}\n"
    for name, body in bodies:
        line = f"  return {body};\n"
        if body == "guarded":
            line = "#ifdef USE_ROCM\n  return x * 64;\n#else\n  return x + 0;\n#endif\n"
        text += f"\nint {name}(int x) {{\n{line}}}\n"
    return text


def _commit(branch: str, time: int, files: dict[int, dict[int, str]], parent: str = "") -> str:
    head = f"commit refs/heads/{branch}\ncommitter Bench <bench@example.invalid> {time} +0000\n"
    head += f"data <<END\nChange {time}\nEND\n" + (f"from refs/heads/{parent}\n" if parent else "")
    return head + "".join(
        f"M 644 inline {_path(number)}\ndata <<END\n{_text(number, changes)}END\n"
        for number, changes in files.items()
    )


def _stream(commits: int) -> Iterator[str]:
    chance = random.Random(0)
    files, start = commits * 10, 1_700_000_000
    yield _commit("base", start, {number: {} for number in range(files)})
    clashing = chance.sample(range(files), commits // 10)
    for index, number in enumerate(clashing):
        change = {0: "guarded" if number % 4 == 0 else "x * 2"}
        yield _commit("fork", start + 1 + index, {number: change}, "" if index else "base")
    upstream: dict[int, dict[int, str]] = {}
    for index in range(commits):
        if index % 10 == 0:
            number, function = clashing[index // 10], 0
        else:
            number, function = chance.randrange(files), chance.randrange(2, _FUNCTIONS)
        upstream.setdefault(number, {})[function] = f"x - {index}"
        changed = {number: upstream[number]}
        yield _commit("upstream", start + 1 + index, changed, "" if index else "base")


def generate(folder: Path, commits: int) -> Merge:
    git(folder, "init", "-q", "--bare")
    git(folder, "fast-import", "--quiet", stdin="".join(_stream(commits)).encode())
    # As a clone would be: fast-import's deltas are poor.
    git(folder, "repack", "-adfq")
    return Merge([folder / "objects"], *git(folder, "rev-parse", "fork", "upstream").split())
