"""The fixes that a branch's commits record, and what people have made of them since."""

from collections.abc import Iterator

from msgspec.structs import replace

from ifu.git.log import search
from ifu.git.patches import patch_of
from ifu.git.store import Store
from ifu.history.records import read_records
from ifu.model.conflicts import Conflict, Decision
from ifu.model.fixes import Fix
from ifu.model.objects import Commit
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.port.edits import edited
from ifu.port.fingerprints import ChangedLines, changed_lines, taken_back
from ifu.resolve.assemble import Ids
from ifu.session import Session
from ifu.text.markers import find_blocks, holds_markers

_CLASH = Decision(
    "open", "manual", "Upstream's edit of the original clashes with this twin's own lines."
)


class RecordedFixes(Value, frozen=True):
    standing: tuple[Fix, ...] = ()
    refused_marks: frozenset[str] = frozenset()  # of what people declined or took back


def fix_commits(store: Store, plan: Plan, tip: str) -> list[Commit]:
    """The commits that record fixes, oldest first. A squashed one counts: it quotes the records."""
    own = (tip, f"^{plan.fork}", f"^{plan.upstream}")
    return search(store, "^ *Ifu-Fix: ", "--reverse", "--no-merges", *own)


def recorded_fixes(session: Session, plan: Plan, tip: str) -> RecordedFixes:
    """A fix is reverted if its lines are gone, by whatever means."""
    store = session.store
    standing: dict[str, Fix] = {}
    refused: set[str] = set()
    for commit in fix_commits(store, plan, tip):
        parent, changes, lost = commit.parents[0], list[ChangedLines](), set[str]()
        for path, *_ in store.diff(parent, commit.sha):
            old, new, today = (store.file(each, path) for each in (parent, commit.sha, tip))
            changes += (in_file := changed_lines(path, old, new))
            lost.update(taken_back(in_file, new, today))
        refused |= lost
        for fix in (f for record in read_records(store.message(commit.sha)) for f in record.fixes):
            own = [change for change in changes if not change.all_marks.isdisjoint(fix.marks)]
            if fix.declined or not own:
                refused.update(fix.marks)
            elif any(change.effect - lost for change in own):
                standing[fix.id] = replace(fix, patch=b"".join(_patches(store, parent, own)))
    return RecordedFixes(tuple(standing.values()), frozenset(refused))


def _patches(store: Store, parent: str, changes: list[ChangedLines]) -> Iterator[bytes]:
    for path in dict.fromkeys(change.edit.path for change in changes):
        old = store.file(parent, path)
        yield patch_of(
            path, old, edited(old or b"", (c.edit for c in changes if c.edit.path == path))
        )


def clashes(store: Store, before: str, after: str) -> Iterator[Conflict]:
    """The conflicts that fixes wrote between two trees."""
    for path, *_ in store.diff(before, after):
        if holds_markers(data := store.file(after, path) or b""):
            ids, old = Ids(), [block.hunk for block in find_blocks(store.file(before, path) or b"")]
            for block in find_blocks(data):
                if (hunk := block.hunk) and hunk not in old:
                    yield Conflict(ids.new(path, *hunk), path, block.line, "text", _CLASH, hunk)
