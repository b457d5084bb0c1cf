"""Workflow runs for the fake GitHub. Each look at a run moves it one state on."""

import io
import subprocess
import sys
import zipfile
from base64 import b64decode
from pathlib import Path

import yaml

from ifu.system.environment import command_environment
from tests.support.github import REPO, ROOT
from tests.support.github_server import Reply, refusal

WORKFLOW = Path(__file__).parents[2] / "ifu/adopt/templates/ifu-smoke.yml"


class FakeActions:
    def __init__(self, github, folder):
        self.runs = []
        self.dispatches = {}  # each request's body, by run id
        self.tells_run_id = True
        self.has_runner = True
        self.execute = self._run_worker  # takes the inputs and a folder, and leaves the artifact
        self._github, self._folder = github, folder
        for method, path, handler in (
            ("POST", "workflows/{workflow_id}/dispatches", self._dispatch),
            ("GET", "workflows/{workflow_id}/runs", self._list),
            ("GET", "runs/{run_id}", self._look),
            ("POST", "runs/{run_id}/cancel", self._cancel),
            ("GET", "runs/{run_id}/artifacts", self._artifacts),
            ("GET", "artifacts/{artifact_id}/{archive_format}", self._redirect),
        ):
            github.route(method, f"{ROOT}/actions/{path}", handler)
        github.route("GET", "/blobs/{run_id}", self._download, described=False)

    def _add_run(self, name):
        number = len(self.runs) + 1
        url = f"{self._github.site}/{REPO}/actions/runs/{number}"
        run = {"id": number, "status": "queued", "conclusion": None, "html_url": url}
        self.runs.append(run | {"display_title": f"IFU smoke {name}"})
        return self.runs[-1]

    def _dispatch(self, call):
        if call.args["workflow_id"] != WORKFLOW.name:
            return refusal(404, "Not Found")
        if not self._github.tip(call.body["ref"]):
            return refusal(422, f"No ref found for: {call.body['ref']}")
        # YAML reads the key `on` as true.
        declared = yaml.safe_load(WORKFLOW.read_text())[True]["workflow_dispatch"]["inputs"]
        assert call.body["inputs"].keys() == declared.keys()
        run = self._add_run(call.body["inputs"]["name"])
        self.dispatches[run["id"]] = call.body
        self._add_run("of someone else")
        if not self.tells_run_id:
            return Reply(204)
        url = run["html_url"]
        return {"workflow_run_id": run["id"], "run_url": url, "html_url": url}

    def _list(self, call):
        return self._github.page(call, self.runs[::-1], "workflow_runs")

    def _look(self, call):
        run = self.runs[int(call.args["run_id"]) - 1]
        shown = dict(run)
        if run["status"] == "queued" and self.has_runner:
            run["status"] = "in_progress"
        elif run["status"] == "in_progress":
            folder = self._folder / str(run["id"])
            folder.mkdir(parents=True)
            failed = self.execute(self.dispatches[run["id"]]["inputs"], folder)
            run.update(status="completed", conclusion="failure" if failed else "success")
        return shown

    def _run_worker(self, inputs, folder):
        source = folder / "source"
        subprocess.run(["git", "clone", "-q", "--shared", self._github.path, source], check=True)
        subprocess.run(["git", "-C", source, "checkout", "-q", inputs["commit"]], check=True)
        (folder / "job.pyz").write_bytes(b64decode(inputs["job"]))
        worker = [sys.executable, "-IS", folder / "job.pyz", "run"]
        return subprocess.run(worker, env=command_environment()).returncode

    def _cancel(self, call):
        run = self.runs[int(call.args["run_id"]) - 1]
        if run["status"] == "completed":
            return refusal(409, "Cannot cancel a workflow run that is completed.")
        run.update(status="completed", conclusion="cancelled")
        return Reply(202, {})

    def _events(self, call):
        return self._folder / call.args["run_id"] / "events.jsonl"

    def _artifacts(self, call):
        artifact = {"id": int(call.args["run_id"]), "name": "ifu-smoke", "expired": False}
        found = self._events(call).exists() and call.query["name"] == artifact["name"]
        return self._github.page(call, [artifact] if found else [], "artifacts")

    def _redirect(self, call):
        return Reply(302, None, {"Location": f"/blobs/{call.args['artifact_id']}"})

    def _download(self, call):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            archive.write(self._events(call), "events.jsonl")
        return Reply(200, data.getvalue())
