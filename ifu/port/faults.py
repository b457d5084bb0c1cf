"""Why a draft must not be applied. Each function gives the reasons by the drafts' ids."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ifu.config.guards import GuardSettings
from ifu.model.findings import Finding
from ifu.model.value import encode
from ifu.port.drafts import FixDraft, fixed_file
from ifu.resolve.verify import verify
from ifu.text.markers import sides_of
from ifu.text.words import names_in


class Round(NamedTuple):
    """Drafts that were applied together, and the findings around that."""

    drafts: Sequence[FixDraft]
    before: Sequence[Finding]
    after: Sequence[Finding]


def sources_of(path: str, drafts: Sequence[FixDraft]) -> list[str]:
    """The files that `breaking` reads: the path, then the originals of which it is a twin."""
    remedies = (draft.findings[0].remedy for draft in drafts)
    return [path, *(each.original for each in remedies if each and each.original)]


def breaking(
    path: str, drafts: list[FixDraft], read: Callable[[str], bytes | None], guards: GuardSettings
) -> dict[str, str]:
    """The file is verified as an answer to a conflict is: once, unless that fails."""
    data = read(path) or b""

    def fault(together: list[FixDraft]) -> str | None:
        result, sides = fixed_file(path, data, together), sides_of(data)
        for original in sources_of(path, together)[1:2]:
            sides = replace(sides, upstream=sides_of(read(original) or b"").upstream)
        return verify(path, sides, result, guards) if result else None

    faults, sound = {}, list[FixDraft]()
    for draft in drafts if fault(drafts) else ():
        if why := fault([*sound, draft]):
            faults[draft.fix.id] = f"It would break {path}. {why}"
        else:
            sound.append(draft)
    return faults


def _about(findings: Iterable[Finding]) -> Counter[tuple[str, ...]]:
    """Not by id, which changes when one of several equal findings goes."""
    return Counter(finding.about for finding in findings)


def ineffective(
    drafts: Sequence[FixDraft], before: Iterable[Finding], after: Iterable[Finding]
) -> dict[str, str]:
    cleared = _about(before) - _about(after)
    return {
        draft.fix.id: "It does not clear its finding."
        for draft in drafts
        if not draft.ends_in_conflict and not any(f.about in cleared for f in draft.findings)
    }


def new_errors(
    drafts: Sequence[FixDraft], before: Sequence[Finding], after: Sequence[Finding]
) -> list[Finding]:
    """An old error whose line a fix has reworded is not new."""
    fresh, gone = _about(after) - _about(before), _about(before) - _about(after)
    meant = _about(finding for draft in drafts for finding in draft.findings)
    reworded = Counter(
        (f.check, f.path) for f in before if f.severity == "error" and f.about in gone - meant
    )
    errors = [f for f in after if f.severity == "error" and f.about in fresh]
    surplus = Counter((f.check, f.path) for f in errors) - reworded
    return [f for f in errors if (f.check, f.path) in surplus]


def harmful(drafts: Sequence[FixDraft], errors: Iterable[Finding]) -> dict[str, str]:
    """Each error falls on the drafts that it points to most narrowly, or else on them all."""
    faults = {}
    for error in errors:
        said = names_in(encode(" ".join((error.message, *error.evidence))))
        here = [draft for draft in drafts if error.path in _concerned(draft)]
        named = [draft for draft in drafts if said & _changed_names(draft)]
        cited = [draft for draft in drafts if any(path in error.message for path in draft.paths)]
        suspects = [each for each in here if each in named] or here or cited or named or drafts
        who = "It, or a fix that was tried with it," if suspects[1:] else "It"
        for draft in suspects:
            faults[draft.fix.id] = f"{who} would add an error in {error.path}: {error.message}"
    return faults


def likeliest_harmful(rounds: Sequence[Round], errors: Sequence[Finding]) -> dict[str, str]:
    """Which drafts to leave out of another try. Each error falls on the round that brought it.

    An error in a draft's own file names its culprit, who may have caused the others too.
    """
    faults: dict[str, str] = {}
    for drafts, before, after in reversed(rounds):
        fresh = _about(after) - _about(before)
        brought = [error for error in errors if error.about in fresh]
        errors = [error for error in errors if error.about not in fresh]
        paths = {path for draft in drafts for path in _concerned(draft)}
        faults |= harmful(drafts, [error for error in brought if error.path in paths] or brought)
    return faults


def _concerned(draft: FixDraft) -> set[str]:
    """A fix that lists a source concerns that source, though it edits only the list."""
    return {*draft.paths, *(finding.path for finding in draft.findings)}


def _changed_names(draft: FixDraft) -> set[bytes]:
    return {name for change in draft.changes for name in change.names}
