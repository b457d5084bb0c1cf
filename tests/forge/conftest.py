import pytest

from tests.support.gitea import gitea, gitea_server
from tests.support.github import github
from tests.support.world import World

__all__ = ["gitea", "gitea_server", "github"]


@pytest.fixture
def world(tmp_path, github, monkeypatch):
    return World(tmp_path, github, monkeypatch)
