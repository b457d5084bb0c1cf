"""What the audit would say of an answer that has not been committed."""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property

from ifu.audit.file import MergedFile
from ifu.audit.run import Hits, findings_of, run_alone, run_check
from ifu.audit.view import AuditedMerge
from ifu.history.profiles import profile_of
from ifu.merge.stored_trees import StoredTrees
from ifu.model.conflicts import CandidateFinding, Patch
from ifu.model.objects import FILE, Entry
from ifu.model.plan import Plan
from ifu.model.value import encode
from ifu.profile.builds.listing import SOURCES
from ifu.resolve.assemble import apply_patches
from ifu.session import Session

Findings = dict[CandidateFinding, int]  # with the line of each


class _TrialFile(MergedFile):
    """The file as some answers would leave it."""

    def __init__(self, merged: AuditedMerge, path: str, data: bytes) -> None:
        super().__init__(merged, path)
        self._entry, self.raw = Entry(FILE, ""), self.raw.with_data(data)
        self._in_fork = self._entry if data == self.fork.data else None
        self._in_upstream = self._entry if data == self.upstream.data else None


class TrialAudit:
    """`tree` is the merge so far. The less of it a trial reads, the longer its result holds."""

    def __init__(self, session: Session, plan: Plan, tree: str) -> None:
        self._session, self._plan, self._tree = session, plan, tree

    def _view(self, tree: str) -> AuditedMerge:
        session, plan = self._session, self._plan
        trees = StoredTrees(session, plan, tree)
        return AuditedMerge(trees, session.config, profile_of(session, plan), ())

    @cached_property
    def merged(self) -> AuditedMerge:
        """The fork's own tree stands for the rest of the result."""
        return self._view(self._session.store.tree_of(self._plan.fork))

    def file(self, path: str, text: bytes = b"") -> MergedFile:
        return _TrialFile(self.merged, path, text)

    def of_text(self, path: str, text: bytes) -> Findings:
        return _findings(self.merged, run_alone(self.merged, self.file(path, text)), path)

    def of_patches(self, patches: Sequence[Patch]) -> set[CandidateFinding]:
        """What is new in the files that they edit."""

        def read(path: str) -> bytes:
            return self._session.store.file(self._tree, path) or b""

        found: set[CandidateFinding] = set()
        for path, text in (apply_patches(patches, read) or {}).items():
            if after := self.of_text(path, text):
                found |= _placed(path, after.keys() - self.of_text(path, read(path)).keys())
        return found

    def new_sources_in(self, text: bytes) -> list[str]:
        """The sources that upstream added and that this text names."""
        added = (p for p, c in self.merged.by_upstream.items() if not c.old and p.endswith(SOURCES))
        return [path for path in added if encode(posixpath.basename(path)) in text]

    def of_sources(self, sources: Sequence[str], path: str, text: bytes) -> set[CandidateFinding]:
        """Whether ROCm builds them with this text for a build list. It reads the whole result."""
        if not sources or "sources" in self.merged.settings.skip:
            return set()
        merged = self._view(self._session.store.write_files(self._tree, {path: text}))
        hits: Hits = [
            ("sources", h) for each in sources for h in run_check(merged, each, "sources")
        ]
        return {f for each in sources for f in _placed(each, _findings(merged, hits, each))}


def _findings(merged: AuditedMerge, hits: Hits, path: str) -> Findings:
    found = findings_of(
        merged, hits, merged.settings.waivers, lambda causes: [""] * len(causes)
    ).findings
    own = (f for f in found if f.path == path and f.severity != "note")
    return {CandidateFinding(f.check, f.severity, f.message): f.line for f in own}


def _placed(path: str, found: Iterable[CandidateFinding]) -> set[CandidateFinding]:
    return {CandidateFinding(f.check, f.severity, f"In {path}: {f.message}") for f in found}
