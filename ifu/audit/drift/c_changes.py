"""Which names a change to a C or C++ file touches, and who uses them."""

import re
from collections.abc import Iterator
from typing import Literal

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Severity
from ifu.port.renames import Rename, Rewrite, prove_rename
from ifu.profile.builds.verdicts import names_header
from ifu.syntax.c_api import HEADERS
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language
from ifu.text.diff import edits
from ifu.text.words import longest_word, words_of

Author = Literal["fork", "upstream"]

_MAYBE_DECLARED = re.compile(
    rb"(?:[\w>*&](?<!return)(?<!else)\s++[*&]*+|[\w>][*&]++|::|[;}]\s*\n\s*+(?=\w+\())"
    rb"(\w++)(?=\s*+(?:[(=;,)\[]|:(?!:)))"
)


def touched_names(old: GuardedSource, new: GuardedSource) -> set[bytes]:
    """Those whose declaration may differ. It takes no parse, and so rules most files out."""
    before, after = (text.data.replace(b"{", b";").split(b";") for text in (old, new))
    went = b";".join(b";".join(before[each.start : each.end]) for each in edits(before, after))
    return set(_MAYBE_DECLARED.findall(b";%s;" % went)) | (words_of(went) - new.words)


@cached_on_first
def written_lines(file: MergedFile, author: Author) -> set[int]:
    """The lines of the result that the other side has never seen."""
    if author == "fork":
        return file.own_line_set
    known = set(file.fork.bare_lines())
    lines = enumerate(file.text.bare_lines() if file.is_changed else ())
    return {at for at, line in lines if line not in known}


def uses_by(file: MergedFile, author: Author, name: bytes) -> list[int]:
    """The offsets of a name in one side's lines that HIP compiles."""
    text, written = file.text, written_lines(file, author)
    lines = ((at, text.line_at(at)) for at in text.find(name))
    return [at for at, n in lines if n in written and text.on_hip(n) and not text.is_include(n)]


def users_of(
    merged: AuditedMerge, home: MergedFile, author: Author, name: bytes
) -> Iterator[tuple[MergedFile, list[int]]]:
    """The files that ROCm builds in which that side may use a name of `home`, and where."""
    near = map(merged.file, merged.search_near("result", "c", name) if author != "fork" else ())
    for user in merged.by_own_word("c")[name] if author == "fork" else near:
        is_reached = user is home or home.path.endswith(HEADERS) or _includes(home, user)
        uses = uses_by(user, author, name) if is_reached or _includes(user, home) else []
        if uses and merged.builds.is_built(user.path):
            yield user, uses


def _includes(file: MergedFile, other: MergedFile) -> bool:
    return any(names_header(written, other.path) for _, written in file.text.includes)


def severity_at(user: MergedFile, offsets: list[int], is_certain: bool) -> Severity:
    """`offsets` are those of the uses that certainly fail."""
    lines = map(user.text.line_at, offsets)
    return "error" if is_certain and not all(map(user.text.is_optional, lines)) else "warning"


def renamed(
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
        Rewrite(file.base.code, merged.text("upstream", merged.moved_to(each) or each).code)
        for each in merged.search_near("base", language, longest_word(name))
        if each != path and each in merged.by_upstream and (file := merged.file(each))
    )
    return prove_rename(name, gained, home, home.old.count(b"\n", 0, at), others)


def advice(rename: Rename | None) -> str:
    return rename.advice if rename else "Use what replaced it, or keep a copy in the fork."
