"""The loop: brief the model, verify its answer, send a refusal back or commit."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from ifu.assist.agenda import Agenda, FoundTask
from ifu.assist.asking import LimitReached, MeteredModel
from ifu.assist.backend import NoReply, Refusal, Reply
from ifu.assist.brief import Briefs
from ifu.assist.draft import ReplyReader
from ifu.assist.journal import AssistJournal, SavedAnswer
from ifu.assist.tasks import Task, smoke_tasks
from ifu.assist.verify import DraftVerifier
from ifu.assist.wording import read_statement
from ifu.history.branch import Branch
from ifu.history.commits import record_of
from ifu.history.reviews import BY_MODEL
from ifu.merge.handoff.answers import Rejected
from ifu.merge.handoff.settle import ResolveSession
from ifu.model.assist import ModelAnswer, TaskOutcome, TaskState
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult
from ifu.model.value import Value
from ifu.report.words import clip
from ifu.session import Session
from ifu.smoke.run import stored_result
from ifu.system.environment import redact
from ifu.system.lock import holding
from ifu.text.phrases import at_most

_MOST_LOST, _LONGEST_LINE, _LONGEST_REFUSAL = 30, 200, 3000


class AssistOptions(Value, frozen=True):
    names: tuple[str, ...] = ()
    again: bool = False  # also ask what was declined, refused or undone
    smoke: SmokeResult | None = None  # default: this clone's result for the tip
    saved: Sequence[SavedAnswer] | None = None  # take these, and ask no model
    on_answer: Callable[[list[SavedAnswer]], None] = lambda answers: None  # with all so far
    only_smoke: bool = False  # for a refresh, during which people may be at work on the rest


def assist(session: Session, branch: Branch, model: MeteredModel, options: AssistOptions) -> Report:
    """Each answer is committed at once, so an interrupt loses none."""
    journal = AssistJournal(session, options.again)
    waiting = partial(session.progress, "Waiting for another ifu that is asking the model")
    with holding(journal.folder / "lock", waiting):
        journal.prune()
        resolving = ResolveSession(session, branch)
        assistant = Assistant(resolving, model, journal, options)
        for task, report in assistant.tasks(resolving.finish):
            assistant.handle(task, report)
        is_idle = options.only_smoke and resolving.branch.tip == branch.tip
        return replace(resolving.finish(stamp=not is_idle), assist=model.used)


def briefs(session: Session, branch: Branch, options: AssistOptions) -> list[tuple[Task, str]]:
    """What a run would ask first. Its answers may leave further tasks."""
    resolving = ResolveSession(session, branch, is_dry_run=True)
    journal = AssistJournal(session, options.again)
    assistant = Assistant(resolving, MeteredModel(session), journal, options)
    due = assistant.tasks(resolving.audited)
    return [(task, assistant.briefs.of(task, report)) for task, report in due]


class Assistant:
    def __init__(
        self,
        resolving: ResolveSession,
        model: MeteredModel,
        journal: AssistJournal,
        options: AssistOptions,
    ) -> None:
        self._resolving, self._model, self._journal = resolving, model, journal
        self._session, self._options = resolving.session, options
        self.briefs, self._verifier = Briefs(resolving), DraftVerifier(resolving)
        self.agenda = Agenda(resolving, options.names, self._admits)
        self._answers: list[SavedAnswer] = []

    def tasks(self, ported: Callable[[], Report]) -> Iterator[FoundTask]:
        smoke = self._options.smoke or stored_result(self._session, self._resolving.branch.tip)
        steps = list(smoke_tasks(smoke))
        if self._options.only_smoke:
            return self.agenda.steps(steps)
        return self.agenda.tasks(steps, ported)

    def _admits(self, task: Task, identity: str) -> bool:
        options, branch = self._options, self._resolving.branch
        if options.saved is not None and not any(identity in each.ids for each in options.saved):
            return False
        why = "" if options.saved else self._journal.given_up(identity)
        if not options.again:
            if identity in branch.undone:
                why = "A person undid the model's answer."
            # Each answer starts a new test, whose failure would start the next answer, for ever.
            is_next_round = options.only_smoke and any(
                each.answer.kind == "smoke" for each in branch.unreviewed
            )
            if is_next_round or any(each.id == identity for each in branch.unreviewed):
                why = "The model's answer waits for a review."
        if why:
            why += " `--again` asks anew."
            self._model.note(TaskOutcome(task.kind, (identity,), task.path, "not asked", why))
        return not why

    def handle(self, task: Task, report: Report) -> None:
        state: TaskState
        try:
            state, reason = self._converse(task, report)
        except LimitReached as limit:
            state, reason = "not asked", str(limit)
        except NoReply as error:
            state, reason = "failed", error.cause
        if state != "not asked":
            said = f"{state}: {clip(reason, _LONGEST_LINE)}" if reason else state
            self._session.progress(f"  {said}")
        left = {conflict.id for conflict in self._resolving.report.open_conflicts}
        if state in ("declined", "refused", "answered") and self._options.saved is None:
            why = {
                "declined": f"The model declined: {reason}",
                "refused": f"Its answers were refused: {reason}",
            }
            for identity in task.ids:
                if state != "answered" or identity in left:
                    self._journal.give_up(identity, why.get(state, "The model left it open."))
        self._model.note(TaskOutcome(task.kind, task.ids, task.path, state, reason))

    def _converse(self, task: Task, report: Report) -> tuple[TaskState, str]:
        tree = self._resolving.report.tree
        key = " ".join((self._resolving.branch.plan.upstream, *task.ids))
        saved = next((e for e in self._options.saved or () if task.ids[0] in e.ids), None)
        replies = [saved.reply] if saved else self._journal.replies(task, tree)
        if saved:
            self._model.count(saved.reply)
        elif not replies:
            self._model.check_limits(key)
        number = sum(each.state != "not asked" for each in self._model.used.tasks) + 1
        self._session.progress(f"Task {number}, for {self._model.used.by}: {task.title}")
        brief, refusals = self.briefs.of(task, report), list[Refusal]()
        for attempt in range(1 if saved else self._session.config.assist.attempts):
            if refusals:
                self._session.progress(f"  refused: {clip(refusals[-1].reason, _LONGEST_LINE)}")
            if attempt == len(replies):
                replies.append(self._model.ask(key, tree, brief, refusals))
                self._journal.keep(task, tree, replies)
            reply = replies[attempt]
            if why := _declined(reply):
                return "declined", why
            try:
                return "answered", self._commit(task, brief, replies[: attempt + 1], saved)
            except Rejected as error:
                refusals.append(Refusal(reply, redact(error.cause)[:_LONGEST_REFUSAL]))
        return "refused", refusals[-1].reason

    def _commit(
        self, task: Task, brief: str, replies: list[Reply], saved: SavedAnswer | None
    ) -> str:
        """Verify the last reply, and commit it. Returns the model's reason."""
        resolving, store = self._resolving, self._session.store
        draft = ReplyReader(resolving, task, replies[-1]).draft(brief)
        blobs = {
            c.path: c.old.oid if c.old else "" for c in store.diff(resolving.branch.tip, draft.tree)
        }
        if saved and saved.blobs != blobs:
            raise Rejected("Its files have changed since the model saw them.")
        settled, lost = self._verifier.verified(task, draft)
        items = [(c.id, c.path) for c in settled]
        if not task.conflicts:
            is_in_place = task.finding or task.path in blobs
            items.append((task.ids[0], task.path if is_in_place else min(blobs)))
        tokens, seconds = (sum(getattr(r, name) for r in replies) for name in ("tokens", "seconds"))
        answer = ModelAnswer(
            tuple(items),
            self._model.used.by,
            task.kind,
            draft.statement.confidence,
            draft.statement.said("reason"),
            draft.statement.said("drops"),
            tuple(clip(redact(line), _LONGEST_LINE) for line in at_most(lost, _MOST_LOST)),
            tokens,
            round(seconds),
        )
        record = replace(
            record_of("assist", draft.tree, resolving.branch.plan),
            settled=tuple((conflict.id, BY_MODEL) for conflict in settled),
            answer=answer,
        )
        resolving.land(record, f"Draft by {answer.by}: {task.title}")
        self._answers.append(
            SavedAnswer(task.ids, replace(replies[-1], tokens=tokens, seconds=seconds), blobs)
        )
        self._options.on_answer(self._answers)
        return answer.reason


def _declined(reply: Reply) -> str:
    """Why the reply is a refusal to answer, if it is one."""
    statement = read_statement(reply.text)
    if reply.flaw:
        return ""
    if why := statement.said("decline"):
        return why
    if any(reply.files) or statement.blocks or statement.every("take"):
        return ""
    is_mute = not reply.text.strip() or statement.prose.strip(" .\n").lower() == "decline"
    return "It gave no reason." if is_mute or statement.every("decline") else ""
