"""Settings of the pull request, and of what follows its landing."""

from typing import Literal

from ifu.value import Value


class PullRequestSettings(Value, frozen=True):
    forge: Literal["github", "gitea"] = "github"
    api: str = ""
    repo: str = ""
    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()


class FinishSettings(Value, frozen=True):
    issues: bool = False
