"""Upstream's new code that lacks an edit which the fork made everywhere else."""

import re
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.substitutions import substitute
from ifu.port.widenings import widen_lines, widened
from ifu.profile.conditions import switches_in
from ifu.profile.cuda_names import UNTRANSLATED_LIBRARY
from ifu.profile.substitutions import Substitution, substitutions_across, substitutions_in
from ifu.profile.widenings import Widening
from ifu.syntax.branches import IfBranch, find_chains
from ifu.syntax.conditions import evaluate
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language
from ifu.text.phrases import count
from ifu.text.quoting import shown
from ifu.text.search import holds


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_changed and file.entry):
        return
    for widening in merged.profile.widenings if file.language else ():
        if widening.language == file.language and widening.is_habit:
            yield from _left_narrow(merged, file, widening)
    if file.is_watched and file.language:
        yield from _left_unedited(merged, file, file.language)


def _is_new(file: MergedFile, line: int) -> bool:
    return any(e.new_start <= line < e.new_end for e in file.fork.edits_to(file.text))


def _left_narrow(merged: AuditedMerge, file: MergedFile, widening: Widening) -> Iterator[Hit]:
    text, now = file.text, _narrow_branches(file.text, widening)
    # As many as before means that they were only moved or edited.
    if not now or len(now) <= len(_narrow_branches(file.fork, widening)):
        return
    new = [branch for branch in now if _is_new(file, branch.head)]
    if not new or not merged.builds.is_built(file.path):
        return
    body = b"\n".join(line for each in new for line in text.lines[each.start : each.end])
    lacking = UNTRANSLATED_LIBRARY.search(body)
    edits = tuple(
        widen_lines(file.path, text.lines, each.head, max(each.start, each.head + 1), widening)
        for each in new
    )
    reason = f"The fork puts `{widening.added}` beside `{widening.narrow}`."
    doubt = f"The code uses `{decode(lacking[0])}`, which ROCm may lack." if lacking else ""
    yield Hit(
        "warning",
        file.path,
        new[0].head + 1,
        widening.narrow,
        f"A new condition tests only `{widening.narrow}`, which the fork widens with "
        f"`{widening.added}` elsewhere. ROCm takes the other path here.",
        "Widen it, or waive this if the code is for CUDA alone.",
        (
            *text.quote(each.head for each in new),
            *[f"widened at {widening.example}"] * bool(widening.example),
        ),
        uses=tuple(text.lines[each.head] for each in new),
        remedy=Remedy("widening", reason, edits, doubt),
    )


def _narrow_branches(text: GuardedSource, widening: Widening) -> list[IfBranch]:
    """The branches that widening would change for ROCm, in chains that have no thought for it."""
    if not holds(text.data, encode(widening.narrow)):
        return []
    language, found = widening.language, []
    facts = {widening.narrow: False, widening.added: True}
    decided = {guard.start: guard for guard in text.guards}
    for chain in find_chains(text.data, language).chains:
        conditions = [branch.condition or "" for branch in chain.branches]
        guard = decided.get(chain.branches[0].head)
        has_hip_arm = guard and any(arm.side == "hip" and arm.condition for arm in guard.arms[1:])
        if has_hip_arm or any(widening.added in each for each in conditions):
            continue
        for branch, condition in zip(chain.branches, conditions, strict=True):
            if (
                widening.narrow in switches_in(condition)
                and text.sides[chain.branches[0].head] != "cuda"
            ):
                wide = widened(condition, widening)
                if evaluate(condition, language, facts) != evaluate(wide, language, facts):
                    found.append(branch)
    return found


def _left_unedited(merged: AuditedMerge, file: MergedFile, language: Language) -> Iterator[Hit]:
    edited = merged.profile.difference.files.get(file.paths.fork)
    own = substitutions_in(edited) if edited else []
    taken: set[int] = set()
    for each in (*own, *_general(merged, language)):
        uses = _uses(file.text, each) if holds(file.arrived, each.longest_word) else []
        uses = [
            use
            for use in uses
            if use.start(1) not in taken and _is_new(file, file.text.line_at(use.start()))
        ]
        if not uses or _uses(file.fork, each) or not merged.builds.is_built(file.path):
            continue
        if _is_reported_otherwise(merged, each, uses[0][0]):
            continue
        if each in own or not each.times or _was_made_everywhere(merged, language, each):
            taken.update(use.start(1) for use in uses)
            yield _substitution_hit(file, each, uses)


def _is_reported_otherwise(merged: AuditedMerge, each: Substitution, phrase: bytes) -> bool:
    """As a condition to widen, or as a name to translate."""
    translation = merged.profile.translation
    if any(encode(widening.added) in each.new for widening in merged.profile.widenings):
        return True
    return translation.way == "in-place" and translation.translated(phrase) != phrase


def _uses(text: GuardedSource, substitution: Substitution) -> list[re.Match[bytes]]:
    return [use for use in substitution.lacking_in(text) if text.on_hip(text.line_at(use.start()))]


@cached_on_first
def _general(merged: AuditedMerge, language: Language) -> list[Substitution]:
    """The substitutions that hold in any file, the fork's own spellings among them."""
    translation = merged.profile.translation
    spellings = (
        translation.own_spellings if language == "c" and translation.way != "in-place" else {}
    )
    respelt = [Substitution.of_name(old, new) for old, new in spellings.items()]
    if merged.upstream_is_ported:
        return respelt  # the fork's other edits are then its own changes, not its port
    return [*respelt, *substitutions_across(merged.profile.difference, language)]


@cached_on_first
def _was_made_everywhere(merged: AuditedMerge, language: Language, each: Substitution) -> bool:
    paths = merged.search("fork", language, each.longest_word)
    left = (path for path in paths if _uses(merged.text("fork", path), each))
    return not any(map(merged.builds_before.is_built, left))


def _substitution_hit(file: MergedFile, each: Substitution, uses: list[re.Match[bytes]]) -> Hit:
    use, text = uses[0], file.text
    old = shown(use[0])
    new = shown(
        text.data[use.start() : use.start(1)] + each.new + text.data[use.end(1) : use.end()]
    )
    lines = [text.line_at(use.start()) for use in uses]
    shown_by = [f"{count(each.times, 'time')}, as in {each.paths[0]}"] if each.times else []
    return Hit(
        "warning",
        file.path,
        lines[0] + 1,
        old,
        f"The fork wrote `{new}` for `{old}` at every earlier use, but not in this new code.",
        "Make the same edit here, or waive this if it does not apply.",
        (*text.quote(lines), *shown_by),
        uses=tuple(text.lines[line] for line in lines),
        remedy=substitute(file.path, text, uses, each.new),
    )
