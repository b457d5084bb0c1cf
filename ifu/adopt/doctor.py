"""Check what the first scheduled run needs, before anything long starts."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from threading import Thread
from typing import Literal

from ifu.adopt.workflows import FOLDER
from ifu.assist.asking import probe_model
from ifu.forge.actions import LONGEST_HOSTED_MINUTES, Workflow
from ifu.forge.address import known_address
from ifu.forge.http import ForgeError, tolerating
from ifu.git.process import checked_version
from ifu.history.planning.plan import Request, fork_remote, target_branches
from ifu.history.planning.upstream import find_upstream
from ifu.model.errors import IfuError
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.publish.access import check_access, open_forge
from ifu.session import Session
from ifu.smoke.jobs import Job, local_seconds
from ifu.smoke.probe import jobs_to_probe, probe_machine, probe_slurm
from ifu.smoke.runners.factory import Runners
from ifu.system.environment import redact
from ifu.text.phrases import short

PATIENCE = 55.0
_WORKFLOW_OFF = {
    "disabled_fork": "GitHub turns schedules off in a fork",
    "disabled_inactivity": "GitHub turned it off after 60 days without activity",
}

Health = Literal["ok", "unknown", "failed"]


class CheckedNeed(Value, frozen=True):
    name: str
    state: Health
    text: str
    fix: str = ""


class _CannotTell(IfuError):
    """Nothing is known to be wrong, but ifu cannot find out."""


class _Need(Value, frozen=True):
    name: str
    check: Callable[[], str]  # says what it found, or raises
    fix: str  # for an error that names none


def examine(session: Session) -> list[CheckedNeed]:
    """Try every need at once, so that one machine that hangs costs the others nothing."""
    needs, found = list(_needs(session)), dict[str, CheckedNeed]()

    def run(need: _Need) -> None:
        try:
            found[need.name] = CheckedNeed(need.name, "ok", redact(need.check()))
        except IfuError as error:
            state: Health = "unknown" if isinstance(error, _CannotTell) else "failed"
            fix = error.next_step or need.fix
            found[need.name] = CheckedNeed(need.name, state, redact(error.cause), fix)
        except Exception as error:
            found[need.name] = CheckedNeed(need.name, "failed", redact(repr(error)), need.fix)

    threads = [Thread(target=run, args=[need], daemon=True) for need in needs]
    deadline = time.monotonic() + PATIENCE
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    silence = f"No answer came within {PATIENCE:.0f} s."
    return [found.get(n.name, CheckedNeed(n.name, "failed", silence, n.fix)) for n in needs]


def _needs(session: Session) -> Iterator[_Need]:
    config, targets = session.config, target_branches(session, Request())
    session.repo.store  # noqa: B018 - opened here, so that the threads share one
    yield _Need("git", checked_version, "")
    for target in targets:
        suffix = f" ({target})" if len(targets) > 1 else ""
        yield _Need(f"fork{suffix}", partial(_fork, session, target), "Check `fork.remote`.")
        yield _Need(f"upstream{suffix}", partial(_upstream, session, target), "Check `upstream`.")
    forge = "Check `pr.api`, `pr.repo` and the token."
    yield _Need("token", partial(_token, session, targets[0]), forge)
    if (address := known_address(session)) and address.token:
        yield _Need("merge commits", partial(_merge_commits, session), forge)
        if address.forge == "github":
            yield _Need("workflow files", partial(_may_push_workflows, session), forge)
            yield _Need("schedule", partial(_schedule, session), forge)
    if config.assist.has_model:
        yield _Need("model", partial(probe_model, session, PATIENCE - 5), "Check `assist`.")
    for names, job in jobs_to_probe(config.smoke):
        fix = "Mend that machine, or correct its runner under `smoke` in the config."
        yield _Need(f"runner of {names}", partial(_runner, session, targets[0], job), fix)


def _fork(session: Session, target: str) -> str:
    remote, ref = fork_remote(session), f"refs/heads/{target}"
    if (tip := remote.refs(ref).get(ref)) is None:
        raise IfuError(f"{remote.location} lacks `{target}`.", "Push it, or correct `fork.branch`.")
    remote.check_push()
    return f"{remote.location} has {target} at {short(tip)}, and lets git push."


def _upstream(session: Session, target: str) -> str:
    return f"ifu will merge {find_upstream(session, target)}."


def _token(session: Session, target: str) -> str:
    """No API lists a fine-grained token's rights. So each is tried with a call that cannot work."""
    with open_forge(session) as forge:
        check_access(forge)
        attempts = {"pulls": {"head": target, "base": target, "title": "ifu doctor"}}
        if forge.api.address.forge == "github":
            attempts[f"statuses/{'0' * 40}"] = {"state": "pending"}
        for path, body in attempts.items():
            with tolerating(404, 409, 422):
                forge.api.send("POST", path, body)
        return f"It may write pull requests and statuses in {forge.api.address.repo}."


def _merge_commits(session: Session) -> str:
    with open_forge(session) as forge:
        allowed = forge.policy.merge_commits
    if allowed is None:
        raise _CannotTell(
            "The token may not see that setting.", "Look at the repository's settings."
        )
    if not allowed:
        raise IfuError(
            "They are forbidden, and a squash or a rebase drops upstream's history.",
            "Allow merge commits in the repository's settings.",
        )
    return "They are allowed."


def _may_push_workflows(session: Session) -> str:
    with open_forge(session) as forge:
        allowed = forge.policy.may_push_workflows
    if allowed is None:
        raise _CannotTell(
            "GitHub does not say whether this token may push upstream's.",
            "See that it has `workflows: write`.",
        )
    if not allowed:
        raise IfuError("The token may not push upstream's.", "Give it the `workflow` scope.")
    return "The token may push upstream's."


def _schedule(session: Session) -> str:
    top = session.repo.work_tree
    if not _state(session, "ifu.yml") and not (top and (top / FOLDER / "ifu.yml").exists()):
        raise _CannotTell(
            "There is no ifu.yml.", "Run `ifu init --workflow`, unless cron starts ifu."
        )
    for name in ("ifu.yml", "ifu-audit.yml"):
        _require_active(session, name)
    if (minutes := local_seconds(session.config.smoke) // 60) > LONGEST_HOSTED_MINUTES:
        raise _CannotTell(
            f"It is on. The local steps may take {minutes // 60} hours; GitHub's machines allow 6.",
            "See that IFU_SMOKE_LABELS names a machine of yours, or give the steps a runner.",
        )
    return "It is on."


def _state(session: Session, name: str) -> str:
    with open_forge(session) as forge, tolerating(403):
        return Workflow(forge.api, name).state()
    raise _CannotTell(f"The token may not see whether {name} is on.", "Give it `actions: read`.")


def _require_active(session: Session, name: str) -> None:
    if not (state := _state(session, name)):
        raise IfuError(
            f"The default branch has no {FOLDER}/{name}.",
            "Run `ifu init --workflow`, then commit and push the files.",
        )
    if state != "active":
        raise IfuError(
            f"{name} is off: {_WORKFLOW_OFF.get(state, 'someone turned it off')}.",
            f"Enable it on the repository's Actions page, or run `gh workflow enable {name}`.",
        )


def _runner(session: Session, target: str, job: Job) -> str:
    if job.runner.type == "actions":
        _require_active(session, job.runner.workflow)
        return _labelled_runner(session, job.runner.labels)
    with ExitStack() as stack:
        runners = Runners(session, Plan("", "", "", target), stack)
        return (probe_slurm if job.runner.type == "slurm" else probe_machine)(job, runners)


def _labelled_runner(session: Session, labels: tuple[str, ...]) -> str:
    wanted = {label.lower() for label in labels}
    with open_forge(session) as forge, suppress(ForgeError):
        for runner in forge.api.pages("actions/runners", "runners"):
            has = {label["name"].lower() for label in runner["labels"]}
            if runner["status"] == "online" and wanted <= has:
                return f"{runner['name']} is online. Its GPU and image were not tried."
    # An organisation's runners, and those that start on demand, are in no list that ifu can read.
    raise _CannotTell(
        f"Its workflow is on, but ifu sees no runner with the labels {', '.join(labels)}.",
        "Compare the labels with those under Settings, Actions, Runners.",
    )
