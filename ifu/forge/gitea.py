"""Gitea."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from time import sleep

from msgspec.structs import replace

from ifu.forge.base import Forge
from ifu.forge.http import Json, tolerating
from ifu.forge.model import ForgePolicy, Pull

_DRAFT = re.compile(r"(?i)^(WIP:|\[WIP\])\s*")
_ACTIONS_USER = -2
_WAITS_FOR_A_PUSH = (0.25, 0.5, 1, 2, 4, 8)


def _after_a_push(call: Callable[[], Json]) -> Json:
    """The API learns of a push a moment after git does, and answers 404 until then."""
    for wait in _WAITS_FOR_A_PUSH:
        with tolerating(404):
            return call()
        sleep(wait)
    return call()


class Gitea(Forge):
    def _read_policy(self) -> ForgePolicy:
        about = self.api.get("")
        may_push = (about.get("permissions") or {}).get("push")
        return ForgePolicy(
            bool(about.get("archived")), may_push, True, about.get("allow_merge_commits")
        )

    def set_draft(self, pull: Pull, draft: bool) -> None:
        self.edit_pull(pull, title=("WIP: " if draft else "") + _DRAFT.sub("", pull.title))

    def _pull(self, found: Json) -> Pull:
        # Once the branch is deleted, only the label still names it.
        draft = bool(_DRAFT.match(found["title"]))
        return replace(super()._pull(found), branch=found["head"]["label"], draft=draft)

    def pulls(self, target: str, state: str) -> list[Pull]:
        found: list[Pull] = _after_a_push(partial(super().pulls, target, state))
        return found

    def _is_by_insider(self, post: Json) -> bool:
        user = post["user"]
        is_special = user["id"] == _ACTIONS_USER or bool(user.get("is_admin"))
        return is_special or user["login"] in self._assignable

    def _base_filter(self, target: str) -> dict[str, str]:
        return {"base_branch": target}

    def _post_pull(self, fields: dict[str, Json], draft: bool) -> Json:
        body = fields | {"title": ("WIP: " if draft else "") + fields["title"]}
        return _after_a_push(
            lambda: self.api.create("pulls", body, lambda: self._find_pull(fields))
        )

    def _label_keys(self, names: Sequence[str]) -> list[Json]:
        """Gitea drops a label that does not exist yet, where GitHub makes it."""
        return [(self._label(name) or self._new_label(name))["id"] for name in names]

    def _label(self, name: str) -> Json | None:
        return next((found for found in self.api.pages("labels") if found["name"] == name), None)

    def _new_label(self, name: str) -> Json:
        body = {"name": name, "color": "#ededed"}
        return self.api.create("labels", body, lambda: self._label(name))
