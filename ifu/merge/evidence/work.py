"""The answers that people committed after a merge of ifu's, each with all that belongs to it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import filterfalse, takewhile
from typing import NamedTuple

from ifu.git.log import walk
from ifu.git.store import Store
from ifu.history.authorship import is_amended, is_automatic, own_record, reverted_by
from ifu.history.reviews import is_unsigned
from ifu.model.conflicts import Patch
from ifu.model.objects import MAX_FILE_BYTES, Change, Commit, Entry, is_binary
from ifu.model.sides import Sides
from ifu.model.value import encode
from ifu.resolve.answered import AnswerReading, as_patch, marked_items, read_answers
from ifu.resolve.assemble import Ids
from ifu.resolve.history import Resolution
from ifu.text.align import LineOrHunk, as_hunk
from ifu.text.diff3 import clean_text, merge3
from ifu.text.markers import holds_markers
from ifu.text.words import names_in

# The only answers of `resolve --take` that reach beyond their own conflict.
_WITH_PATCHES = ("took follow-move", "took remembered")


class _PathEdit(NamedTuple):
    """What one commit did to one path. `reading` is None unless it only edited a text."""

    change: Change
    items: list[LineOrHunk]
    reading: AnswerReading | None

    @property
    def is_stray(self) -> bool:
        return self.reading is None or bool(self.reading.strays)


class PeoplesWork:
    """Only a commit that removes a conflict's markers answers it, and a person must sign it."""

    def __init__(self, store: Store, merge: str, tip: str, newest: str = "") -> None:
        """`newest` is the last commit that may hold a review, if that is later than `tip`."""
        self._newest = newest or tip
        self._store, self.merge, self.tip = store, merge, tip
        self._edited, self._taken = cache(self._read), cache(self._read_taken)
        self._items: Callable[[Entry | None], list[LineOrHunk]] = cache(self._read_items)

    @cached_property
    def _later(self) -> list[Commit]:
        """Newest first, without merges."""
        span = ("--ancestry-path", "--topo-order", f"{self.merge}..{self.tip}")
        return [commit for commit in walk(self._store, *span, changes=True) if commit.changes]

    @cached_property
    def _commits(self) -> list[Commit]:
        """Those of them that hold a person's work."""
        commits = [commit for commit in self._later if not is_automatic(self._store, commit)]
        self._store.prefetch_changes(c for each in commits for c in each.changes)
        return commits

    @cached_property
    def _stamps(self) -> set[str]:
        return {commit.sha for commit in self._later} - {commit.sha for commit in self._commits}

    def _read_items(self, entry: Entry | None) -> list[LineOrHunk]:
        data = self._store.content(entry) or b""
        return [] if is_binary(data) or len(data) > MAX_FILE_BYTES else marked_items(data)

    def _read(self, change: Change) -> _PathEdit:
        old, new = self._items(change.old), self._items(change.new)
        before, after = change.old, change.new
        if not (before and after and before.mode == after.mode and old):
            return _PathEdit(change, old, None)
        is_text = new or self._store.read(after.oid) == b""
        return _PathEdit(change, old, read_answers(old, new) if is_text else None)

    def touches(self, path: str) -> bool:
        return any(change.path == path for commit in self._commits for change in commit.changes)

    def at_tip(self, path: str, items: Sequence[LineOrHunk], since: str = "") -> AnswerReading:
        """What became of this version of a file, but for the headers stamped after `since`."""
        store = self._store
        if (data := store.file(self.tip, path)) is None:
            return AnswerReading({}, [])
        for commit in takewhile(lambda commit: commit.sha != since, self._later):
            if commit.sha in self._stamps:
                stamped, plain = (store.file(c, path) or b"" for c in (commit.sha, *commit.parents))
                if stamped != plain:
                    data = clean_text(merge3(Sides(stamped, data, plain), touching=False)) or data
        return read_answers(items, marked_items(data))

    def answers(self, path: str) -> Iterator[list[Resolution]]:
        """Each commit's, newest first. One that the tip lacks, word for word, was taken back."""
        for commit in self._commits:
            for _, items, reading in (self._edited(c) for c in commit.changes if c.path == path):
                if not (reading and reading.answers) or is_revert(self._store, commit, self.merge):
                    continue
                if is_unsigned(self._store, commit.sha, self._newest):
                    continue
                standing = self.at_tip(path, items, commit.sha).answers
                given = (
                    Resolution(commit.sha, as_hunk([items[at]]), text, items, at)
                    for at, text in reading.answers.items()
                    if standing.get(at) == text
                )
                if whole := [self._made_whole(commit, path, answer) for answer in given]:
                    yield whole

    def _made_whole(self, commit: Commit, path: str, answer: Resolution) -> Resolution:
        edited = [self._edited(change) for change in commit.changes]
        strays = [each for each in edited if each.is_stray]
        how = self._taken(commit).get(Ids().new(path, *answer.hunk))
        if strays and (how is None or how in _WITH_PATCHES):
            if not (patches := self._patches(commit, edited)):
                return answer.in_part(commit.sha, strays[0].change.path)
            answer = answer._replace(patches=patches)
        names = names_in(b" ".join([*answer.hunk, answer.text]))
        for other, edited_path, touched in self._other_edits:
            if other != commit.sha and not names.isdisjoint(touched):
                return answer.in_part(other, edited_path)
        return answer

    def _patches(self, commit: Commit, edited: list[_PathEdit]) -> tuple[Patch, ...]:
        """The commit's other edits, if they all belong to one answer and all still stand."""
        record = own_record(self._store, commit)
        answers = sum(len(each.reading.answers) for each in edited if each.reading)
        if answers > 1 or (record and (record.kind != "resolve" or len(record.settled) > 1)):
            return ()
        patches = []
        for change, items, reading in edited:
            if reading is None:
                return ()
            for stray in reading.strays:
                patch = as_patch(change.path, items, stray)
                if not patch or patch.new not in (self._store.file(self.tip, patch.path) or b""):
                    return ()
                patches.append(patch)
        return tuple(patches)

    @cached_property
    def _other_edits(self) -> list[tuple[str, str, set[bytes]]]:
        """Each edit by hand that answers no hunk: its commit, its path, and the names in it."""
        found = []
        for commit in filterfalse(self._taken, self._commits):
            for change, items, reading in map(self._edited, commit.changes):
                if reading is None:
                    texts = [*items, *self._items(change.new), encode(f" {change.path}")]
                else:
                    texts = [i for s in reading.strays for i in (*items[s.start : s.end], *s.new)]
                if texts:
                    found.append((commit.sha, change.path, names_in(b" ".join(as_hunk(texts)))))
        return found

    def _read_taken(self, commit: Commit) -> dict[str, str]:
        """What `resolve --take` chose for each id. Empty if any of the commit is by hand."""
        record = own_record(self._store, commit)
        if record is None or is_amended(self._store, commit.sha, record):
            return {}
        is_taken = all(how.startswith("took ") for _, how in record.settled)
        return dict(record.settled) if is_taken else {}


def is_revert(store: Store, commit: Commit, merge: str) -> bool:
    """Taking back the merge removes its markers too, and answers nothing.

    A reworded revert is known by its effect: it also undoes what had merged cleanly.
    """
    if reverted_by(store.message(commit.sha)):
        return True
    undone = {change.path: change.new for change in commit.changes}
    merged = store.diff(store.parents(merge)[0], merge)
    is_whole = all(each.path in undone and undone[each.path] == each.old for each in merged)
    return is_whole and not all(holds_markers(store.file(merge, c.path) or b"") for c in merged)
