"""Comments and issues that exist once. Each is known by a marker line in its body."""

from collections.abc import Sequence

from ifu.forge.base import Forge
from ifu.forge.model import Post, Pull


def _first(posts: list[Post], marker: str) -> Post | None:
    return next((post for post in posts if marker in post.body.splitlines()), None)


class Comments:
    """The comments on one pull request."""

    def __init__(self, forge: Forge, pull: Pull) -> None:
        self._forge, self._pull = forge, pull
        self.posts = forge.comments(pull)

    def ensure(self, marker: str, title: str, body: str) -> Post:
        """No forge can refuse a duplicate, so the later of two runs takes its own back."""
        if found := _first(self.posts, marker):
            return found
        made = self._forge.add_comment(self._pull, body, marker)
        self.posts = self._forge.comments(self._pull)
        first = _first(self.posts, marker) or made
        if first.id != made.id:
            self._forge.delete_comment(made)
        return first

    def edit(self, post: Post, body: str, is_open: bool | None = None) -> None:
        self._forge.edit_comment(post, body)


class Issues:
    """The repository's issues. One that a person has closed is not opened again."""

    def __init__(self, forge: Forge, labels: Sequence[str] = ()) -> None:
        self._forge, self._labels = forge, labels
        self.posts = forge.issues()

    def _find_among_newer(self, marker: str) -> Post | None:
        self.posts += self._forge.issues(after=self.posts[-1].id if self.posts else 0)
        return _first(self.posts, marker)

    def ensure(self, marker: str, title: str, body: str) -> Post:
        if found := _first(self.posts, marker) or self._find_among_newer(marker):
            return found
        made = self._forge.open_issue(title, body, marker, self._labels)
        first = self._find_among_newer(marker) or made
        if first.id != made.id:
            self._forge.edit_issue(made, state="closed", body=f"Duplicate of #{first.id}")
        return first

    def edit(self, post: Post, body: str, is_open: bool | None = None) -> None:
        state = {} if is_open is None else {"state": "open" if is_open else "closed"}
        self._forge.edit_issue(post, body=body, **state)
