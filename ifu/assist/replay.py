"""Put what the rules leave of a past merge before the model. Nothing is committed."""

from msgspec.structs import replace

from ifu.assist.asking import MeteredModel
from ifu.assist.journal import AssistJournal
from ifu.assist.run import Assistant, AssistOptions
from ifu.history.branch import Branch
from ifu.history.commits import record_of
from ifu.history.past_merges import MergeStep
from ifu.merge.combine import combine
from ifu.merge.handoff.settle import ResolveSession
from ifu.merge.replay.score import DraftedMerge
from ifu.model.plan import Plan
from ifu.session import Session


def drafted_merge(session: Session, model: MeteredModel, plan: Plan) -> DraftedMerge:
    """All is worked out from the two parents, so no brief can hold the maintainers' answer."""
    merged = combine(session.quiet(), plan)
    left = tuple(conflict.id for conflict in merged.open_conflicts)
    record = replace(record_of("merge", merged.tree, plan), left=left)
    tip = session.store.stand_in(merged.tree, plan.fork, plan.upstream)
    branch = Branch("replay", tip, plan, (MergeStep(tip, plan, record),), (record,), touched=False)
    resolving, earlier = ResolveSession(session, branch, is_dry_run=True), len(model.used.tasks)
    assistant = Assistant(resolving, model, AssistJournal(session, is_replay=True), AssistOptions())
    for task, report in assistant.agenda.conflicts():
        assistant.handle(task, report)
    asked = (each.path for each in model.used.tasks[earlier:] if each.state != "not asked")
    unsettled = (each.path for each in resolving.report.open_conflicts if each.whole)
    return DraftedMerge(resolving.report.tree, frozenset(asked), frozenset(unsettled))
