"""Audit candidates, and rank them again, where they are shown or accepted."""

import posixpath
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate

from msgspec.structs import replace

from ifu.config.settings import bare_config
from ifu.merge.trial_audit import Findings, TrialAudit
from ifu.model.conflicts import (
    Candidate,
    CandidateFinding,
    Conflict,
    DecidedFile,
    DecidedHunk,
    Decision,
    Patch,
)
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.model.sides import Sides
from ifu.model.value import encode
from ifu.profile.builds.lists import reader_of
from ifu.resolve.assemble import apply_patches
from ifu.resolve.rank import reranked
from ifu.resolve.verify import fault
from ifu.session import Session
from ifu.text.markers import find_blocks
from ifu.text.words import names_in

_MOST_BYTES_AUDITED = 3_000_000  # for one file


def reviewed(session: Session, report: Report, only: str = "", in_full: str = "") -> Report:
    """With the open hunks ranked again, or `only` one file's. See `audit_candidates`."""
    left: dict[str, dict[int, Conflict]] = {}
    for each in report.open_conflicts:
        if each.hunk and each.decision.candidates and only in ("", each.path):
            taken = [s.how.removeprefix("took ") for s in report.settled if s.path == each.path]
            ranked = replace(each, decision=reranked(each, taken))
            left.setdefault(each.path, {})[each.line] = ranked
    files = {p: _cut(session.store.file(report.tree, p) or b"", by) for p, by in left.items()}
    wanted = {
        p: n for p, (_, ids) in files.items() for n, each in enumerate(ids) if each == in_full
    }
    cut = {path: parts for path, (parts, _) in files.items()}
    audited = audit_candidates(session, report.plan, report.tree, cut, wanted)
    decisions = {
        identity: hunk.decision
        for path, parts in audited.items()
        for identity, hunk in zip(files[path][1], _hunks(parts), strict=True)
    }
    conflicts = (replace(c, decision=decisions.get(c.id, c.decision)) for c in report.conflicts)
    return replace(report, conflicts=tuple(conflicts))


def _cut(data: bytes, by_line: Mapping[int, Conflict]) -> tuple[DecidedFile, list[str]]:
    """A marked file in parts, and the ids of its hunks. Of other markers, the fork's side."""
    parts: list[bytes | DecidedHunk] = []
    ids, at = [], 0
    for block in find_blocks(data):
        parts.append(data[at : block.start])
        if block.hunk and (conflict := by_line.get(block.line)):
            parts.append(DecidedHunk(block.hunk, conflict.decision))
            ids.append(conflict.id)
        elif block.hunk:
            parts.append(block.hunk.fork)
        at = block.end
    return (*parts, data[at:]), ids


def _hunks(parts: DecidedFile) -> list[DecidedHunk]:
    return [part for part in parts if isinstance(part, DecidedHunk)]


def audit_candidates(
    session: Session,
    plan: Plan,
    tree: str,
    files: Mapping[str, DecidedFile],
    in_full: Mapping[str, int] = {},
) -> dict[str, DecidedFile]:
    """Each file is audited with its best candidates.

    A hunk's other candidates are audited if it has to do with an error, or is the one `in_full`.
    """
    config = session.config
    if not config.audit.enabled:
        return dict(files)
    trial = TrialAudit(session, plan, tree)

    def audited(path: str) -> DecidedFile:
        return _FileReview(trial, path, files[path]).run(in_full.get(path))

    def key(path: str) -> object:
        """Of the tree only what is read, so that an answer keeps the other files' results."""
        merge = plan.commits, bare_config(config), config.audit.waivers
        candidates = (c for hunk in _hunks(files[path]) for c in hunk.decision.candidates)
        patched = [session.store.entry(tree, p.path) for c in candidates for p in _away(c, path)]
        whole = path in in_full and _is_build_list(path) and tree
        return "candidates", merge, path, files[path], in_full.get(path), patched, whole

    due = [p for p, parts in files.items() if any(map(_is_undecided, _hunks(parts)))]
    found = session.results.each(due, key, DecidedFile, lambda p: session.spread(audited, p))
    return {**files, **dict(zip(due, found, strict=True))}


def _is_undecided(hunk: DecidedHunk) -> bool:
    return hunk.decision.state != "applied" and bool(hunk.decision.candidates)


def _away(candidate: Candidate, path: str) -> tuple[Patch, ...]:
    return tuple(patch for patch in candidate.patches if patch.path != path)


def _is_build_list(path: str) -> bool:
    return bool(reader_of(posixpath.basename(path)))


class _FileReview:
    def __init__(self, trial: TrialAudit, path: str, parts: DecidedFile) -> None:
        self._trial, self._path, self._parts = trial, path, list(parts)
        self._findings, self._audited = cache(self._audit), 0
        self._of_patches = cache(trial.of_patches)

    def run(self, in_full: int | None) -> DecidedFile:
        hunks = [(at, p) for at, p in enumerate(self._parts) if isinstance(p, DecidedHunk)]
        implicated = self._implicated()
        for at, hunk in hunks:
            if at in implicated and self._audited < _MOST_BYTES_AUDITED:
                self._parts[at] = replace(hunk, decision=self._ranked(at, hunk))
                implicated = self._implicated()
        if in_full is not None:
            at = hunks[in_full][0]
            if isinstance(hunk_now := self._parts[at], DecidedHunk):
                listed = hunk_now.sides.upstream * _is_build_list(self._path)
                decision = self._ranked(at, hunk_now, self._trial.new_sources_in(listed))
                self._parts[at] = replace(hunk_now, decision=decision)
        return tuple(self._parts)

    def _answers(self) -> list[Candidate]:
        """For each part of the file, clean ones too."""
        return [
            Candidate("", "", part if isinstance(part, bytes) else part.sides.fork)
            if isinstance(part, bytes) or not part.decision.candidates
            else part.decision.candidates[part.decision.best]
            for part in self._parts
        ]

    def _text(self, changed: Mapping[int, Candidate]) -> bytes:
        answers = [changed.get(at, each) for at, each in enumerate(self._answers())]
        text = b"".join(each.text for each in answers)
        patches = [p for each in answers for p in each.patches if p.path == self._path]
        return (apply_patches(patches, lambda path: text) or {}).get(self._path, text)

    def _audit(self, text: bytes) -> Findings:
        self._audited += len(text)
        return self._trial.of_text(self._path, text)

    def _found(self, at: int, answer: Candidate, sources: Sequence[str]) -> list[CandidateFinding]:
        text = self._text({at: answer})
        elsewhere = self._of_patches(_away(answer, self._path))
        elsewhere = elsewhere | self._trial.of_sources(sources, self._path, text)
        return [*self._findings(text), *sorted(elsewhere, key=lambda each: each.message)]

    def _implicated(self) -> set[int]:
        """The hunks whose answer brings an error, or whose candidates differ in a name of one."""
        errors = {
            f: at for f, at in self._findings(self._text({})).items() if f.severity == "error"
        }
        quoted = names_in(encode(" ".join(n for f in errors for n in f.message.split("`")[1::2])))
        starts = [*accumulate((each.text.count(b"\n") for each in self._answers()), initial=1)]
        found = {bisect_right(starts, line) - 1 for line in errors.values()}
        for at, part in enumerate(self._parts):
            if isinstance(part, bytes) or not _is_undecided(part):
                found.discard(at)
                continue
            candidates, best = part.decision.candidates, part.decision.best
            differ = len({frozenset(names_in(each.text) & quoted) for each in candidates}) > 1
            if differ or self._of_patches(_away(candidates[best], self._path)):
                found.add(at)
        return found

    def _annotated(self, at: int, hunk: DecidedHunk, sources: Sequence[str]) -> Decision:
        """An open hunk is audited as the fork's side, so that is what a candidate may clear."""
        candidates = hunk.decision.candidates
        sides = (Candidate("", "", text) for text in (hunk.sides.upstream, hunk.sides.fork))
        found = [self._found(at, each, sources) for each in (*candidates, *sides)]
        unavoidable = set.intersection(*map(set, found))
        annotated = (
            replace(
                each,
                adds=tuple(f for f in own if f not in unavoidable),
                clears=tuple(f for f in found[-1] if f not in own),
            )
            for each, own in zip(candidates, found, strict=False)
        )
        return replace(hunk.decision, candidates=tuple(annotated))

    def _ranked(self, at: int, hunk: DecidedHunk, sources: Sequence[str] = ()) -> Decision:
        """The first of the candidates with the fewest errors that still passes verification."""
        decision = self._annotated(at, hunk, sources)
        # A person's answer may lack an edit that came with it, and a guess is no cure for that.
        if decision.strategy in ("manual", "remembered"):
            return decision
        errors = [sum(f.severity == "error" for f in c.adds or ()) for c in decision.candidates]
        file, guards = self._trial.file(self._path), self._trial.merged.profile.guards
        sides = Sides(file.base.data, file.fork.data, file.upstream.data)
        for number in sorted(range(len(errors)), key=errors.__getitem__):
            each = decision.candidates[number]
            if errors[number] < errors[decision.best] and not (
                each.must_ask or fault(self._path, sides, self._text({at: each}), guards)
            ):
                return decision.preferring(number, f"Candidate {decision.best + 1} adds an error.")
        return decision
