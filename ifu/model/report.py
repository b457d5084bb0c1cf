"""The one value that the terminal, JSON, HTML and the pull request all render."""

from typing import Literal

from msgspec.structs import replace

from ifu.model.assist import AssistResult, Unreviewed
from ifu.model.conflicts import Conflict
from ifu.model.findings import AuditResult, Finding
from ifu.model.fixes import Fix
from ifu.model.objects import Commit, Entry
from ifu.model.plan import Plan
from ifu.model.smoke import SmokeResult
from ifu.model.value import Value


class Withheld(Value, frozen=True):
    """A change of upstream's that was kept out."""

    id: str
    path: str
    change: Literal["added", "changed", "deleted"]
    old: Entry | None = None  # upstream's last version that was answered or taken
    new: Entry | None = None
    by_rename: bool = False  # upstream changed the file under another name


class Settled(Value, frozen=True):
    """A conflict that a person settled."""

    id: str
    path: str
    how: str
    conflict: Conflict | None = None  # as the merge left it
    tree: str = ""  # that merge's


class LinePlatforms(Value, frozen=True):
    """A letter for each line: h if only ROCm builds it, c if only CUDA does, else a dot."""

    base: str = ""
    fork: str = ""
    upstream: str = ""
    before: str = ""
    after: str = ""


class Context(Value, frozen=True):
    """What a person needs to know about a conflict that is left."""

    function: str = ""
    guard: str = ""
    owners: tuple[str, ...] = ()
    fork_commits: tuple[Commit, ...] = ()  # newest first
    upstream_commits: tuple[Commit, ...] = ()
    before: bytes = b""  # the lines around the markers
    after: bytes = b""
    patches: tuple[bytes, bytes] = (b"", b"")  # the fork's and upstream's, where no markers are
    platforms: LinePlatforms = LinePlatforms()
    result: bytes | None = None  # what the branch has in its place, if no candidate says so

    @property
    def commits(self) -> dict[str, tuple[Commit, ...]]:
        return {"fork": self.fork_commits, "upstream": self.upstream_commits}


class Area(Value, frozen=True):
    """Upstream's commits that mostly change one folder."""

    folder: str
    commits: tuple[Commit, ...]


class HandEdit(Value, frozen=True):
    """A person's commit. For a merge, the patch is only what differs from git's own result."""

    commit: Commit
    patch: bytes
    files: int
    added: int
    removed: int


Item = Conflict | Fix | Finding | Withheld | Settled | Unreviewed


class Report(Value, frozen=True):
    plan: Plan
    tree: str
    branch: str = ""
    commit: str = ""  # the branch's tip; empty in a dry run
    upstream_commits: int = 0
    conflicts: tuple[Conflict, ...] = ()
    target_conflicts: tuple[str, ...] = ()  # paths in which the branch and its target conflict
    settled: tuple[Settled, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    fixes: tuple[Fix, ...] = ()
    unreviewed: tuple[Unreviewed, ...] = ()  # least sure first
    assist: AssistResult | None = None
    headers: tuple[str, ...] = ()  # the paths that were stamped
    audit: AuditResult = AuditResult()
    smoke: SmokeResult | None = None
    notes: tuple[str, ...] = ()
    pull_request: str = ""  # its URL
    # What the command looked at. A skipped merge has only notes, which say why.
    scope: Literal["merge", "audit", "smoke", "skipped"] = "merge"
    fail_on: Literal["error", "warning"] = "error"  # the least severe finding that needs a person
    unfiltered: "Report | None" = None  # if a filter has left something out of this one
    # `report.explain` fills these in. None means that it has not.
    contexts: dict[str, Context] | None = None  # by conflict id
    areas: tuple[Area, ...] | None = None
    hand_edits: tuple[HandEdit, ...] | None = None
    causes: dict[str, Commit] | None = None  # the commits behind findings and fixes

    @property
    def whole(self) -> "Report":
        """A filter changes what is listed, and never a total, a verdict or the next step."""
        return self.unfiltered or self

    def noted(self, *notes: str) -> "Report":
        return replace(self, notes=(*self.notes, *notes))

    def context(self, conflict: Conflict) -> Context:
        return (self.contexts or {}).get(conflict.id, Context())

    @property
    def items(self) -> list[Item]:
        """All that has an id."""
        findings = (*self.audit.findings, *self.audit.waived)
        answered: list[Item] = [*self.unreviewed, *self.settled]
        return [*self.conflicts, *self.withheld, *answered, *self.fixes, *findings]

    def fix_of(self, finding: Finding) -> Fix | None:
        left = (fix for fix in self.fixes if fix.state != "applied")
        return next((fix for fix in left if finding.id in fix.findings), None)

    @property
    def open_conflicts(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts if conflict.needs_person]

    @property
    def needs_person(self) -> bool:
        if self.unfiltered:
            return self.unfiltered.needs_person
        return (
            bool(self.open_conflicts or self.unreviewed or self.target_conflicts)
            or (self.plan.up_to_date and bool(self.plan.blocked_by))
            or any(finding.severity in ("error", self.fail_on) for finding in self.audit.findings)
            or (self.smoke is not None and self.smoke.failed)
        )
