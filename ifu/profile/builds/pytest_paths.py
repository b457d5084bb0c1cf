"""Which tests pytest's settings choose."""

import re

from ifu.model.value import decode

TEST = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

# A TOML array, or the rest of the line and the indented ones after it.
_TEST_PATHS = re.compile(r"(?m)^testpaths\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)")


def test_paths(settings: bytes) -> tuple[str, ...]:
    """The `testpaths` of pytest's settings, as patterns from the root."""
    found = _TEST_PATHS.search(re.sub(r"#.*", "", decode(settings)))
    paths = re.findall(r"\w[\w./*-]*", found[1]) if found else []
    return tuple(f"/{path}" for path in paths)
