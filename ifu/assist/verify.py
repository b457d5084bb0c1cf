"""Whether a model's draft may be committed: as a person's answer may, and then some more."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifu.assist.draft import ModelDraft, resemble
from ifu.assist.tasks import Task
from ifu.config.withheld import withheld_test
from ifu.history.profiles import profile_of
from ifu.merge.auditing import audit
from ifu.merge.handoff.answers import Rejected, check
from ifu.merge.handoff.settle import ResolveSession
from ifu.merge.handoff.status import about_to_audit
from ifu.model.conflicts import Conflict
from ifu.model.findings import Finding
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.sides import FORK, SIDE_NAMES, SideName, Sides
from ifu.model.value import decode, encode
from ifu.resolve.loss import dropped_lines
from ifu.syntax.guards import guard_names_in
from ifu.syntax.languages import language_of
from ifu.system.environment import secrets
from ifu.text.lines import split_lines
from ifu.text.markers import find_blocks, lookalikes, marker_size, sides_of
from ifu.text.phrases import place, some_of
from ifu.text.words import squeeze, word_list

_MOST_SHOWN = 5


class Verified(NamedTuple):
    settled: list[Conflict]
    lost: list[str]  # for the reviewer


class _ChangedFile(NamedTuple):
    path: str
    parents: Sides[bytes]
    before: Sides[bytes]  # with each side's text in place of the markers
    after: Sides[bytes]


class DraftVerifier:
    def __init__(self, resolving: ResolveSession) -> None:
        self._resolving, self._store = resolving, resolving.session.store
        self._plan = resolving.branch.plan
        session = about_to_audit(resolving.session, resolving.branch, resolving.report)[0]
        # Headers follow the answers, so their lack is no answer's fault.
        self._session = session.quiet().without_headers().configured("audit", enabled=True)

    def verified(self, task: Task, draft: ModelDraft) -> Verified:
        """Raises Rejected with what the model should mend."""
        resolving, tip = self._resolving, self._resolving.branch.tip
        paths = [change.path for change in self._store.diff(tip, draft.tree)]
        for path in paths:
            self._check_file(path, draft.tree)
        settled = [*draft.chosen, *resolving.gone_from(draft.tree, paths)]
        if task.conflicts and not any(each.id in task.ids for each in settled):
            raise Rejected(f"It settles none of the conflicts in {task.path}.")
        if not (paths or settled):
            raise Rejected("It changes no file.")
        check(resolving.session, resolving.branch, draft.tree, paths)
        files = [self._changed(path, draft.tree) for path in paths]
        lost = [(file.path, *each) for file in files for each in _lost_lines(file)]
        guards = list(self._dropped_guards(files))
        if not draft.statement.said("drops"):
            _refuse_drops(guards, _untraced(task, files, [x for _, by, x in lost if by == FORK]))
        self._check_audit(task, draft.tree, paths)
        shown = (f"{by} {path}: {decode(line.strip())}" for path, by, line in lost)
        return Verified(settled, [*(f"guard {each}" for each in guards), *shown])

    def _check_file(self, path: str, tree: str) -> None:
        if withheld_test(self._session.config)(path):
            raise Rejected(f"It changes {path}, which only a person may change.")
        old, new = (self._store.file(t, path) or b"" for t in (self._resolving.branch.tip, tree))
        if len(new) > MAX_FILE_BYTES:
            raise Rejected(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB.")
        if any(key in new and key not in old for key in map(encode, secrets())):
            raise Rejected(f"It writes a key or a token into {path}.")
        size = marker_size(self._store.file(c, path) or b"" for c in self._plan.commits)
        hunks = [Counter(block.hunk for block in find_blocks(data, size)) for data in (old, new)]
        signs = [Counter(m[:3] for m in lookalikes(d) if m.sign != b"=") for d in (old, new)]
        if hunks[1] - hunks[0] or signs[1] - signs[0]:
            raise Rejected(
                f"It leaves conflict markers in {path} that are new, incomplete or edited inside. "
                "Replace a whole block, or leave it as it is."
            )

    def _changed(self, path: str, tree: str) -> _ChangedFile:
        def read(commit: str) -> bytes:
            return self._store.file(commit, path) or b""

        before, after = (sides_of(read(each)) for each in (self._resolving.branch.tip, tree))
        return _ChangedFile(path, self._plan.commits.map(read), before, after)

    def _dropped_guards(self, files: Sequence[_ChangedFile]) -> Iterator[str]:
        """Counted over all the files, since a guard may follow its code to another."""
        guards, missing = profile_of(self._session, self._plan).guards, Counter[bytes]()
        for path, _, before, after in files:
            for name in guard_names_in(before.fork + after.fork, language_of(path), guards):
                base, fork, upstream = (text.count(name) for text in before)
                missing[name] += min(fork, fork + upstream - base) - after.fork.count(name)
        return map(decode, +missing)

    def _check_audit(self, task: Task, tree: str, paths: Sequence[str]) -> None:
        tip = self._resolving.branch.tip
        before, after = self._findings(tip, ()), self._findings(tree, paths)
        if (own := task.finding) and _tally(after)[own.about] >= max(1, _tally(before)[own.about]):
            still = next(each for each in after if each.about == own.about)
            raise Rejected(f"The audit still finds it: {_described(still)}")
        errors = [each for each in after if each.severity == "error"]
        if fresh := _tally(errors) - _tally(before):
            # Markers hide some errors, and no answer is to blame for those that either side has.
            fresh -= _tally(self._findings(tip, paths)) - _tally(before)
        if blamed := [each for each in errors if each.about in fresh]:
            listed = " ".join(map(_described, blamed[:_MOST_SHOWN]))
            raise Rejected(f"It adds an audit error. {listed}")

    def _findings(self, tree: str, unmarked: Sequence[str]) -> list[Finding]:
        """What the audit finds whichever side stands in for the markers in `unmarked`."""
        store, hunks = self._store, self._resolving.report.open_conflicts
        marked = frozenset(conflict.path for conflict in hunks) - set(unmarked)
        files = {path: data for path in unmarked if (data := store.file(tree, path))}
        trees = dict.fromkeys(
            store.write_files(tree, {path: sides_of(data)[side] for path, data in files.items()})
            for side in SIDE_NAMES
        )
        first, *others = (audit(self._session, self._plan, each, marked).findings for each in trees)
        return [f for f in first if all(f.about in _tally(other) for other in others)]


def _tally(findings: Sequence[Finding]) -> Counter[tuple[str, ...]]:
    return Counter(finding.about for finding in findings)


def _described(finding: Finding) -> str:
    evidence = " | ".join(finding.evidence[:_MOST_SHOWN])
    where = f"[{finding.check} at {place(finding.path, finding.line)}]"
    return " ".join(
        filter(None, (where, finding.message, evidence and f"({evidence})", finding.fix))
    )


def _lost_lines(file: _ChangedFile) -> Iterator[tuple[SideName, bytes]]:
    """What a side added, in a hunk or beside it, and the answer lacks word for word."""
    base = set(map(squeeze, split_lines(file.parents.base)))
    for side in SIDE_NAMES:
        found = (d for d in dropped_lines(file.before, file.after[side]) if d.side == side)
        lines = [line for each in found for line in each.lines]
        gone = set(map(squeeze, split_lines(file.parents[side]))) - base
        gone -= {*map(squeeze, (*split_lines(file.after[side]), *lines)), b""}
        lines += (line for line in split_lines(file.before[side]) if squeeze(line) in gone)
        yield from ((side, line) for line in lines)


def _untraced(task: Task, files: Sequence[_ChangedFile], lost: Sequence[bytes]) -> list[bytes]:
    """The fork's lost lines that were neither reworded, moved, wrapped anew nor complained of."""
    written: list[bytes] = []
    for file in files:
        old = Counter(split_lines(file.before.fork)) | Counter(split_lines(file.before.upstream))
        written += (Counter(split_lines(file.after.fork)) - old).elements()
        if task.finding and file.path == task.path:
            written += split_lines(file.before.fork)[task.finding.line - 1 : task.finding.line]
    written += map(encode, task.finding.evidence if task.finding else ())
    # Upstream's version of a line stands for the fork's if it has every word that the fork added.
    added, kept = Counter[bytes](), Counter[bytes]()
    for file in files:
        base = Counter(word_list(file.before.base))
        added += Counter(word_list(file.before.fork)) - base
        kept += Counter(word_list(file.after.fork)) - base

    def is_traced(line: bytes) -> bool:
        own = [word for word in word_list(line) if word in added]
        is_carried = bool(own) and all(kept[word] >= added[word] for word in own)
        return is_carried or any(resemble(line, other) for other in written)

    return [line for line in lost if not is_traced(line)]


def _refuse_drops(guards: Sequence[str], lines: Sequence[bytes]) -> None:
    parts = [f"a test of the guard `{name}`" for name in guards]
    parts += [f"the fork's line `{decode(line.strip())}`" for line in lines]
    if parts:
        raise Rejected(
            f"It drops {some_of(parts, _MOST_SHOWN)}. "
            "Keep that, or say why it must go in a line that starts with `drops:`."
        )
