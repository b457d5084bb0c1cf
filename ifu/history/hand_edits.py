"""What people wrote on an IFU branch, apart from upstream's commits and ifu's own."""

import re

from ifu.git.log import walk
from ifu.git.store import Store
from ifu.history.authorship import is_a_persons
from ifu.model.objects import Commit
from ifu.model.plan import Plan
from ifu.model.report import HandEdit
from ifu.text.markers import GIT_MARKER_SIZE, USUAL_SIZE

_LONG_MARKER = rb"([<|=>])\1{%d,}" % (GIT_MARKER_SIZE - 1)


def hand_edits(store: Store, plan: Plan, tip: str) -> tuple[HandEdit, ...]:
    """Oldest first. One process prints every patch."""
    found = walk(store, "--reverse", tip, f"^{plan.fork}", f"^{plan.upstream}", changes=True)
    commits = [commit for commit in found if is_a_persons(store, commit)]
    if not commits:
        return ()
    store.prefetch_changes(c for commit in commits for c in commit.changes)
    done = store.attempt(
        *("-c", "core.quotePath=false", "log", "--no-walk=unsorted", "--stdin", "--format=%H"),
        *("--patch", "--remerge-diff", "--unified=2"),
        stdin="".join(f"{commit.sha}\n" for commit in commits).encode(),
    )
    output = re.sub(_LONG_MARKER, rb"\1" * USUAL_SIZE, done.stdout)
    # No line of a patch is a bare id: each starts with a sign or a word.
    _, *fields = re.split(rb"(?m)^([0-9a-f]{40})\n+", output)
    patches = dict(zip(fields[::2], fields[1::2], strict=True))
    if done.returncode and patches:
        patches.popitem()  # git stopped in this one, at a blob that the clone lacks
    edits = (_edit(commit, patches.get(commit.sha.encode())) for commit in commits)
    return tuple(edit for edit in edits if edit)


def _edit(commit: Commit, patch: bytes | None) -> HandEdit | None:
    if patch == b"" and len(commit.parents) > 1:
        return None
    if patch is None:
        patch = b"This clone lacks the content of this commit.\n"
    files = re.split(rb"(?m)^(?=diff --git )", patch)[1:]
    bodies = b"".join(file.partition(b"\n@@")[2] for file in files)
    added, removed = bodies.count(b"\n+"), bodies.count(b"\n-")
    bare = commit._replace(changes=())
    return HandEdit(bare, patch, len(files) or len(commit.changes), added, removed)
