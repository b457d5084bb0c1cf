import pytest

from tests.support.github import github  # noqa: F401
from tests.support.smoke import hip_tools  # noqa: F401


@pytest.fixture
def merged(fork):
    """A fork with its IFU branch. Upstream added `new.txt`."""
    fork.diverge({"a.txt": "base\n"}, {"rocm.txt": "fork\n"}, {"new.txt": "upstream\n"})
    fork.merge()
    return fork
