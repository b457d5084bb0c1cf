"""The shape of the source itself."""

import re
from collections import defaultdict
from pathlib import Path

import ifu

ROOT = Path(ifu.__file__).parent


def test_each_class_name_has_one_meaning():
    homes = defaultdict(list)
    for path in sorted(ROOT.rglob("*.py")):
        for name in re.findall(r"(?m)^class _?(\w+)", path.read_text(encoding="utf-8")):
            homes[name].append(str(path.relative_to(ROOT)))

    assert "Report" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
