"""Upstream's new code that lacks an edit which the fork made everywhere else."""

import re
from collections.abc import Iterator

from ifu.audit.cuda.narrow import left_narrow
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.value import encode
from ifu.port.substitutions import substitute
from ifu.profile.substitutions import Substitution, substitutions_across, substitutions_in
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
            yield from left_narrow(merged, file, widening)
    if file.is_watched and file.language:
        yield from _left_unedited(merged, file, file.language)


def _left_unedited(merged: AuditedMerge, file: MergedFile, language: Language) -> Iterator[Hit]:
    edited = merged.profile.difference.files.get(file.paths.fork)
    own = substitutions_in(edited) if edited else []
    taken: set[int] = set()
    for each in (*own, *_general(merged, language)):
        uses = _uses(file.text, each) if holds(file.arrived, each.longest_word) else []
        uses = [
            use
            for use in uses
            if use.start(1) not in taken and file.is_new_line(file.text.line_at(use.start()))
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


@cached_on_first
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
    learnt = substitutions_across(merged.profile.difference, language)
    return [*respelt, *filter(None, (each.of_name_alone for each in learnt)), *learnt]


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
