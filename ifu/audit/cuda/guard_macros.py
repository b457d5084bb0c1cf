"""New guards that test a macro which the fork has retired, or does not use in that folder."""

from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import Prefix

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.config.paths import matches
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit, Severity
from ifu.model.value import decode, encode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import language_of
from ifu.text.paths import folders_above

# With fewer guards than this in a folder, their agreement may be chance.
_FEWEST_GUARDS = 3
# The compiler defines these, so they work in any folder.
_COMPILERS = ("__HIPCC__", "__HIP__", "__HCC__")


def wrong_macros(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language != "c" or not file.is_watched:
        return
    if file.is_blended:
        yield from _misspelt(file, [each for each in _macros(merged) if each not in _COMPILERS])
    for macro, lines in _tests(merged, file.text).items():
        if not lines or macro in _COMPILERS or len(lines) <= len(_tests(merged, file.fork)[macro]):
            continue
        if merged.upstream_is_ported and len(lines) <= len(_tests(merged, file.upstream)[macro]):
            continue
        if verdict := _judge(merged, file, macro):
            severity, why, right = verdict
            message, fix = f"A new guard tests `{macro}`, {why}.", f"Test `{right}` instead."
            yield Hit(
                severity, file.path, lines[0] + 1, macro, message, fix, file.text.quote(lines)
            )


def usual_macro(merged: AuditedMerge, file: MergedFile) -> str:
    """The ROCm guard that the fork tests in this file, or else in the nearest of its files."""
    paths = sorted(merged.by_fork, key=lambda path: -Prefix.similarity(path, file.paths.fork))
    for text in (merged.text("fork", path) for path in paths if language_of(path) == "c"):
        used = Counter({name: len(text.find(encode(name))) for name in merged.profile.guards.c.hip})
        if used.total():
            return used.most_common(1)[0][0]
    return ""


def _macros(merged: AuditedMerge) -> list[str]:
    return list(dict.fromkeys((*merged.profile.guards.c.hip, *merged.settings.retired_guards)))


def _tests(merged: AuditedMerge, text: GuardedSource) -> dict[str, list[int]]:
    """The lines that test each macro alone: beside another one it does no harm."""
    macros = _macros(merged)
    found: dict[int, list[str]] = {}
    for macro in macros:
        for line in set(map(text.line_at, text.find(encode(macro)))):
            if text.is_condition(line):
                found.setdefault(line, []).append(macro)
    return {m: sorted(n for n, named in found.items() if named == [m]) for m in macros}


@cached_on_first
def _habits(merged: AuditedMerge) -> dict[str, Counter[str]]:
    """How often the fork's own files test each macro, under each folder."""
    counts: dict[str, Counter[str]] = {}
    for path in merged.by_fork:
        if merged.file(path).language == "c":
            tests = _tests(merged, merged.text("fork", path))
            used = Counter({macro: len(lines) for macro, lines in tests.items()})
            for folder in folders_above(path):
                counts[folder] = counts.get(folder, Counter()) + used
    return counts


def _misspelt(file: MergedFile, macros: list[str]) -> Iterator[Hit]:
    """By case or underscores. No compiler minds, as the macro is just undefined."""
    right = {_letters(encode(macro)): macro for macro in macros}
    for word in sorted(file.own_words):
        macro = right.get(_letters(word))
        if macro and decode(word) not in macros and not file.fork.has_word(word):
            text = file.text
            if lines := [n for n in map(text.line_at, file.own_uses(word)) if text.is_condition(n)]:
                message = f"A new guard tests `{decode(word)}`, which looks misspelt."
                fix = f"Test `{macro}` instead."
                quoted = text.quote(lines)
                yield Hit("warning", file.path, lines[0] + 1, decode(word), message, fix, quoted)


def _letters(name: bytes) -> bytes:
    return name.replace(b"_", b"").upper()


def _judge(merged: AuditedMerge, file: MergedFile, macro: str) -> tuple[Severity, str, str] | None:
    settings, habits = merged.settings, _habits(merged)
    if macro in settings.retired_guards:
        # Upstream's files count too, since it may have taken the fork's guards in.
        files = Counter(
            {m: len(list(merged.search("fork", "c", encode(m)))) for m in _macros(merged)}
        )
        everywhere = habits.get("", Counter())
        if all(each[macro] * 2 <= each.total() - each[macro] for each in (everywhere, files)):
            return "error", "which is retired", settings.retired_guards[macro]
    for rule in settings.guard_folders:
        if matches(rule.paths, file.path):
            if macro in rule.macros or not rule.macros:
                return None
            return "error", "which this folder's build does not define", rule.macros[0]
    for folder in folders_above(file.path):
        used = habits.get(folder, Counter())
        if used[macro]:
            return None
        if used.total() >= _FEWEST_GUARDS:
            return "warning", f"which the fork never uses in {folder}/", used.most_common(1)[0][0]
    return None
