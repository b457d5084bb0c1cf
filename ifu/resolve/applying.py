"""Accept proposals, and apply edits away from a hunk only where they fit and pass verification."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from ifu.config.guards import GuardSettings
from ifu.model.conflicts import (
    DecidedFile,
    DecidedHunk,
    Decision,
    Decisions,
    Declined,
    Patch,
    TextConflict,
)
from ifu.model.sides import Sides
from ifu.resolve.assemble import Ids, apply_patches, assemble
from ifu.resolve.verify import verify

_NOT_ACCEPTED = "It could lose work, so --accept-proposals leaves it to a person."


def map_decisions(decisions: Decisions, change: Callable[[Decision], Decision]) -> Decisions:
    def in_file(file: DecidedFile) -> DecidedFile:
        return tuple(
            p if isinstance(p, bytes) else DecidedHunk(p.sides, change(p.decision)) for p in file
        )

    files, paths = tuple(map(in_file, decisions.files)), tuple(map(change, decisions.paths))
    return replace(decisions, files=files, paths=paths)


def accepted(decision: Decision) -> Decision:
    if decision.state == "applied" or decision.strategy == "manual":
        return decision
    others = list(decision.candidates)
    if (best := others.pop(decision.best)).must_ask:
        return replace(decision, reason=f"{decision.reason} {_NOT_ACCEPTED}")
    reason = f"Accepted by --accept-proposals; nobody has checked it. {best.reason}"
    return replace(
        decision, state="applied", reason=reason, candidates=(best, *others), best=0, accepted=True
    )


class Patching:
    """The merged files, as the patches of applied candidates change them one after another."""

    def __init__(
        self,
        files: Iterable[tuple[TextConflict, DecidedFile]],
        read: Callable[[str], bytes | None],
        guards: GuardSettings,
    ) -> None:
        self._conflicted = {file.path: (file, decided) for file, decided in files}
        self._read_tree, self._guards = read, guards
        self._patched: dict[str, bytes] = {}

    def checked(self, decision: Decision) -> Decision:
        """The decision without the candidates whose patches do not fit. A person then looks."""
        faults = [(each, self._fault(each.patches)) for each in decision.candidates]
        if not any(fault for _, fault in faults):
            if decision.state == "applied":
                self._patched |= apply_patches(decision.candidates[0].patches, self._read) or {}
            return decision
        kept = tuple(each for each, fault in faults if not fault)
        declined = (
            *decision.declined,
            *(Declined(fault, c.strategy) for c, fault in faults if fault),
        )
        decision = replace(decision, candidates=kept, declined=declined)
        if not faults[0][1]:
            return self.checked(decision)
        return replace(
            decision, state="open", strategy="manual", reason=faults[0][1], accepted=False
        )

    def _read(self, path: str) -> bytes | None:
        if path not in self._patched and path in self._conflicted:
            self._patched[path] = assemble(*self._conflicted[path], Ids())[0]
        return self._patched[path] if path in self._patched else self._read_tree(path)

    def _fault(self, patches: tuple[Patch, ...]) -> str | None:
        patched = apply_patches(patches, self._read)
        if patched is None or not all(map(self._has_place, patches)):
            return "Its edit away from the conflict has no single place."
        for path, text in patched.items():
            if fault := self._verify(path, text):
                return f"With its edit there, {path} fails verification. {fault}"
        return None

    def _has_place(self, patch: Patch) -> bool:
        """Not inside another conflict, and not where its lines have been added already."""
        if patch.old in patch.new and patch.new in (self._read(patch.path) or b""):
            return False
        if patch.path not in self._conflicted:
            return True
        return any(isinstance(p, bytes) and patch.old in p for p in self._conflicted[patch.path][1])

    def _verify(self, path: str, text: bytes) -> str | None:
        if path in self._conflicted:
            return verify(path, self._conflicted[path][0].sides, text, self._guards)
        old = self._read(path) or b""
        return verify(path, Sides(old, old, old), text, self._guards)
