"""Audit a merge's result."""

from collections.abc import Iterator
from importlib import import_module

from ifu.audit.model import AuditResult
from ifu.merge.plan import Plan
from ifu.stages.session import Session
from ifu.syntax.languages import language_of


def audit(session: Session, plan: Plan, tree: str, marked: frozenset[str]) -> AuditResult:
    """`marked` are the paths whose conflicts the report already lists as open."""
    if not session.config.audit.enabled:
        return AuditResult()
    from ifu.audit.run import findings_of, run_task, tasks_of
    from ifu.audit.view import View
    from ifu.stages.audit.trees import StoredTrees, forget_texts

    trees = StoredTrees(session, plan, tree)
    merged = View(trees, session.config, marked)
    trees.prefetch(merged.likely_reads())
    checked = session.spread(lambda task: run_task(merged, task), tasks_of(merged))
    forget_texts(session.store)
    return findings_of(merged, checked, trees.blame)


def read_ahead(session: Session, plan: Plan) -> Iterator[object]:
    """In small steps, the work on the fork's own files that any audit of this merge needs."""
    if not session.config.audit.enabled:
        return
    yield import_module("ifu.audit.run")
    from ifu.stages.audit.trees import text_of

    store, guards = session.store, session.config.guards
    upstreams = {change.path: change.new for change in store.diff(plan.base, plan.upstream)}
    for path, old, new, _ in store.diff(plan.base, plan.fork):
        if (language := language_of(path)) in ("c", "python"):
            for entry in (new, upstreams.get(path, old)):
                text = entry and entry.is_file and text_of(store, entry.oid, language, guards)
                yield text
            if text := new and new.is_file and text_of(store, new.oid, language, guards):
                yield text.code_lines, text.offsets, text.sides if text.has_guard else ()
                yield ((text.module.imports, text.module.names()) if language == "python" else ())
