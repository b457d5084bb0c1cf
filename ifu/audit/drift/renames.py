"""What became of a name that upstream no longer defines, in any language."""

from ifu.audit.view import AuditedMerge
from ifu.port.edits import spliced
from ifu.port.renames import Rename, Rewrite, prove_rename
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language
from ifu.text.words import longest_word, squeeze

NO_SUCCESSOR = "Use what replaced it, or keep a copy in the fork."


def proven_rename(
    merged: AuditedMerge,
    home: Rewrite,
    path: str,
    name: bytes,
    at: int,
    gained: set[bytes],
    language: Language = "c",
) -> Rename | None:
    """What upstream's uses show of the name that `path` defined at this offset."""
    others = (
        _rewrite(file.base, merged.text("upstream", merged.moved_to(each) or each), gained)
        for each in merged.search_near("base", language, longest_word(name))
        if each != path and each in merged.by_upstream and (file := merged.file(each))
    )
    return prove_rename(name, gained, home, home.old.count(b"\n", 0, at), others)


def _rewrite(old: GuardedSource, new: GuardedSource, gained: set[bytes]) -> Rewrite:
    """A function with another name and another body is another function, so it loses its name."""
    others = {
        (each.offset, each.offset + len(name)): b"_"
        for name in (gained if new.language == "c" else ())
        for each in new.declarations(name)
        if each.has_body and each.parameters
        if squeeze(new.code[each.parameters.span.end : each.span.end]) not in squeeze(old.code)
    }
    return Rewrite(old.code, spliced(new.code, others))


def advice(rename: Rename | None) -> str:
    return rename.advice if rename else NO_SUCCESSOR
