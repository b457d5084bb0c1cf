"""Which names a change to a C or C++ file touches, and who uses them."""

import re
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.trees import ParentName
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Severity
from ifu.port.renames import Rewrite
from ifu.syntax.c.api import HEADERS
from ifu.syntax.c.uses import function_at
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import edits
from ifu.text.paths import names_header
from ifu.text.words import words_of

_MAYBE_DECLARED = re.compile(
    rb"(?:[\w>*&](?<!return)(?<!else)\s++[*&]*+|[\w>][*&]++|::|[;}]\s*\n\s*+(?=\w+\())"
    rb"(\w++)(?=\s*+(?:[(=;,)\[]|:(?!:)))"
)

_MAYBE_SIGNED = re.compile(
    rb"(?:[\w>*&](?<!return)(?<!else)\s++[*&]*+|::|[;}]\s*\n\s*+)(\w++)\("
    rb"|>\s*(?:struct|class) (\w+)"
)
_NAMESPACE = re.compile(rb"(?m)(?:^|;)[ \t]*namespace [\w:]+\s*;")


def _rewritten(old: GuardedSource, new: GuardedSource) -> Iterator[Rewrite]:
    """Runs of statements, as text. This takes no parse, and so rules most files out."""
    before, after = (text.data.replace(b"{", b";").split(b";") for text in (old, new))
    for start, end, new_start, new_end in edits(before, after):
        runs = (before[start:end], after[new_start:new_end])
        yield Rewrite(*(b";%s;" % b";".join(each) for each in runs))


@cached_on_first
def touched_names(old: GuardedSource, new: GuardedSource) -> set[bytes]:
    """The names whose declaration may differ."""
    changes = list(_rewritten(old, new))
    went = b"".join(each.old for each in changes)
    if _NAMESPACE.search(went + b"".join(each.new for each in changes)):
        went = old.data  # what a namespace holds moves with it
    return set(_MAYBE_DECLARED.findall(went)) | (words_of(went) - new.words)


@cached_on_first
def touched_signatures(old: GuardedSource, new: GuardedSource) -> set[bytes]:
    """The functions and templates whose parameters may differ."""
    went = b"".join(each.old for each in _rewritten(old, new))
    return {function or template for function, template in _MAYBE_SIGNED.findall(went)}


@cached_on_first
def undeclared_names(old: GuardedSource, new: GuardedSource) -> set[bytes]:
    """The names that may have lost a declaration."""
    declared = (map(_MAYBE_DECLARED.findall, each) for each in _rewritten(old, new))
    return {name for was, now in declared for name in was if name not in now}


def written_lines(file: MergedFile, author: ParentName) -> set[int]:
    """The lines of the result that the other side has never seen."""
    if author == "fork":
        return file.own_line_set
    return _unseen(file.text, file.fork) if file.is_changed else set()


@cached_on_first
def _unseen(text: GuardedSource, other: GuardedSource) -> set[int]:
    known = set(other.bare_lines())
    return {at for at, line in enumerate(text.bare_lines()) if line not in known}


def uses_by(file: MergedFile, author: ParentName, name: bytes) -> list[int]:
    """The offsets of a name in one side's lines that HIP compiles."""
    text, written = file.text, written_lines(file, author)
    lines = ((at, text.line_at(at)) for at in text.find(name))
    return [at for at, n in lines if n in written and text.on_hip(n) and not text.is_include(n)]


def users_of(
    merged: AuditedMerge, home: MergedFile, author: ParentName, name: bytes
) -> Iterator[tuple[MergedFile, list[int]]]:
    """The files in which that side may use a name of `home`, and where."""
    near = map(merged.file, merged.search_near("result", "c", name) if author != "fork" else ())
    for user in merged.by_own_word("c")[name] if author == "fork" else near:
        is_reached = user is home or home.path.endswith(HEADERS) or _includes(home, user)
        uses = uses_by(user, author, name) if is_reached or _includes(user, home) else []
        if uses:
            yield user, uses


def _includes(file: MergedFile, other: MergedFile) -> bool:
    return any(names_header(written, other.path) for _, written in file.text.includes)


def is_cut(file: MergedFile, start: int, end: int) -> bool:
    """An open conflict starts or ends between these offsets."""
    first, last = file.text.line_at(start), file.text.line_at(end)
    return any(first <= line <= last for line in file.markers)


def severity_at(user: MergedFile, failing: list[int]) -> Severity:
    """An error if every ROCm build compiles one of the uses that certainly fail."""
    text = user.text

    def is_compiled(at: int) -> bool:
        holder = None if user.path.endswith(HEADERS) else function_at(text, at)
        is_unused = holder and holder.kind == "macro" and len(text.find(holder.name)) == 1
        return not (is_unused or text.is_optional(text.line_at(at)))

    return "error" if any(map(is_compiled, failing)) else "warning"
