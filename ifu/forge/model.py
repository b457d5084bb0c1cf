"""What a forge holds, in terms that GitHub and Gitea share."""

from typing import Literal

from ifu.model.value import Value

StatusState = Literal["success", "pending", "failure", "error"]


class Pull(Value, frozen=True):
    number: int
    url: str
    title: str
    body: str
    branch: str
    target: str
    head: str  # may lag behind a push
    state: Literal["open", "closed", "merged"]
    draft: bool
    landed_as: str = ""
    node: str = ""  # its id in GitHub's GraphQL API


class Post(Value, frozen=True):
    """A comment, or an issue."""

    id: int
    body: str
    url: str
    is_open: bool = True


class CommitStatus(Value, frozen=True):
    context: str
    state: StatusState
    description: str
    url: str = ""


class ForgePolicy(Value, frozen=True):
    """What the repository and the token allow. None where the forge does not say."""

    archived: bool
    may_push: bool | None
    may_push_workflows: bool | None
    merge_commits: bool | None
