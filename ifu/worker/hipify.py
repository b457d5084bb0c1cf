"""Run torch's hipify or hipify-perl on some folders of the checkout."""

from __future__ import annotations

import glob
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from .files import stamps

_PERL_BATCH = 200


def hipify(tool: str, folders: list[str]) -> int:
    if tool == "find-torch":
        found = _torch_utils()
        print(found or f"torch's hipify is not installed for {sys.executable}.")
        return 0 if found else 1
    if missing := [folder for folder in folders if not os.path.isdir(folder)]:
        print(f"error: there is no folder {missing[0]} to hipify")
        return 1
    roots = [Path(folder).resolve() for folder in folders]
    return _with_torch(roots) if tool == "torch" else _with_perl(roots)


def _torch_utils() -> Path | None:
    torch = importlib.util.find_spec("torch")
    places = (torch and torch.submodule_search_locations) or []
    return next((Path(p, "utils") for p in places if Path(p, "utils/hipify").is_dir()), None)


def _with_torch(roots: list[Path]) -> int:
    # As a package of its own, since importing torch takes seconds and needs its libraries.
    sys.path.append(str(_torch_utils()))
    importlib.import_module("hipify.hipify_python").hipify(
        project_directory=os.getcwd(),
        output_directory=os.getcwd(),
        includes=[os.path.join(glob.escape(str(root)), "*") for root in roots],
        header_include_dirs=[str(root) for root in roots],
        is_pytorch_extension=True,
        hip_clang_launch=True,
    )
    return 0


def _with_perl(roots: list[Path]) -> int:
    paths = [str(root / path) for root in roots for path in sorted(stamps(root))]
    for at in range(0, len(paths), _PERL_BATCH):
        if status := subprocess.call(["hipify-perl", "-inplace", *paths[at : at + _PERL_BATCH]]):
            return status
    return 0
