"""Real repositories, with HOME, git's config and the dates pinned."""

import os
import signal

import pytest
from hypothesis import settings

from ifu.system.environment import TOKEN_VARIABLES, name_model_keys
from tests.support.fork import Fork
from tests.support.gitea import gitea, gitea_server
from tests.support.github import github
from tests.support.models import agent, chat
from tests.support.world import World

__all__ = ["agent", "chat", "gitea", "gitea_server", "github"]

# A shell starts a background job with Ctrl-C ignored, and the tests' children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def pinned_environment(tmp_path_factory, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "XDG_")) or name in (*TOKEN_VARIABLES, "CI"):
            monkeypatch.delenv(name)
    name_model_keys(())
    pinned = {
        "HOME": str(tmp_path_factory.mktemp("home")),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "SOURCE_DATE_EPOCH": "1780000000",  # 2026-05-28
        "IFU_DEBUG": "1",
    }
    for role in ("AUTHOR", "COMMITTER"):
        pinned[f"GIT_{role}_NAME"] = "Test"
        pinned[f"GIT_{role}_EMAIL"] = "test@example.invalid"
        pinned[f"GIT_{role}_DATE"] = "1780000000 +0000"
    for name, value in pinned.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def fork(tmp_path):
    """An empty repository. `fork.diverge(base, fork, upstream)` gives it a history."""
    return Fork(tmp_path / "fork")


@pytest.fixture
def world(tmp_path, github, monkeypatch):
    """A fork, its upstream and the fake GitHub."""
    return World(tmp_path, github, monkeypatch)
