"""A stateful fake GitHub on loopback, with one repository that git can push to.

Use it by importing the `github` fixture. Other files add routes with `github.route`.
"""

import itertools
import subprocess

import pytest

from tests.support.github_server import TOKEN, GitHubServer, Reply, refusal

REPO = "amd/fork"
ROOT = "/repos/{owner}/{repo}"
BOT = {"login": "bot", "type": "User"}

_LIMITS = {"title": 256, "body": 65536, "description": 140}
_WORKFLOW_HOOK = """#!/bin/sh
while read old new ref; do
  file=$(git log --format= --name-only $new --not --all | grep -m1 ^.github/workflows/)
  [ -z "$file" ] && continue
  echo "refusing to allow a Personal Access Token to create or update workflow" \\
    "\\`$file\\` without \\`workflow\\` scope"
  exit 1
done
"""


@pytest.fixture
def github(tmp_path, monkeypatch):
    """The token is set, and retries do not wait: `github.waits` lists their delays."""
    fake = FakeGitHub(tmp_path / "github")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setattr("ifu.forge.http.sleep", fake.waits.append)
    yield fake
    fake.close()


class FakeGitHub(GitHubServer):
    def __init__(self, root):
        super().__init__(root)
        self.path = root / f"{REPO}.git"
        self.url = f"{self.site}/{REPO}.git"
        self.config = f"pr: {{forge: github, api: '{self.api}', repo: {REPO}}}\n"
        self.path.mkdir(parents=True)
        self.git("init", "-q", "--bare", "-b", "dev", "--template=")
        self.waits = []
        self.settings = {"allow_merge_commit": True, "default_branch": "dev"}
        self.permissions = {"admin": False, "push": True, "pull": True}
        self.scopes = None  # a classic token's, such as "repo, workflow"
        self.has_drafts = True
        self.collaborators = {"ada", "grace"}
        self.pulls, self.issues, self.comments, self.statuses = [], [], [], []
        self._numbers, self._ids = itertools.count(1), itertools.count(1001)
        for method, path, handler in (
            ("GET", "", self._repository),
            ("GET", "/pulls", self._list_pulls),
            ("POST", "/pulls", self._create_pull),
            ("GET", "/pulls/{pull_number}", lambda call: self._shown(self._pull(call))),
            ("PATCH", "/pulls/{pull_number}", self._edit_pull),
            ("POST", "/pulls/{pull_number}/requested_reviewers", self._request_review),
            ("GET", "/assignees", lambda call: [{"login": name} for name in self.collaborators]),
            ("GET", "/issues", self._list_issues),
            ("POST", "/issues", self._create_issue),
            ("PATCH", "/issues/{issue_number}", self._edit_issue),
            ("POST", "/issues/{issue_number}/labels", self._add_labels),
            ("GET", "/issues/{issue_number}/comments", self._list_comments),
            ("POST", "/issues/{issue_number}/comments", self._create_comment),
            ("PATCH", "/issues/comments/{comment_id}", self._edit_comment),
            ("DELETE", "/issues/comments/{comment_id}", self._delete_comment),
            ("POST", "/statuses/{sha}", self._create_status),
            ("GET", "/commits/{ref}/status", self._combined_status),
        ):
            self.route(method, ROOT + path, self._guarded(handler))
        self.route("POST", "/api/graphql", self._graphql, described=False)

    def git(self, *args):
        done = subprocess.run(["git", "-C", self.path, *args], capture_output=True, text=True)
        return done.stdout.strip()

    def tip(self, branch):
        return self.git("rev-parse", "-q", "--verify", f"refs/heads/{branch}")

    def refuse_workflow_changes(self):
        hook = self.path / "hooks/pre-receive"
        hook.parent.mkdir()
        hook.write_text(_WORKFLOW_HOOK)
        hook.chmod(0o755)

    def close_pull(self, pull, merged_as=None):
        self._shown(pull)
        pull["state"] = "closed"
        if merged_as:
            pull.update(merged_at="2026-05-29T00:00:00Z", merge_commit_sha=merged_as)

    def states(self, sha):
        return {s["context"]: s["state"] for commit, s in self.statuses if commit == sha}

    def _guarded(self, handler):
        def guarded(call):
            if f"{call.args['owner']}/{call.args['repo']}".lower() != REPO:
                return refusal(404, "Not Found")
            for name, limit in _LIMITS.items():
                if len((call.body or {}).get(name, "")) > limit:
                    return refusal(422, "Validation Failed", f"{name} is too long")
            return handler(call)

        return guarded

    def _repository(self, call):
        headers = {} if self.scopes is None else {"X-OAuth-Scopes": self.scopes}
        about = {"full_name": REPO, "permissions": self.permissions}
        return Reply(200, about | self.settings, headers)

    def _new(self, kind, fields):
        number = next(self._numbers)
        url = f"{self.site}/{REPO}/{kind}/{number}"
        return {"number": number, "state": "open", "html_url": url, "user": BOT} | fields

    def _numbered(self, number):
        return next(item for item in self.pulls + self.issues if item["number"] == int(number))

    def _pull(self, call):
        return self._numbered(call.args["pull_number"])

    def _shown(self, pull):
        """An open pull request follows its branch."""
        if pull["state"] == "open":
            pull["head"]["sha"] = self.tip(pull["head"]["ref"]) or pull["head"]["sha"]
        return pull

    def _list_pulls(self, call):
        query = {"state": "open"} | call.query
        owner, colon, head = query.get("head", "").partition(":")
        found = [
            self._shown(pull)
            for pull in reversed(self.pulls)
            if query["state"] in ("all", pull["state"])
            and query.get("base") in (None, pull["base"]["ref"])
            and (not colon or (owner, head) == ("amd", pull["head"]["ref"]))
        ]
        return self.page(call, found)

    def add_pull(self, head, base="dev", repo=REPO, **fields):
        sides = {
            "head": {"ref": head, "sha": self.tip(head), "repo": {"full_name": repo}},
            "base": {"ref": base, "sha": self.tip(base), "repo": {"full_name": REPO}},
        }
        blank = {"title": head, "body": None, "draft": False, "labels": []}
        blank |= {"merged_at": None, "merge_commit_sha": None, "requested_reviewers": []}
        self.pulls.append(pull := self._new("pull", blank | sides | fields))
        pull["node_id"] = f"PR_{pull['number']}"
        return pull

    def _create_pull(self, call):
        head, base = call.body["head"], call.body["base"]
        open_ones = [
            p for p in self.pulls if (p["state"], p["head"]["repo"]["full_name"]) == ("open", REPO)
        ]
        if not self.tip(head) or not self.tip(base):
            problem = "head or base is invalid"
        elif any((p["head"]["ref"], p["base"]["ref"]) == (head, base) for p in open_ones):
            problem = f"A pull request already exists for amd:{head}."
        elif not self.git("rev-list", "-1", f"{self.tip(base)}..{self.tip(head)}"):
            problem = f"No commits between {base} and {head}"
        elif call.body.get("draft") and not self.has_drafts:
            problem = "Draft pull requests are not supported in this repository."
        else:
            return Reply(201, self.add_pull(**call.body))
        return refusal(422, "Validation Failed", problem)

    def _edit_pull(self, call):
        self._shown(self._pull(call)).update(call.body)
        return self._pull(call)

    def _graphql(self, call):
        assert call.headers["authorization"] == f"Bearer {TOKEN}"
        (pull,) = [p for p in self.pulls if p["node_id"] == call.body["variables"]["id"]]
        draft = "convertPullRequestToDraft(" in call.body["query"]
        assert draft or "markPullRequestReadyForReview(" in call.body["query"]
        if draft and not self.has_drafts:
            return {"errors": [{"message": "Draft pull requests are not supported"}]}
        pull["draft"] = draft
        return {"data": {}}

    def _request_review(self, call):
        users = call.body.get("reviewers", [])
        if set(users) - self.collaborators:
            return refusal(422, "Reviews may only be requested from collaborators.")
        pull = self._pull(call)
        pull["requested_reviewers"] += [{"login": user} for user in users]
        teams = [{"slug": team} for team in call.body.get("team_reviewers", [])]
        pull.setdefault("requested_teams", []).extend(teams)
        return Reply(201, pull)

    def _add_labels(self, call):
        item = self._numbered(call.args["issue_number"])
        item["labels"] += [{"name": name} for name in call.body["labels"]]
        return item["labels"]

    def _list_issues(self, call):
        """Pull requests are listed as issues too."""
        fields = ("number", "state", "title", "body", "html_url", "user")
        link = {"pull_request": {"url": None}}
        items = self.issues + [{name: p[name] for name in fields} | link for p in self.pulls]
        state = call.query.get("state", "open")
        found = [item for item in items if state in ("all", item["state"])]
        return self.page(call, sorted(found, key=lambda item: -item["number"]))

    def _create_issue(self, call):
        if not self.settings.get("has_issues", True):
            return refusal(410, "Issues has been disabled in this repository.")
        labels = [{"name": name} for name in call.body.get("labels", ())]
        self.issues.append(self._new("issues", call.body | {"labels": labels}))
        return Reply(201, self.issues[-1])

    def _edit_issue(self, call):
        issue = self._numbered(call.args["issue_number"])
        issue.update(call.body)
        return issue

    def _list_comments(self, call):
        tail = f"/issues/{call.args['issue_number']}"
        return self.page(call, [c for c in self.comments if c["issue_url"].endswith(tail)])

    def add_comment(self, number, body):
        url = f"{self.api}/repos/{REPO}/issues/{number}"
        comment = {"id": next(self._ids), "issue_url": url, "body": body, "user": BOT}
        self.comments.append(comment | {"html_url": f"{self.site}/{REPO}/pull/{number}"})
        return self.comments[-1]

    def _create_comment(self, call):
        return Reply(201, self.add_comment(call.args["issue_number"], call.body["body"]))

    def _comment(self, call):
        return next((c for c in self.comments if c["id"] == int(call.args["comment_id"])), None)

    def _edit_comment(self, call):
        self._comment(call).update(call.body)
        return self._comment(call)

    def _delete_comment(self, call):
        if (comment := self._comment(call)) is None:
            return refusal(404, "Not Found")
        self.comments.remove(comment)
        return Reply(204)

    def _create_status(self, call):
        if self.git("cat-file", "-t", call.args["sha"]) != "commit":
            return refusal(422, f"No commit found for SHA: {call.args['sha']}")
        self.statuses.append((call.args["sha"], call.body))
        return Reply(201, call.body)

    def _combined_status(self, call):
        latest = {s["context"].lower(): s for sha, s in self.statuses if sha == call.args["ref"]}
        return self.page(call, [{"target_url": None} | s for s in latest.values()], "statuses")
