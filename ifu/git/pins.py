"""The order of a submodule's commits, where the clone has that submodule."""

from contextlib import closing

from ifu.git.checkout import own_copy
from ifu.git.repo import Repo


def pin_contains(repo: Repo, path: str, newer: str, older: str) -> bool | None:
    """None if the submodule's history is not at hand."""
    if (copy := own_copy(repo, path, path, newer)) is None:
        return None
    with closing(copy):
        is_known = copy.find(older) and not copy.shallow
        return copy.store.is_ancestor(older, newer) if is_known else None
