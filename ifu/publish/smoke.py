"""Gather what is known of a commit's smoke steps, and post what the forge does not know yet."""

from collections.abc import Mapping, Sequence

from ifu.forge import failures
from ifu.forge.base import LONGEST_BODY, Forge
from ifu.forge.body import rewritten
from ifu.forge.failures import Sighting, TrackedFailure
from ifu.forge.model import CommitStatus, Pull
from ifu.forge.posts import Comments, Issues
from ifu.forge.statuses import is_outdated, outranks, remembered
from ifu.model.smoke import SmokeResult, StepResult
from ifu.session import Session
from ifu.smoke.results import (
    definitions,
)
from ifu.smoke.run import stored_result


def gather(
    session: Session, commit: str, fresh: SmokeResult | None, posted: Mapping[str, CommitStatus]
) -> tuple[SmokeResult, list[StepResult]]:
    """The latest word on every configured step, and the part of it that the forge must learn."""
    defined = definitions(session.config)
    own = fresh or stored_result(session, commit) or SmokeResult(commit, ())
    latest = {
        step.label: step
        for step in own.steps
        if step.definition == defined.get(step.label) and outranks(step, posted)
    }
    steps = tuple(
        latest.get(label) or remembered(label, defined[label], posted) for label in defined
    )
    news = [step for step in steps if step.label in latest or is_outdated(step, posted)]
    return SmokeResult(commit, steps, fault=fresh.fault if fresh else ""), news


def track_failures(
    session: Session, forge: Forge, pull: Pull, commit: str, steps: Sequence[StepResult]
) -> None:
    """One post for each signature. It is edited from then on, and never posted again."""
    if not any(step.status != "not run" or step.diagnosis for step in steps):
        return
    settings, now = session.config.pr, Sighting(session.today.isoformat(), commit)
    posts = (
        Issues(forge, settings.labels) if settings.failures == "issue" else Comments(forge, pull)
    )

    def updated(failure: TrackedFailure) -> TrackedFailure:
        for step in steps:
            failure = failures.after(failure, step, pull.target, now)
        return failure

    def text(failure: TrackedFailure, body: str = "") -> str:
        return rewritten(body, lambda room: failures.render(failure), LONGEST_BODY)

    tracked = {}
    for post in reversed(posts.posts):
        if known := failures.read_failure(post.body):
            tracked[known.key] = post
    for key in filter(None, map(failures.failure_key, steps)):
        if key not in tracked:
            new = updated(TrackedFailure(key, now, now))
            tracked[key] = posts.ensure(failures.marker(key), failures.title(new), text(new))
    for key, post in tracked.items():
        before = failures.read_failure(post.body) or TrackedFailure(key, now, now)
        if (failure := updated(before)) != before:
            # Only a change reopens an issue, so one that a person closed stays closed.
            turned = (failure.gone is None) != (before.gone is None)
            posts.edit(post, text(failure, post.body), failure.gone is None if turned else None)
