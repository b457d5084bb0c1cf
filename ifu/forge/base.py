"""The calls that GitHub and Gitea answer alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ifu.forge.http import Api, ForgeError, Json
from ifu.forge.model import CommitStatus, ForgePolicy, Post, Pull
from ifu.report.words import clip

# GitHub's limits, which serve for Gitea too.
LONGEST_BODY = 65_536
LONGEST_TITLE = 240
LONGEST_DESCRIPTION = 140


class Forge(ABC):
    def __init__(self, api: Api) -> None:
        self.api = api

    @cached_property
    def policy(self) -> ForgePolicy:
        return self._read_policy()

    @abstractmethod
    def _read_policy(self) -> ForgePolicy: ...

    @abstractmethod
    def set_draft(self, pull: Pull, draft: bool) -> None: ...

    @abstractmethod
    def _base_filter(self, target: str) -> dict[str, str]: ...

    @abstractmethod
    def _post_pull(self, fields: dict[str, Json], draft: bool) -> Json: ...

    @abstractmethod
    def _label_keys(self, names: Sequence[str]) -> list[Json]: ...

    def _pull(self, found: Json) -> Pull:
        return Pull(
            found["number"],
            found["html_url"],
            found["title"],
            found["body"] or "",
            found["head"]["ref"],
            found["base"]["ref"],
            found["head"]["sha"],
            "merged" if found["merged_at"] else found["state"],
            bool(found.get("draft")),
            (found["merged_at"] and found.get("merge_commit_sha")) or "",
            found.get("node_id", ""),
        )

    def _own_pulls(self, target: str, state: str) -> Iterator[Json]:
        """Anyone can open a pull request from their own fork, under any branch name."""
        for found in self.api.pages("pulls", state=state, **self._base_filter(target)):
            head, base = found["head"], found["base"]
            is_own = head["repo"] and head["repo"]["full_name"] == base["repo"]["full_name"]
            if is_own and base["ref"] == target:
                yield found

    def pulls(self, target: str, state: str) -> list[Pull]:
        """The pull requests from its own branches, oldest first. `closed` includes merged."""
        found = {each["number"]: self._pull(each) for each in self._own_pulls(target, state)}
        return [found[number] for number in sorted(found)]

    def pull(self, number: int) -> Pull:
        return self._pull(self.api.get(f"pulls/{number}"))

    def _find_pull(self, fields: dict[str, Json]) -> Json | None:
        pulls = self._own_pulls(fields["base"], "open")
        return next((found for found in pulls if found["head"]["ref"] == fields["head"]), None)

    def open_pull(self, branch: str, target: str, title: str, body: str, draft: bool) -> Pull:
        """The new pull request, or the one that another run has just opened for this branch."""
        fields = {"head": branch, "base": target, "title": clip(title, LONGEST_TITLE), "body": body}
        try:
            return self._pull(self._post_pull(fields, draft))
        except ForgeError as error:
            if error.status in (409, 422) and (found := self._find_pull(fields)):
                return self._pull(found)
            error.next_step = error.next_step or "Check that `fork.remote` is `pr.repo`."
            raise

    def edit_pull(self, pull: Pull, **fields: str) -> None:
        self.api.send("PATCH", f"pulls/{pull.number}", fields)

    def add_labels(self, number: int, names: Sequence[str]) -> None:
        self.api.send("POST", f"issues/{number}/labels", {"labels": self._label_keys(names)})

    def request_review(self, pull: Pull, reviewer: str) -> None:
        _, is_team, name = reviewer.removeprefix("@").rpartition("/")
        body = {"team_reviewers" if is_team else "reviewers": [name]}
        self.api.send("POST", f"pulls/{pull.number}/requested_reviewers", body)

    def statuses(self, commit: str) -> dict[str, CommitStatus]:
        """The latest of each context."""
        return {
            found["context"]: CommitStatus(
                found["context"],
                found.get("state") or found["status"],
                found["description"] or "",
                found["target_url"] or "",
            )
            for found in self.api.pages(f"commits/{commit}/status", "statuses")
        }

    def set_status(self, commit: str, status: CommitStatus) -> None:
        body = {"context": status.context, "state": status.state, "description": status.description}
        link = {"target_url": status.url} if status.url else {}
        self.api.send("POST", f"statuses/{commit}", body | link)

    def comments(self, pull: Pull) -> list[Post]:
        """Oldest first."""
        return [_post(found, "id") for found in self._comments(pull)]

    def _comments(self, pull: Pull) -> Iterator[Json]:
        return filter(self._is_genuine, self.api.pages(f"issues/{pull.number}/comments"))

    def _is_genuine(self, post: Json) -> bool:
        """Anyone can write ifu's markers into a post, and so take the place of a real report."""
        return "<!-- ifu:" not in (post["body"] or "") or self._is_by_insider(post)

    @abstractmethod
    def _is_by_insider(self, post: Json) -> bool: ...

    @cached_property
    def _assignable(self) -> set[str]:
        """The repository's own people. Unlike the list of collaborators, any token may read it."""
        return {user["login"] for user in self.api.pages("assignees")}

    def add_comment(self, pull: Pull, body: str, marker: str) -> Post:
        """`marker` is a line of the body that no other comment has."""
        path = f"issues/{pull.number}/comments"
        made = self.api.create(path, {"body": body}, lambda: _marked(self._comments(pull), marker))
        return _post(made, "id")

    def edit_comment(self, comment: Post, body: str) -> None:
        self.api.send("PATCH", f"issues/comments/{comment.id}", {"body": body})

    def delete_comment(self, comment: Post) -> None:
        # After a lost answer, the second try finds it gone.
        with suppress(ForgeError):
            self.api.send("DELETE", f"issues/comments/{comment.id}")

    def issues(self, after: int = 0) -> list[Post]:
        """Open and closed ones with a number above `after`, oldest first."""
        found = {issue["number"]: _post(issue, "number") for issue in self._issues(after)}
        return [found[number] for number in sorted(found)]

    def _issues(self, after: int) -> Iterator[Json]:
        for found in self.api.pages("issues", state="all"):
            if found["number"] <= after:
                return
            if not found.get("pull_request") and self._is_genuine(found):
                yield found

    def open_issue(self, title: str, body: str, marker: str, labels: Sequence[str]) -> Post:
        fields: dict[str, Json] = {"title": clip(title, LONGEST_TITLE), "body": body}
        if labels:
            fields["labels"] = self._label_keys(labels)
        made = self.api.create("issues", fields, lambda: _marked(self._issues(0), marker))
        return _post(made, "number")

    def edit_issue(self, issue: Post, **fields: str) -> None:
        self.api.send("PATCH", f"issues/{issue.id}", fields)


def _post(found: Json, key: str) -> Post:
    return Post(found[key], found["body"] or "", found["html_url"], found.get("state") != "closed")


def _marked(posts: Iterator[Json], marker: str) -> Json | None:
    return next((found for found in posts if marker in (found["body"] or "").splitlines()), None)
