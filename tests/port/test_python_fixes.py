"""The fixes that `ifu fix` writes in Python."""

import pytest

from tests.support.audit import PY_GAP, findings, merge_by_hand, places

CORE = """\
def scale(tensor, factor=1):
    return tensor * factor


class Layer:
    def __init__(self):
        self.weights = scale(1, factor=2)

    def forward(self, x):
        return x * self.weights
"""
SCALE = CORE[: CORE.index("class")]


def fixed(fork, upstream, own, path="pkg/rocm.py", base=None):
    base = base or {"pkg/__init__.py": "", "pkg/core.py": CORE}
    merge_by_hand(fork, base, {path: own}, upstream)
    fork.ifu("fix", "--all", "--no-headers", "--branch", "dev")
    assert places(findings(fork, "dev")) == []
    return fork.show(path, "dev").decode()


@pytest.mark.parametrize(
    ("old", "new", "own", "expected"),
    [
        (
            "scale",
            "gain",
            "from .core import scale\nscale(1).scale  # scale\ndef f(scale):\n    return scale\n",
            "from .core import gain\ngain(1).scale  # scale\ndef f(scale):\n    return scale\n",
        ),
        (
            "scale",
            "gain",
            "from .core import scale\ngain = scale(1)\n",
            "from .core import gain as scale\ngain = scale(1)\n",
        ),
        (
            "factor",
            "by",
            "from . import core\ncore.scale(1, factor=dict(factor=2))\n",
            "from . import core\ncore.scale(1, by=dict(factor=2))\n",
        ),
        (
            "weights",
            "kernel",
            "from .core import Layer\nweights = Layer().weights\n",
            "from .core import Layer\nweights = Layer().kernel\n",
        ),
        (
            "self, x",
            "self, x, mask: Mask, *, fast: bool = True",
            "from .core import Layer\nclass R(Layer):\n    def forward(self, x: int): ...\n",
            "from .core import Layer\nclass R(Layer):\n"
            "    def forward(self, x: int, mask, *, fast: bool = True): ...\n",
        ),
    ],
)
def test_a_rename_or_a_signature_reaches_the_fork(fork, old, new, own, expected):
    assert fixed(fork, {"pkg/core.py": CORE.replace(old, new)}, own) == expected


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("from .core import Layer, scale\n", "from .nn.base import Layer, scale\n"),
        ("from pkg.core import *\n", "from pkg.nn.base import *\n"),
        ("from pkg import core\ncore.scale\n", "from pkg.nn import base as core\ncore.scale\n"),
        ("import pkg.core\npkg.core.scale\n", "import pkg.nn.base\npkg.nn.base.scale\n"),
        ("import pkg.core as c\nc.scale\n", "import pkg.nn.base as c\nc.scale\n"),
        ("NAME = 'pkg.core.Layer'\n", "NAME = 'pkg.nn.base.Layer'\n"),
        ("open('pkg/core.py')\n", "open('pkg/nn/base.py')\n"),
    ],
)
def test_a_module_that_moved(fork, own, expected):
    assert fixed(fork, {"pkg/core.py": None, "pkg/nn/base.py": CORE}, own) == expected


@pytest.mark.parametrize(
    ("names", "left"),
    [
        ("scale, Layer", "Layer"),
        ("(\n    Layer,  # kept\n    scale,\n)", "(\n    Layer,  # kept\n)"),
    ],
)
def test_one_name_of_an_import_moved(fork, names, left):
    upstream = {"pkg/core.py": "class Layer: ...\n", "pkg/ops.py": SCALE}
    found = fixed(fork, upstream, f"from pkg.core import {names}\n")
    assert found == f"from pkg.core import {left}\nfrom pkg.ops import scale\n"


def test_an_import_that_upstream_dropped_comes_back(fork):
    text = f'"""Text."""\nimport json\n%simport sys\n{PY_GAP}%s'
    base, own = text % ("import os\n", ""), text % ("import os\n", "os.getpid()\n")
    assert fixed(fork, {"a.py": text % ("", "")}, own, "a.py", {"a.py": base}) == own


def test_an_import_that_the_merge_doubled_goes(fork):
    text = f"%s{PY_GAP}%s"
    own, theirs = text % ("from os import sep\n", ""), text % ("", "from os import name, sep\n")
    found = fixed(fork, {"a.py": theirs}, own, "a.py", {"a.py": PY_GAP})
    assert found == text % ("from os import sep\n", "from os import name\n")
