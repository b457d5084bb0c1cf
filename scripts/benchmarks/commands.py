"""What a maintainer runs after a merge, in order, each with the cache that the others left."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import IFU, Cost, Merge, measure

_SIDES = "--fork fork --upstream upstream"
_BUILD = r"CMakeLists\.txt$|setup\.py$|build.*\.py$"
_KINDS = {"C++": r"\.(cu|cc|cpp|cuh|h)$", "Python": rf"^(?!.*({_BUILD})).*\.py$", "build": _BUILD}


def after_merge(merge: Merge, until_blocked: bool) -> Iterator[tuple[str, Cost]]:
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as output:
        folder = Path(name)
        merge.borrow(folder)
        config = folder / "ifu.yaml"
        config.write_text("rules: []")

        def run(line: str) -> Cost:
            output.seek(0)
            output.truncate()
            return measure([IFU, *line.split()], folder, output)

        yield "merge", run(f"merge {_SIDES} --branch ifu")
        yield "status", run("status --branch ifu")
        yield "status --format json", run("status --branch ifu --format json")
        output.seek(0)
        left = [c for c in json.load(output)["conflicts"] if c["state"] != "applied" and c["line"]]
        if not left:
            sys.exit("This merge leaves no hunk for a person. Pick another.")
        yield "show ID", run(f"show {left[0]['id']} --branch ifu")
        yield "audit", run("audit ifu")
        yield "audit --format sarif", run("audit ifu --format sarif")
        for form in ("text", "json", "markdown", "html"):
            yield f"report --format {form}", run(f"report {_SIDES} --format {form}")

        config.write_text(f"rules: [{{paths: '/{left[-1]['path']}', use: [take-fork]}}]")
        yield "report, after a new rule", run(f"report {_SIDES}")
        config.write_text("rules: []")

        # An answer in a build list repeats more of the audit than one in a source.
        for kind, pattern in _KINDS.items():
            hunks = [c["id"] for c in left if re.search(pattern, c["path"]) and c["candidates"]]
            for identity, option in zip(hunks, ("", " --dry-run"), strict=False):
                line = f"resolve {identity} --take 1 --branch ifu{option}"
                yield f"resolve ID --take 1{option}, {kind}", run(line)

        yield "fix --all", run("fix --all --branch ifu")
        if until_blocked:
            yield "report --until-blocked", run(f"report {_SIDES} --until-blocked")
        yield "profile", run(f"profile {_SIDES}")
        yield "headers --check --all", run("headers --check --all --branch ifu")
        yield "rules check", run("rules check --fork fork")
        yield "init", run(f"init {_SIDES} --force --config {folder}/new.yaml")
