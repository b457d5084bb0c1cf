import pytest

from tests.support.models import merged


@pytest.fixture
def branch(fork):
    return merged(fork)
