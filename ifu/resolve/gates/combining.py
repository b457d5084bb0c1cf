"""Reasons why two edits that fit together as text may not fit together as code."""

import re

from ifu.model.caching import cached_on_first
from ifu.model.sides import FORK, SIDE_NAMES
from ifu.model.value import decode
from ifu.profile.cuda_names import UNTRANSLATED_LIBRARY
from ifu.resolve.context import ConflictedFile, Gate, HunkSite
from ifu.resolve.gates.heads import edits_reshaped_function
from ifu.resolve.gates.meaning import (
    edits_replaced_call,
    enters_ternary,
    follows_jump,
    is_too_large,
    regroups,
)
from ifu.resolve.gates.order import doubles_line, moves_code, revives_moved_line
from ifu.resolve.gates.values import mixes_version, revalues_renamed_key, splits_download
from ifu.resolve.history import HABIT
from ifu.syntax.guards import guard_names_in
from ifu.syntax.tokens import INDENT
from ifu.text.diff import edits, similarity
from ifu.text.words import names_in

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:if|el|endif)")
_CONDITIONAL = re.compile(rb"(?im)^[ \t]*(?:@|(?:if|elif|elseif|and|or)\b).*")
_FUNCTION_HEAD = re.compile(rb"(?m)^(?:[ \t]*def .*|\w.*\(.*)")
_COINED = re.compile(rb"[A-Za-z]_+[A-Za-z0-9]|[a-z][A-Z0-9]")

_SMALL_CLASH = 3  # lines
OTHERS_COLLIDE = "Other hunks of this file need a person, and their answers may change this one."


def first_doubt(site: HunkSite, text: bytes, *gates: Gate) -> str:
    return next(filter(None, (gate(site, text) for gate in gates)), "")


def uses_removed_name(site: HunkSite, text: bytes) -> str:
    """One side took a name out of the whole file, and the other side's lines still use it."""
    names = site.file.names
    used = site.code_names(text) & names.base
    gone = site.code_names(site.hunk.base) - used
    for side in SIDE_NAMES:
        removed = (used | gone).difference(names[side])
        for name in sorted(n for n in removed if n in used or n in site.file.clean_names):
            return (
                f"{side.subject} no longer has `{decode(name)}` in this file, but the result does."
            )
    return ""


def uses_removed_local(site: HunkSite, text: bytes) -> str:
    """Upstream took a name out of this function, and the fork's lines still use it."""
    gone = site.code_names(site.hunk.base) - names_in(site.hunk.upstream)
    own = site.code_names(b"".join(site.added[FORK])) & site.code_names(text)
    has_head = _FUNCTION_HEAD.search(site.hunk.base)
    function = b"" if has_head else site.before
    function = function[max((h.start() for h in _FUNCTION_HEAD.finditer(function)), default=0) :]
    for name in sorted((gone & own) - names_in(function)):
        is_parameter = has_head and name in names_in(has_head[0])
        if is_parameter or re.search(rb"\b%s\s*=(?!=)" % name, site.hunk.base):
            return f"Upstream no longer sets `{decode(name)}` here, but the fork's lines use it."
    return ""


def changes_structure(site: HunkSite, text: bytes) -> str:
    """One side took away the braces or the comma that the other side's new line relies on."""
    base = site.keys.base
    for side in SIDE_NAMES:
        own = site.keys[side]
        lost_braces = site.file.language == "c" and any(
            own.count(k) < base.count(k) for k in (b"{", b"}")
        )
        lost_comma = base[-2:-1] == [b","] != own[-2:-1] and len(own) > 1
        if site.added[side.other] and (lost_braces or lost_comma):
            return f"{side.subject} removed braces or a comma next to the other side's lines."
    return ""


def coined(names: set[bytes]) -> set[bytes]:
    """The names that are no plain words or keywords, which turn up on both sides by chance."""
    return set(filter(_COINED.search, names))


@cached_on_first
def shared_names(file: ConflictedFile) -> tuple[list[bytes], float]:
    """The names that both sides brought into the file, and their share of the fork's new names."""
    base, fork, upstream = file.names
    new = coined(fork - base)
    shared = sorted(new & upstream, key=lambda name: (-len(name), name))
    return shared, len(shared) / (len(new) or 1)


def parallel_work(site: HunkSite, text: bytes) -> str:
    shared, share = shared_names(site.file)
    if share > 0.1:
        return f"Both sides added `{decode(shared[0])}`: they may have solved one problem twice."
    return ""


def holds_guard(site: HunkSite, text: bytes) -> str:
    file, written = site.file, b"".join(site.added[FORK])
    is_directive = file.language == "c" and _DIRECTIVE.search(written)
    # An `if` or a `skipif` governs the lines after it. A ternary governs none.
    tests = b" ".join(_CONDITIONAL.findall(written))
    if is_directive or guard_names_in(tests, file.language, file.guards):
        return "The fork's lines hold a guard, and upstream's edit may belong on either side of it."
    return ""


def adds_cuda_names(site: HunkSite, text: bytes) -> str:
    new = site.code_names(site.hunk.upstream) - names_in(site.hunk.base)
    if found := UNTRANSLATED_LIBRARY.search(b" ".join(sorted(new))):
        return f"Upstream's lines add `{decode(found[0])}`, which ROCm may lack."
    return ""


def lost_anchor(site: HunkSite, text: bytes) -> str:
    """One side added lines next to lines that the other deleted or wrote anew."""
    for side in SIDE_NAMES:
        other = site.keys[side.other]
        if site.added[side] and similarity(site.keys.base, other) < 0.6:
            return f"{side.other.subject} rewrote the lines that the other side's edit belongs to."
    return ""


def changes_nesting(site: HunkSite, text: bytes) -> str:
    """In Python, a line added by one side would not follow the other's change of indentation."""
    if site.file.language != "python":
        return ""
    base, *sides = ([key for key in keys if key.startswith(INDENT)] for keys in site.keys)
    changes = [edits(base, side) for side in sides]
    moved = any(e.start < e.end and e.new_start < e.new_end for each in changes for e in each)
    return "One side changed how these lines nest." if moved and all(changes) else ""


def fork_keeps_its_own(site: HunkSite, text: bytes) -> str:
    if site.file.context.history.habits(site.file.path).as_a_rule(FORK) > HABIT:
        return "In earlier merges of these files the fork nearly always kept its own side."
    return ""


def unchecked_language(site: HunkSite, text: bytes) -> str:
    if site.file.language is None:
        return "ifu cannot parse this kind of file, so nothing would catch a bad fit."
    return ""


def other_hunks_collide(site: HunkSite, text: bytes) -> str:
    sizes = [size for index, size in _collisions(site.file).items() if index != site.index]
    return OTHERS_COLLIDE if is_reworked(sizes, len(site.file.sites)) else ""


def is_reworked(clashes: list[int], hunks: int) -> bool:
    """By the lines of each clash. A single small one says nothing about the rest of a file."""
    return 5 * len(clashes) > hunks and (len(clashes) > 1 or clashes[0] > _SMALL_CLASH)


@cached_on_first
def _collisions(file: ConflictedFile) -> dict[int, int]:
    """The hunks in which both sides changed the same tokens, and their sizes in lines."""
    colliding = (site for site in file.sites if site.keys.base[:-1] and not site.by_tokens)
    return {site.index: max(map(len, site.lines)) for site in colliding}


MOVES: tuple[Gate, ...] = (moves_code, doubles_line, revives_moved_line)
MEANING: tuple[Gate, ...] = (
    is_too_large,
    enters_ternary,
    regroups,
    edits_replaced_call,
    follows_jump,
    mixes_version,
    splits_download,
    revalues_renamed_key,
    edits_reshaped_function,
)
COMBINING: tuple[Gate, ...] = (
    uses_removed_name,
    uses_removed_local,
    changes_structure,
    parallel_work,
    holds_guard,
    adds_cuda_names,
    lost_anchor,
    changes_nesting,
    *MOVES,
    unchecked_language,
    other_hunks_collide,
    *MEANING,
    fork_keeps_its_own,
)
