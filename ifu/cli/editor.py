"""Edit a file of the IFU branch in the user's editor."""

import os
import re
import shlex
import subprocess
from pathlib import PurePosixPath

from ifu.merge.handoff.settle import Desk
from ifu.model.errors import UsageError
from ifu.system.environment import command_environment
from ifu.system.files import replace_file

_TAKES_A_LINE = re.compile(r"(\S*/)?(vi|n?vim|nano|emacs(client)?|micro|editor)(\s|$)")


def edit_file(desk: Desk, path: str, line: int) -> bool:
    """Returns whether it changed. A draft that was rejected or interrupted is opened again."""
    repo, store = desk.session.repo, desk.session.store
    entry, original = store.entry(desk.branch.tip, path), store.file(desk.branch.tip, path)
    assert entry is not None and original is not None
    draft = repo.git_dir / "ifu" / "drafts" / entry.oid / PurePosixPath(path).name
    if not draft.exists():
        replace_file(draft, original)
    editor = os.fsdecode(repo.attempt("var", "GIT_EDITOR").stdout).strip()
    if not editor:
        raise UsageError("No editor is set.", "Set EDITOR, and run `ifu resolve` again.")
    place = f" +{line}" if _TAKES_A_LINE.match(editor) else ""
    command = f"{editor}{place} {shlex.quote(str(draft))}"
    if status := subprocess.run(command, shell=True, env=command_environment()).returncode:
        raise UsageError(f"The editor ended with status {status}.", f"Your draft is kept: {draft}")
    edited = draft.read_bytes()
    if edited != original:
        try:
            desk.edit(path, edited)
        except UsageError as error:
            raise UsageError(error.cause, "Your draft is kept; press e to mend it.") from None
    draft.unlink()
    return edited != original
