"""The `actions` runner: the shipped workflow checks the commit out and runs the worker."""

import json
from base64 import b64encode
from math import ceil
from time import sleep, time

from ifu.forge.actions import LONGEST_JOB_MINUTES, Workflow, WorkflowRun
from ifu.git.remote import Remote
from ifu.model.errors import IfuError
from ifu.smoke.jobs import Job, bundle
from ifu.smoke.runners.base import Poll, Ticket, pause
from ifu.worker.spec import EVENTS

ARTIFACT = "ifu-smoke"
# GitHub's limit on all of a dispatch's inputs together.
_MAX_INPUT_CHARACTERS = 65535
_CHECKOUT_MINUTES = 60
_LISTED_WITHIN = 10
_LOST_AFTER = 300
_UNKNOWN = "unknown"


class ActionsRunner:
    def __init__(self, workflow: Workflow, remote: Remote, branch: str) -> None:
        """`branch` holds the workflow. It is the target, so that upstream cannot change it."""
        self._workflow, self._remote, self._branch = workflow, remote, branch
        self._found: dict[str, int] = {}

    def start(self, job: Job, name: str) -> str:
        inputs = {
            "name": name,
            "commit": job.commit,
            "labels": json.dumps(job.runner.labels),
            "minutes": str(min(ceil(job.seconds / 60) + _CHECKOUT_MINUTES, LONGEST_JOB_MINUTES)),
            "submodules": json.dumps(job.submodules),
            "job": b64encode(bundle(job.spec)).decode(),
        }
        if len(json.dumps(inputs)) > _MAX_INPUT_CHARACTERS:
            raise IfuError(
                "The steps are too long for a workflow's inputs.", "Move scripts into the fork."
            )
        if not self._is_published(job.commit):
            # No branch, so it starts no workflow and shows in nobody's clone.
            self._remote.push({_ref(name): (None, job.commit)})
        return str(self._workflow.dispatch(self._branch, inputs, time()) or _UNKNOWN)

    def poll(self, ticket: Ticket, offset: int, patient: bool) -> Poll:
        age = time() - ticket.since
        # Each poll counts against the token's hourly limit.
        sleep(max(pause(age, 60), 3) if patient else 0)
        run = self._run(ticket)
        if run is None:
            if age < _LOST_AFTER:
                return Poll("queued", note="Waiting for the workflow's run to appear")
            return Poll("cancelled", note="No run appeared. Its `run-name` must hold `name`.")
        if run.status == "in_progress":
            return Poll("running", url=run.url)
        if run.status != "completed":
            return Poll("queued", note="Waiting for a runner with the labels", url=run.url)
        events = self._workflow.artifact_file(run, ARTIFACT, EVENTS)[offset:]
        note = f"The workflow's run ended as `{run.conclusion}`."
        return Poll(
            "cancelled" if run.conclusion == "cancelled" else "ended", events, note, run.url
        )

    def halt(self, ticket: Ticket) -> None:
        if (run := self._run(ticket)) and run.status != "completed":
            self._workflow.cancel(run)

    def stop(self, job: Job, ticket: Ticket) -> None:
        try:
            if ticket.handle and self._run(ticket) is None:
                # It was dispatched a moment ago, and is not listed yet.
                sleep(_LISTED_WITHIN)
            self.halt(ticket)
        finally:
            if (ref := _ref(ticket.name)) in self._remote.refs(ref):
                self._remote.push({ref: (job.commit, None)})

    def _run(self, ticket: Ticket) -> WorkflowRun | None:
        known = int(ticket.handle) if ticket.handle.isdigit() else self._found.get(ticket.name)
        if known:
            return self._workflow.run(known)
        if run := self._workflow.find(ticket.name, ticket.since):
            self._found[ticket.name] = run.id
        return run

    def _is_published(self, commit: str) -> bool:
        store = self._remote.repo.store
        tips = {sha for sha in self._remote.refs("refs/heads/*").values() if store.has(sha)}
        return commit in tips or store.count(commit, *tips) == 0


def _ref(name: str) -> str:
    return f"refs/ifu/smoke/{name}"
