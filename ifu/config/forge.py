"""Settings of the pull request, and of what follows its landing."""

from typing import Annotated, Literal

from ifu.config.fields import Name, doc
from ifu.model.value import Value

ForgeKind = Literal["github", "gitea"]


class PullRequestSettings(Value, frozen=True):
    forge: Annotated[
        ForgeKind | None, doc("Default: what `api` or a remote on github.com implies.")
    ] = None
    api: Annotated[str, doc("The REST API's URL. Default: that of the fork remote's host.")] = ""
    repo: Annotated[str, doc("`owner/name`. Default: from the fork remote's URL.")] = ""
    labels: Annotated[tuple[Name, ...], doc("Labels of a new pull request.")] = ()
    reviewers: Annotated[
        tuple[Name, ...], doc("Users, or teams as `org/team`, asked to review a new pull request.")
    ] = ()
    update: Annotated[
        Literal["untouched", "always"],
        doc("Which open IFU branches `ifu run` brings up to date: also those with people's work?"),
    ] = "untouched"
    failures: Annotated[
        Literal["comment", "issue"], doc("Where each distinct smoke failure is tracked.")
    ] = "comment"


class FinishSettings(Value, frozen=True):
    tags: Annotated[
        bool | None, doc("Push the _pre and _post tags. Default: unless another workflow does.")
    ] = None
    issues: Annotated[bool, doc("Open a tracking issue for each new fork-only commit.")] = False
    labels: Annotated[tuple[Name, ...], doc("Labels of those issues.")] = ()
