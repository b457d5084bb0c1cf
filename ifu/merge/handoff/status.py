"""What is still open on an IFU branch, worked out from its parents and its tip."""

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.history.branch import Branch
from ifu.history.find_config import config_in
from ifu.history.reviews import BY_MODEL
from ifu.merge.combine import count_upstream
from ifu.merge.handoff.redo import KnownConflict, RedoneMerges, redo_merges
from ifu.merge.marked_tree import blocks_in, locate, reopened, with_lines
from ifu.merge.porting.port import audited
from ifu.merge.target import against_target
from ifu.merge.withhold import unanswered
from ifu.model.conflicts import Conflict, Decision
from ifu.model.report import Report, Settled
from ifu.resolve.assemble import Ids
from ifu.resolve.choices import OPAQUE_KINDS
from ifu.session import Session
from ifu.text.markers import Block

_DISPUTED = "It was answered in two different ways."
_OTHER_RULES = Decision("applied", "rules", "The rules that the merge was made with settled it.")


def status(session: Session, branch: Branch, with_audit: bool = True) -> Report:
    report = survey(session, branch, redo_merges(session, branch))[0]
    return audit_branch(session, branch, report) if with_audit else report


def audit_branch(session: Session, branch: Branch, report: Report) -> Report:
    return audited(*about_to_audit(session, branch, report))


def about_to_audit(session: Session, branch: Branch, report: Report) -> tuple[Session, Report]:
    """The branch's own settings, and its survey with all that the audit does not add."""
    count = count_upstream(session, branch.plan)
    stamped = tuple(sorted(_changed_paths(session, branch.stamps)))
    report = replace(report, upstream_commits=count, headers=stamped)
    report = against_target(session, report)
    session = _with_waivers_of(session, branch)
    return session.without_headers() if "no-headers" in branch.options else session, report


def _with_waivers_of(session: Session, branch: Branch) -> Session:
    """People waive findings on the branch, while a scheduled run has the target's config."""
    config = session.config
    theirs = config_in(session.store, branch.tip) if branch.by_hand else None
    if theirs is None:
        return session
    known = {replace(waiver, origin="") for waiver in config.audit.waivers}
    added = tuple(w for w in theirs.audit.waivers if replace(w, origin="") not in known)
    return session.configured("audit", waivers=config.audit.waivers + added)


def survey(
    session: Session, branch: Branch, redone: RedoneMerges
) -> tuple[Report, dict[str, Block]]:
    """The state at the branch's tip, and the markers of each open conflict by id."""
    store = session.store
    answers = _answers(branch)
    # Of two hunks with the same text, the one that is not answered yet has the markers.
    order = sorted(
        redone.known.values(), key=lambda k: (not k.left, k.conflict.id in answers, k.superseded)
    )
    blocks = blocks_in(store, branch.plan, branch.tip)
    marked = locate((k.conflict for k in order), blocks, Ids(redone.known))
    marks = {conflict.id: block for conflict, block in marked}
    conflicts = [conflict for conflict, _ in marked]
    edited = _changed_paths(session, branch.by_hand)
    settled: list[Settled] = []
    applied: dict[str, list[Conflict]] = {}
    for identity, known in redone.known.items():
        conflict = known.conflict
        if identity in marks:
            continue
        if not known.left:
            decision = _OTHER_RULES if conflict.needs_person else conflict.decision
            applied.setdefault(known.tree, []).append(replace(conflict, decision=decision))
        elif answers.get(identity) == _DISPUTED and conflict.whole:
            decision = replace(conflict.decision, state="open", reason=_DISPUTED)
            conflicts.append(replace(conflict, decision=decision))
        elif identity in answers:
            settled.append(
                Settled(identity, conflict.path, answers[identity], conflict, known.tree)
            )
        elif (
            conflict.whole
            and known.recorded
            and not _settled_by_hand(session, branch.tip, known, edited)
        ):
            conflicts.append(reopened(conflict))
        elif not known.superseded or conflict.path not in blocks:
            settled.append(Settled(identity, conflict.path, "by hand", conflict, known.tree))
    for tree, in_tree in applied.items():
        conflicts += with_lines(store, in_tree, tree, branch.tip)
    withheld = unanswered(store, branch.plan, branch.tip, redone.withheld, answers)
    taken = [item for item in redone.withheld if item.id in answers and item not in withheld]
    waiting = {each.id for each in branch.unreviewed}
    settled = [
        replace(each, how=f"{BY_MODEL}, accepted") if each.how == BY_MODEL else each
        for each in settled
        if each.id not in waiting
    ]
    report = Report(
        branch.plan,
        store.tree_of(branch.tip),
        branch.name,
        branch.tip,
        conflicts=tuple(sorted(conflicts, key=lambda conflict: (conflict.path, conflict.line))),
        settled=(*settled, *(Settled(item.id, item.path, answers[item.id]) for item in taken)),
        withheld=withheld,
        unreviewed=branch.unreviewed,
        notes=redone.notes,
    )
    return report, marks


def _answers(branch: Branch) -> dict[str, str]:
    """Git merges opposite answers cleanly where one of them changed no file."""
    answers: dict[str, str] = {}
    for record in branch.records:
        for identity, how in record.settled:
            agrees = answers.get(identity, how) in (how, _DISPUTED)
            answers[identity] = how if agrees else _DISPUTED
    return answers


def _changed_paths(session: Session, commits: tuple[str, ...]) -> set[str]:
    found = walk(session.store, changes=True, commits=commits) if commits else []
    return {change.path for commit in found for change in commit.changes}


def _settled_by_hand(session: Session, tip: str, known: KnownConflict, edited: set[str]) -> bool:
    """Whether a person's commit has made the choice. An edit to a surviving file makes none."""
    store, whole = session.store, known.conflict.whole
    assert whole is not None
    for path in edited & {*whole.as_fork, *whole.as_upstream}:
        then, now = store.entry(known.commit, path), store.entry(tip, path)
        if (then and then.mode) != (now and now.mode):
            return True
        if whole.kind in OPAQUE_KINDS and then != now:
            return True
    return False
