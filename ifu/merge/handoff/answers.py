"""What an answer does to a tree, and whether the result may be committed."""

from collections.abc import Iterable

from ifu.git.store import Store
from ifu.history.branch import Branch
from ifu.history.profiles import profile_of
from ifu.merge.handoff.redo import KnownConflict
from ifu.model.conflicts import Candidate
from ifu.model.errors import UsageError
from ifu.model.objects import Entry, is_binary
from ifu.model.report import Withheld
from ifu.model.sides import SIDE_NAMES, Sides
from ifu.resolve.choices import OPAQUE_KINDS
from ifu.resolve.verify import verify
from ifu.session import Session
from ifu.text.diff3 import merge3
from ifu.text.markers import format_hunk, marker_size, sides_of


class Rejected(UsageError):
    """The answer did not pass verification, so the conflict still needs a person."""

    exit_status = 1


def check(session: Session, branch: Branch, tree: str, paths: Iterable[str]) -> None:
    for path in paths:
        result = session.store.file(tree, path)
        if result is None or is_binary(result):
            continue
        if reason := verify(
            path, _sides(session, branch, path), result, profile_of(session, branch.plan).guards
        ):
            raise Rejected(
                f"That answer would break {path}. {reason}",
                "Nothing was committed. Take another, settle related conflicts in one command, "
                "or edit the file and commit it yourself.",
            )


def _sides(session: Session, branch: Branch, path: str) -> Sides[bytes]:
    store = session.store
    base, fork, upstream = branch.plan.commits.map(lambda commit: store.file(commit, path))
    if fork is not None and upstream is not None:
        return Sides(base or b"", fork, upstream)
    # One side knows the file by another name.
    data = store.file(branch.tip, path) or b""
    return sides_of(data)


def entries_now(
    store: Store, known: KnownConflict, candidate: Candidate, tree: str
) -> dict[str, Entry | None]:
    """A candidate's entries date from the merge. What has changed since then must stay."""
    if not candidate.entries:
        return {}
    conflict, merged = known.conflict, known.tree
    then = {path: store.entry(merged, path) for path in candidate.entries}
    moved = {then[path]: store.entry(tree, path) for path, e in candidate.entries.items() if not e}
    entries = {
        path: entry and (moved.get(entry) or entry)
        for path, entry in candidate.entries.items()
        if entry != then[path] or conflict.kind in OPAQUE_KINDS or not store.entry(tree, path)
    }
    if conflict.kind == "rename/rename":
        entries |= _under_one_name(store, known, entries, tree)
    return entries


def _under_one_name(
    store: Store, known: KnownConflict, entries: dict[str, Entry | None], tree: str
) -> dict[str, Entry | None]:
    """The file whose name is kept gets the later edits of the one whose name is not."""
    whole = known.conflict.whole
    assert whole is not None
    # Each side's answer removes the other side's name.
    forks, upstreams = (
        next((path for path, entry in edits.items() if not entry), "")
        for edits in (whole.as_upstream, whole.as_fork)
    )
    gone, kept = (forks, upstreams) if forks in entries else (upstreams, forks)
    places = Sides((known.tree, gone), (tree, forks), (tree, upstreams))
    sides = places.map(lambda place: (place[1] and store.file(*place)) or b"")
    entry = kept and store.entry(tree, kept)
    if not entry or not all(sides) or any(map(is_binary, sides)):
        return {}
    return {kept: Entry(entry.mode, store.write_blob(merged_with_markers(sides)))}


def with_withheld(store: Store, tree: str, item: Withheld, take: str) -> str:
    """Upstream's change joins the fork's own edits; a clash becomes an open conflict."""
    if take not in SIDE_NAMES:
        raise UsageError(
            f"{item.path} is withheld and has no candidates.", "Take fork or upstream."
        )
    if take == "fork":
        return tree
    entry = item.new
    versions = Sides(item.old, store.entry(tree, item.path), entry)
    if not entry and versions.fork not in (None, item.old):
        raise Rejected(
            f"Upstream deleted {item.path}, and the fork has its own edits in it.",
            "Keep it with `--take fork`. To drop the edits too, `git rm` it and commit.",
        )
    texts = versions.map(store.content)
    if entry and texts.fork and texts.upstream and not is_binary(texts.fork + texts.upstream):
        sides = Sides(texts.base or b"", texts.fork, texts.upstream)
        entry = Entry(entry.mode, store.write_blob(merged_with_markers(sides)))
    return store.edit_tree(tree, {item.path: entry})


def merged_with_markers(sides: Sides[bytes]) -> bytes:
    size = marker_size(sides)
    return b"".join(p if isinstance(p, bytes) else format_hunk(p, size) for p in merge3(sides))
