"""GitHub Actions: dispatch a workflow, follow that very run, and fetch what it uploaded."""

import io
import zipfile
from datetime import UTC, datetime
from itertools import islice
from urllib.parse import quote

from ifu.forge.http import Api, ForgeError, Json, tolerating
from ifu.model.errors import IfuError
from ifu.model.value import Value

# GitHub ends a job after five days, and one on its own machines after six hours.
LONGEST_JOB_MINUTES = 5 * 24 * 60
LONGEST_HOSTED_MINUTES = 6 * 60
_SPARE_MINUTES = 30
# Runs are searched by the time of the dispatch, and the two clocks may differ.
_CLOCK_SKEW = 3600
_MOST_RUNS = 500
_MAX_ARTIFACT_BYTES = 1 << 30


def job_limits(seconds: int) -> dict[str, int]:
    """For a step that may take this long, and for its job, which then still keeps the results."""
    minutes = min(seconds // 60 + 2 * _SPARE_MINUTES, LONGEST_JOB_MINUTES - _SPARE_MINUTES)
    return {
        "minutes": minutes,
        "hosted-minutes": min(minutes, LONGEST_HOSTED_MINUTES - _SPARE_MINUTES),
        "job-minutes": minutes + _SPARE_MINUTES,
    }


class WorkflowRun(Value, frozen=True):
    id: int
    status: str
    conclusion: str
    url: str


class Workflow:
    """A workflow whose `run-name` holds its `name` input."""

    def __init__(self, api: Api, file: str) -> None:
        self._api, self._file = api, file
        self._path = f"actions/workflows/{quote(file, safe='')}"

    def state(self) -> str:
        """`active`, or why it is off. Empty if the default branch has no such workflow."""
        with tolerating(404):
            return str(self._api.get(self._path)["state"])
        return ""

    def dispatch(self, branch: str, inputs: dict[str, str], since: float) -> int | None:
        """The run's id, if the server tells it. Otherwise `find` does, a little later."""
        branch = branch or self._api.get("")["default_branch"]

        def already_there() -> Json | None:
            run = self.find(inputs["name"], since)
            return run and {"workflow_run_id": run.id}

        body = {"ref": branch, "inputs": inputs}
        path = f"{self._path}/dispatches"
        try:
            try:
                answer = self._api.create(path, body | {"return_run_details": True}, already_there)
            except ForgeError as error:
                # An older Enterprise Server refuses keys that it does not know.
                if "return_run_details" not in error.cause:
                    raise
                answer = self._api.create(path, body, already_there)
        except ForgeError as error:
            if error.status not in (404, 422):
                raise
            raise IfuError(
                error.cause,
                f"{self._file} must be in .github/workflows on the default branch and on {branch}. "
                "`ifu init --workflow` writes it.",
            ) from None
        return int(answer["workflow_run_id"]) if answer else None

    def find(self, name: str, since: float) -> WorkflowRun | None:
        created = f">={datetime.fromtimestamp(since - _CLOCK_SKEW, UTC):%Y-%m-%dT%H:%M:%SZ}"
        runs = self._api.pages(
            f"{self._path}/runs", "workflow_runs", event="workflow_dispatch", created=created
        )
        named = (run for run in islice(runs, _MOST_RUNS) if name in run["display_title"].split())
        return next(map(_run, named), None)

    def run(self, run_id: int) -> WorkflowRun:
        return _run(self._api.get(f"actions/runs/{run_id}"))

    def cancel(self, run: WorkflowRun) -> None:
        with tolerating(409):  # It ended meanwhile.
            self._api.send("POST", f"actions/runs/{run.id}/cancel")

    def artifact_file(self, run: WorkflowRun, name: str, path: str) -> bytes:
        """Empty if the run uploaded no such file, or if it has expired."""
        listed = self._api.get(f"actions/runs/{run.id}/artifacts", name=name)["artifacts"]
        if not listed or listed[0]["expired"]:
            return b""
        data = self._api.request("GET", f"actions/artifacts/{listed[0]['id']}/zip").content
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(path) as file:
                return file.read(_MAX_ARTIFACT_BYTES)
        except (zipfile.BadZipFile, KeyError):
            return b""


def _run(run: Json) -> WorkflowRun:
    return WorkflowRun(run["id"], run["status"], run["conclusion"] or "", run["html_url"])
