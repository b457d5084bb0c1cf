"""Write the waiver for one finding."""

from pathlib import Path

from ifu.config.load import read_file
from ifu.config.settings import CONFIG_NAME
from ifu.config.waiving import with_waiver
from ifu.git.worktree import advance
from ifu.history.branch import open_branch
from ifu.history.find_config import config_file
from ifu.history.targets import check_writable
from ifu.merge.handoff.lookup import look_up
from ifu.model.errors import UsageError
from ifu.model.findings import Finding
from ifu.model.objects import FILE, Entry
from ifu.model.value import Value
from ifu.session import Session
from ifu.system.files import replace_file


class Waived(Value, frozen=True):
    finding: Finding
    file: str  # empty if a waiver covered it already
    commit: str = ""  # made only where there is no file to edit


def waive(
    session: Session, identity: str, reason: str, named: Path | None, branch_name: str | None
) -> Waived:
    repo, finding = session.repo, look_up(session, identity, branch_name)[1]
    if not isinstance(finding, Finding):
        raise UsageError(
            f"`{identity}` is not a finding, so it cannot be waived.",
            f"`ifu show {identity}` says what to do about it.",
        )
    if finding.waiver:
        return Waived(finding, "")
    file = config_file(repo, named)
    if file is None and repo.work_tree and branch_name in (None, repo.current_branch()):
        file = repo.work_tree / CONFIG_NAME
    if file:
        replace_file(file, with_waiver(str(file), read_file(file) or b"", finding.id, reason))
        return Waived(finding, str(file))
    store, branch = session.store, open_branch(session, branch_name)
    check_writable(session, branch.name, branch.plan.target)
    # If it is a link, this is the file that it leads to.
    path = next(
        (p for p in session.config.files if store.file(branch.tip, p) is not None), CONFIG_NAME
    )
    data = with_waiver(path, store.file(branch.tip, path) or b"", finding.id, reason)
    tree = store.edit_tree(branch.tip, {path: Entry(FILE, store.write_blob(data))})
    message = f"Waive the {finding.check} finding {finding.id}\n"
    commit = repo.write_commit(tree, [branch.tip], message, session.config.commits.sign)
    advance(repo, branch.name, branch.tip, commit)
    return Waived(finding, path, commit)
