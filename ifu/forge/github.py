"""GitHub, and GitHub Enterprise."""

from collections.abc import Sequence

from ifu.forge.base import Forge
from ifu.forge.http import ForgeError, Json, json_of
from ifu.forge.model import ForgePolicy, Pull


class GitHub(Forge):
    def _read_policy(self) -> ForgePolicy:
        response = self.api.request("GET", "")
        about = json_of(response)
        allowed = about.get("permissions") or {}
        # An app's token is shown with no permissions at all, whatever it may do.
        may_push = bool(allowed.get("push")) if allowed.get("pull") else None
        may_push_workflows = None
        # Only a classic token has scopes.
        if (listed := response.headers.get("x-oauth-scopes")) is not None:
            scopes = {scope.strip() for scope in listed.split(",")}
            may_push_workflows = "workflow" in scopes
            if scopes.isdisjoint({"repo", "public_repo"}):
                may_push = False
        archived = bool(about.get("archived"))
        return ForgePolicy(archived, may_push, may_push_workflows, about.get("allow_merge_commit"))

    def set_draft(self, pull: Pull, draft: bool) -> None:
        """REST can set this only on a new pull request."""
        name = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"
        query = (
            f"mutation($id: ID!) {{ {name}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"
        )
        answer = self.api.send("POST", "/graphql", {"query": query, "variables": {"id": pull.node}})
        if errors := answer.get("errors"):
            raise ForgeError(
                200,
                f"GitHub refused {name}: {errors[0].get('message')}",
                "Give the token `pull-requests: write` and `contents: write`.",
            )

    def _is_by_insider(self, post: Json) -> bool:
        user = post["user"] or {}
        return (
            post.get("author_association") in (None, "OWNER", "MEMBER", "COLLABORATOR")
            or user.get("type") == "Bot"  # an app that the repository has installed
            or user.get("login") in self._assignable  # a member in private
        )

    def _base_filter(self, target: str) -> dict[str, str]:
        return {"base": target}

    def _post_pull(self, fields: dict[str, Json], draft: bool) -> Json:
        try:
            return self.api.create(
                "pulls", fields | {"draft": draft}, lambda: self._find_pull(fields)
            )
        except ForgeError as error:
            # Some plans have no drafts. The failing status still holds the pull request back.
            if draft and "draft pull requests are not supported" in error.cause.lower():
                return self._post_pull(fields, False)
            raise

    def _label_keys(self, names: Sequence[str]) -> list[Json]:
        return list(names)
