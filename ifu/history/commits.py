"""ifu's own commits, each with its record."""

from collections.abc import Sequence

from ifu.history.records import Record, RecordKind, commit_message
from ifu.model.plan import Plan
from ifu.session import Session


def record_of(kind: RecordKind, tree: str, plan: Plan) -> Record:
    return Record(kind, tree, plan.fork, plan.upstream, plan.base, plan.target, plan.source)


def write_commit(
    session: Session, record: Record, parents: Sequence[str], subject: str, body: str = ""
) -> str:
    # A bullet is never read as a trailer, whatever a path in it holds.
    lines = "\n".join(f"- {line}" for line in body.splitlines())
    message = commit_message(" ".join(subject.split()), lines, record)
    return session.repo.write_commit(record.tree, parents, message, session.config.commits.sign)
