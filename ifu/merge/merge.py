"""Predict a merge, or write it to an IFU branch."""

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.history.branch import Branch, recorded_branch
from ifu.history.commits import record_of, write_commit
from ifu.history.names import name_for
from ifu.history.targets import check_writable
from ifu.merge.combine import combine, count_upstream
from ifu.merge.handoff.status import status
from ifu.merge.porting.choice import FixChoice
from ifu.merge.porting.commits import commit_port
from ifu.merge.porting.port import Ported, port
from ifu.merge.withhold import Withholding
from ifu.model.errors import UsageError
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.model.value import Value
from ifu.resolve.assemble import Ids
from ifu.session import Session
from ifu.text.phrases import count, short


class MergeOptions(Value, frozen=True):
    branch: str | None = None
    headers: bool = True
    accept_proposals: bool = False
    port: bool = True

    @property
    def fixes(self) -> FixChoice | None:
        return FixChoice(by_rules=True) if self.port else None

    def on(self, branch: Branch) -> "MergeOptions":
        """What was left out of a branch stays out."""
        headers = self.headers and "no-headers" not in branch.options
        return replace(self, headers=headers, port=self.port and "no-port" not in branch.options)

    def recorded(self, plan: Plan) -> tuple[str, ...]:
        flags = {
            "chosen-base": plan.chosen_base,
            "accept-proposals": self.accept_proposals,
            "no-headers": not self.headers,
            "no-port": not self.port,
        }
        return tuple(name for name, is_set in flags.items() if is_set)


def predict(session: Session, plan: Plan, options: MergeOptions) -> Report:
    """The report of `merge`, with nothing written."""
    if plan.up_to_date:
        return _nothing_new(session, plan)
    return _prepare(session, plan, options)[1].report


def _prepare(session: Session, plan: Plan, options: MergeOptions) -> tuple[Report, Ported]:
    """The merge commit, and what follows it."""
    if not options.headers:
        session = session.without_headers()
    commits = count_upstream(session, plan)
    session.progress(f"Merging {count(commits, 'upstream commit')} into {plan.target}")
    merged = replace(combine(session, plan, options.accept_proposals), upstream_commits=commits)
    return merged, port(session, merged, options.fixes, stamp_first=True)


def _nothing_new(session: Session, plan: Plan) -> Report:
    waiting = Withholding(session.store, plan, withheld_test(session.config)).listing(Ids())
    paths = ", ".join(item.path for item in waiting)
    note = f"Upstream's withheld changes wait for an answer on the next IFU branch: {paths}."
    tree = session.store.tree_of(plan.fork)
    return Report(plan, tree, withheld=waiting, notes=(note,) if waiting else ())


def merge(session: Session, plan: Plan, options: MergeOptions) -> Report:
    """Write the IFU branch. One that holds a person's work is never replaced."""
    if plan.up_to_date:
        return predict(session, plan, options)
    name = options.branch or name_for(plan.target, session.today)
    existing = _existing(session, plan, name)
    if existing and existing.touched:
        return _left_alone(session, plan, existing)
    merged, ported = _prepare(session, plan, options)
    report = ported.report
    if (
        existing
        and _same_merge(existing, plan)
        and session.store.tree_of(existing.tip) == report.tree
    ):
        return replace(report, branch=name, commit=existing.tip)
    if existing and (folder := session.repo.checkout_of(name)):
        raise UsageError(
            f"{name} would be replaced, but it is checked out in {folder}.",
            "Switch to another branch there, or pass --update or --branch NAME.",
        )
    record = replace(
        record_of("merge", merged.tree, plan),
        options=options.recorded(plan),
        left=tuple(conflict.id for conflict in merged.open_conflicts),
    )
    tip = write_commit(session, record, (plan.fork, plan.upstream), merge_subject(plan))
    tip = commit_port(session, tip, ported)
    session.repo.move_ref(f"refs/heads/{name}", tip, existing.tip if existing else None)
    return replace(report, branch=name, commit=tip)


def merge_subject(plan: Plan) -> str:
    named = "" if plan.upstream.startswith(plan.source) else f"{plan.source} at "
    return f"Merge upstream's {named}{short(plan.upstream)} into {plan.target}"


def _same_merge(branch: Branch, plan: Plan) -> bool:
    return branch.plan.commits == plan.commits


def _existing(session: Session, plan: Plan, name: str) -> Branch | None:
    repo = session.repo
    repo.check_branch_name(name)
    check_writable(session, name, plan.target)
    if (tip := repo.find(f"refs/heads/{name}")) is None:
        return None
    branch = recorded_branch(session, tip, name)
    if branch and session.store.is_ancestor(tip, plan.fork) and branch.plan.target == plan.target:
        # It has landed whole, so reusing its name on the same day loses nothing.
        return replace(branch, touched=False)
    if branch is None or session.store.is_ancestor(branch.merges[0].commit, plan.fork):
        raise UsageError(
            f"The branch {name} exists, and is not an open IFU branch of {plan.target}.",
            "Delete it, or pick another name with --branch.",
        )
    return branch


def _left_alone(session: Session, plan: Plan, branch: Branch) -> Report:
    if not _same_merge(branch, plan):
        raise UsageError(
            f"People have committed to {branch.name}, and the fork or upstream has moved since.",
            "Bring it up to date with `ifu merge --update`, or start another with --branch NAME.",
        )
    report = status(session, branch)
    note = f"{branch.name} already holds this merge and people's commits, so it was left as it is."
    return replace(report, notes=(*report.notes, note))
