"""Half a year of weekly runs against a real Gitea."""

import time

import httpx
import pytest

from ifu.git.remote import Remote
from tests.support.world import World

pytestmark = [pytest.mark.service, pytest.mark.xdist_group("gitea")]

SMOKE = """smoke:
  retries: 0
  compare: false
  steps: [{name: build, run: '! grep -q ptx asm.txt || { echo "asm.cu:1:1: error: ptx"; exit 1; }'}]
finish: {issues: true}
"""


class Killed(BaseException):
    pass


class Story:
    def __init__(self, world, gitea, monkeypatch):
        self.world, self.gitea, self.monkeypatch = world, gitea, monkeypatch
        self.week = 0
        self.peoples_commits = []
        self.upstream_files = {}

    def upstream(self, files):
        self.upstream_files |= files
        self.world.upstream.commit(files, f"Upstream's week {self.week}")

    def next_week(self, files=None, options=(), quiet=False):
        self.week += 1
        self.world.wait(days=7)
        if not quiet:
            self.upstream({f"week{self.week}.txt": f"{self.week}\n"} | (files or {}))
        report = self.world.run(*options)
        assert len(self.gitea.pulls("open")) <= 1
        return report

    def open_pull(self):
        (pull,) = self.gitea.pulls("open")
        return pull

    def push(self, branch, files):
        self.peoples_commits.append(self.world.push(branch, files, f"By hand in week {self.week}"))

    def land(self, style="merge"):
        pull = self.open_pull()
        assert not pull["title"].startswith("WIP"), pull["body"]
        url = f"{self.gitea.server.api}/repos/{self.gitea.name}/pulls/{pull['number']}/merge"
        body = {"Do": style, "delete_branch_after_merge": style == "squash"}
        for _ in range(600):
            # Gitea answers 405 until it has checked the last push.
            if (answer := self.gitea.server.client.post(url, json=body)).status_code != 405:
                break
            time.sleep(0.1)
        assert answer.is_success, answer.text
        finished = self.world.ifu("finish", "--format", "json").json
        assert finished["branch"] == pull["head"]["label"]
        return finished["post"]

    def fault(self, method, ending, error, served):
        """The next such request fails, before or after Gitea has acted on it."""
        send, armed = httpx.Client.send, [True]

        def faulty(client, request, **options):
            if armed and request.method == method and request.url.path.endswith(ending):
                armed.clear()
                if served:
                    send(client, request, **options)
                raise error
            return send(client, request, **options)

        self.monkeypatch.setattr(httpx.Client, "send", faulty)
        return armed


def kernel(line):
    return {"kernel.txt": f"one\n{line}\nthree\n"}


def test_no_commit_is_lost_and_nothing_is_doubled(tmp_path, gitea, monkeypatch):
    world = World(tmp_path, gitea, monkeypatch, gitea.url_with_login)
    world.bot.git("remote", "set-url", "origin", gitea.url)
    world.more_config = SMOKE
    monkeypatch.setattr("ifu.forge.http.sleep", lambda seconds: None)
    story = Story(world, gitea, monkeypatch)

    # A clean merge waits for a week, and is brought up to date before it lands.
    assert story.next_week(quiet=True)["up_to_date"]
    assert story.next_week({"asm.txt": "plain\n"})["branch"] == story.next_week()["branch"]
    story.land()
    assert story.next_week(quiet=True)["up_to_date"]

    # A conflict stays open for weeks while people work and both sides move. An answer is lost.
    armed = story.fault("POST", "/pulls", httpx.ReadTimeout("lost"), served=True)
    branch = story.next_week(kernel("upstream's two"))["branch"]
    assert not armed
    pull = story.open_pull()
    gitea.call("PATCH", f"/pulls/{pull['number']}", {"body": f"Ada has this.\n\n{pull['body']}"})
    story.push(branch, {"port.txt": "half done\n"})
    assert story.next_week()["commit"] == story.peoples_commits[-1]
    story.push("dev", {"feature.txt": "the fork goes on\n"})
    assert story.next_week()["needs_person"]
    story.push(branch, kernel("both sides' two"))
    assert not story.next_week(options=["--update"])["needs_person"]
    assert story.open_pull()["body"].startswith("Ada has this.")
    story.land()
    assert story.next_week(quiet=True)["up_to_date"]

    # Smoke fails three weeks running, and the connection drops as the comment is posted.
    armed = story.fault("POST", "/comments", httpx.ReadError("dropped"), served=True)
    branch = story.next_week({"asm.txt": "ptx\n"})["branch"]
    assert not armed
    story.next_week()
    story.next_week(quiet=True)
    story.push(branch, {"asm.txt": "gcn\n"})
    story.next_week(quiet=True)
    (comment,) = gitea.call("GET", f"/issues/{story.open_pull()['number']}/comments")
    assert "Seen 3 times" in comment["body"]
    assert "Gone since" in comment["body"]
    story.land()

    # A run dies between its push and its pull request. The next, on a new machine, lands squashed.
    story.fault("POST", "/pulls", Killed(), served=False)
    with pytest.raises(Killed):
        story.next_week()
    orphan = max(world.refs())
    world.bot = world.clone()
    assert story.next_week()["branch"] == orphan
    story.land("squash")
    assert story.next_week(quiet=True)["up_to_date"]
    assert story.next_week()["upstream_commits"] == 1

    # That one lands and is reverted. Its upstream commit is not offered again; the next one is.
    landed = story.land()
    world.switch("dev")
    world.person.git("revert", "--no-edit", "-m", "1", landed)
    world.person.git("push", "-q", "origin", "dev")
    assert not story.next_week(quiet=True)["branch"]
    story.next_week()

    # People close that one, and it stays closed until upstream moves.
    gitea.call("PATCH", f"/pulls/{story.open_pull()['number']}", {"state": "closed"})
    assert not story.next_week(quiet=True)["branch"]
    assert not story.next_week(quiet=True)["branch"]
    branch = story.next_week()["branch"]

    # Someone pushes in the very moment in which the run would replace the branch.
    push = Remote.push

    def overtaken(remote, moves):
        monkeypatch.setattr(Remote, "push", push)
        story.push(branch, {"late.txt": "just in time\n"})
        push(remote, moves)

    monkeypatch.setattr(Remote, "push", overtaken)
    assert story.next_week()["commit"] == story.peoples_commits[-1]
    story.next_week(options=["--update"])
    story.land()
    assert story.next_week(quiet=True)["up_to_date"]
    assert story.next_week(quiet=True)["up_to_date"]

    assert story.week == 26
    world.switch("dev")
    history = world.person.git("rev-list", "dev").split()
    assert {*story.peoples_commits, world.upstream.git("rev-parse", "dev")} <= set(history)
    expected = story.upstream_files | kernel("both sides' two") | {"asm.txt": "gcn\n"}
    assert {path: world.person.show(path, "dev").decode() for path in expected} == expected
    pulls = gitea.pulls()
    assert [pull["merged"] for pull in pulls] == [True] * 5 + [False, True]
    branches = {pull["head"]["label"] for pull in pulls}
    assert len(branches) == len(pulls)
    assert set(world.refs()) - {"dev"} <= branches
    assert len(world.refs("tags")) == 12
    titles = [issue["title"] for issue in gitea.call("GET", "/issues?state=all&type=issues")]
    assert sorted(title.split(" ", 3)[3] for title in titles) == [
        "By hand in week 6",
        "Port the kernel",
    ]
