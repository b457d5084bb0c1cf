"""A real Gitea on loopback. `python -m tests.support.gitea` starts one to try ifu by hand."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

PROGRAM = Path(__file__).parents[2] / ".services/gitea/bin/gitea"
OWNER = "amd"

_SETTINGS = """\
RUN_MODE = prod
RUN_USER = {user}
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
; Small pages, so that every list in a test has several.
MAX_RESPONSE_ITEMS = 3
[queue]
TYPE = channel
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = warn
"""


@pytest.fixture(scope="session")
def gitea_server():
    with running_gitea() as server:
        yield server


@pytest.fixture
def gitea(gitea_server, monkeypatch):
    """A new private repository, with the token set. Import `gitea_server` too."""
    monkeypatch.setenv("GITEA_TOKEN", gitea_server.token)
    return gitea_server.new_repository()


@contextmanager
def running_gitea():
    assert PROGRAM.exists(), "Run scripts/install-services gitea."
    with tempfile.TemporaryDirectory(prefix="ifu-gitea-", ignore_cleanup_errors=True) as home:
        server = Gitea(Path(home))
        try:
            server.wait_until_up()
            yield server
        finally:
            server.stop()


class Gitea:
    def __init__(self, home):
        self.home = home
        self._names = itertools.count(1)
        # Gitea refuses root, and the user it runs as instead may not be able to read the checkout.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        shutil.copy(PROGRAM, home / "gitea")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (home / "app.ini").write_text(_SETTINGS.format(user=user.pw_name, home=home, port=port))
        path = f"{Path(shutil.which('git')).parent}:{os.defpath}"
        # Every push starts Gitea three more times, as hooks. GOGC makes each start cheaper.
        env = {"HOME": home, "USER": user.pw_name, "PATH": path, "GOGC": "500"}
        self._process = {"cwd": home, "env": env}
        if os.geteuid() == 0:
            for owned in (home, home / "app.ini"):
                os.chown(owned, user.pw_uid, user.pw_gid)
            self._process |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        self._command = [home / "gitea", "--config", home / "app.ini"]
        self._run("migrate")
        self.token = self.add_user(OWNER)
        self.site = f"http://127.0.0.1:{port}"
        self.api = f"{self.site}/api/v1"
        self.client = httpx.Client(headers={"Authorization": f"Bearer {self.token}"}, timeout=60)
        with open(home / "log.txt", "wb") as log:
            self._web = subprocess.Popen(
                [*self._command, "web"], stdout=log, stderr=log, **self._process
            )

    def _run(self, *args):
        done = subprocess.run([*self._command, *args], capture_output=True, **self._process)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()

    def add_user(self, name):
        """Returns a token of theirs."""
        output = self._run(
            *("admin", "user", "create", "--username", name, "--email", f"{name}@example.invalid"),
            *("--random-password", "--must-change-password=false", "--access-token"),
        )
        return output.partition("successfully created... ")[2].split()[0]

    def wait_until_up(self):
        for _ in range(1200):
            assert self._web.poll() is None, (self.home / "log.txt").read_text()
            try:
                return self.call("GET", "/version")
            except httpx.TransportError:
                time.sleep(0.1)
        raise AssertionError("Gitea did not start.")

    def stop(self):
        self.client.close()
        self._web.kill()
        self._web.wait()

    def call(self, method, path, body=None):
        response = self.client.request(method, self.api + path, json=body)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def new_repository(self, name=None):
        name = name or f"fork{next(self._names)}"
        self.call("POST", "/user/repos", {"name": name, "private": True, "default_branch": "dev"})
        return GiteaRepository(self, name)


class GiteaRepository:
    def __init__(self, server, name):
        self.server = server
        self.name = f"{OWNER}/{name}"
        self.path = server.home / f"data/gitea-repositories/{self.name.lower()}.git"
        self.url = f"{server.site}/{self.name}.git"
        # For people's own git commands; ifu gets `url` and the token.
        self.url_with_login = self.url.replace("://", f"://{OWNER}:{server.token}@")
        self.config = f"pr: {{forge: gitea, api: '{server.api}', repo: {self.name}}}\n"

    def call(self, method, path="", body=None):
        return self.server.call(method, f"/repos/{self.name}{path}", body)

    def pulls(self, state="all"):
        """Oldest first."""
        pages = (self.call("GET", f"/pulls?state={state}&page={n}") for n in itertools.count(1))
        return [pull for page in itertools.takewhile(bool, pages) for pull in page][::-1]


if __name__ == "__main__":
    with running_gitea() as started:
        made = started.new_repository("fork")
        print(f"export GITEA_TOKEN={started.token}\n# {made.url} in {made.path}\n# {made.config}")
        print("# Interrupt to stop it.", flush=True)
        started._web.wait()
