"""Reasons why two sides' entries, though they make one list, may not belong together."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from ifu.model.caching import cached_on_first
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName, Sides
from ifu.model.value import decode
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.resolve.gates import combining
from ifu.syntax.lists import EXPORTS, IMPORTS, INCLUDES, ListItem, ListKind, bindings
from ifu.syntax.source import code_only
from ifu.text.diff import squeezed
from ifu.text.search import holds
from ifu.text.words import names_in

_Entries = Sides[list[ListItem]]

_ABOUT_ORDER = re.compile(
    rb"(?i)(?:#|//).*\b(?:first|last|before|after|order\w*|side.effects?|isort|clang-format off)\b"
)
# A linter calls an import unused if it is there only for what it does.
_FOR_EFFECT = re.compile(rb"\s*import\b.*#.*(?:noqa(?!:)|F401|unused-import)")
_HEADER = re.compile(rb"(?i)(?:.*/)?[^./]+|.*\.(?:h|hh|hpp|hxx|cuh)")
_SETS_STATE = re.compile(rb"\s*#\s*(?:define|undef|pragma\s+(?:pack|push_macro|pop_macro))\b")
_INCLUDE_GUARD = re.compile(rb"\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+\1\s*")
_ANY_INCLUDE = re.compile(rb"(?m)^[ \t]*#[ \t]*include\b")


def list_doubt(kind: ListKind, lists: _Entries, site: HunkSite, text: bytes) -> str:
    doubt = _replaced_twice(lists) or _claimed_twice(kind, site) or _upstream_cleared(site, text)
    if kind is IMPORTS:
        doubt = doubt or _needed_import(site, text) or _moved_module(lists)
    if kind is EXPORTS:
        doubt = doubt or _exports_removed_name(site, lists)
    if kind in (IMPORTS, INCLUDES):
        doubt = doubt or _neighbour_moved(site, lists)
        if all(_new(lists, side) for side in SIDE_NAMES):
            doubt = doubt or _remark_on_order(site, lists)
            if kind is INCLUDES:
                doubt = doubt or _ordered_includes(site, lists)
    return doubt


def _new(lists: _Entries, side: SideName) -> list[ListItem]:
    """The entries that only this side has."""
    others = {item.key for item in (*lists.base, *lists[side.other])}
    return [item for item in lists[side] if item.is_entry and item.key not in others]


def _replaced_twice(lists: _Entries) -> str:
    base, fork, upstream = ({item.key for item in side} - {b""} for side in lists)
    if (gone := base - fork - upstream) and (fork ^ upstream) - base:
        return f"Both sides replaced or removed `{decode(min(gone).strip())}`, in different ways."
    return ""


def _claimed_twice(kind: ListKind, site: HunkSite) -> str:
    """The other side's word on the same thing may stand anywhere in the file."""
    base, fork, upstream = (set(kind.claims(arm)) for arm in site.hunk)
    changed = {subject for subject, _ in (base ^ fork) | (base ^ upstream)}
    for subject in sorted(changed & _disputed(site.file, kind)):
        return f"Both sides changed what the file says of `{decode(subject)}`, in different ways."
    return ""


@cached_on_first
def _disputed(file: ConflictedFile, kind: ListKind) -> set[bytes]:
    said: dict[bytes, list[set[bytes]]] = defaultdict(lambda: [set(), set(), set()])
    for number, text in enumerate(file.sides):
        for subject, value in kind.claims(text):
            said[subject][number].add(value)
    return {
        name for name, (base, fork, upstream) in said.items() if base != fork != upstream != base
    }


def _upstream_cleared(site: HunkSite, text: bytes) -> str:
    base, _, upstream = site.lines.map(squeezed)
    gone = len(set(base) - set(upstream))
    if site.added[FORK] and gone >= 2 and combining.lost_anchor(site, text):
        return "Upstream reworked this list, so the fork's entries may have to move or go too."
    return ""


def _moved_module(lists: _Entries) -> str:
    """One side imports more from a module that the other no longer imports from here."""
    base = {item.key: item for item in lists.base}
    for side in SIDE_NAMES:
        kept = {item.key for item in lists[side.other]}
        for key, _, names in lists[side]:
            if key in base and key not in kept and set(names) - set(base[key].names):
                who, module = side.other.subject, decode(key.strip())
                return f"{who} no longer has `{module} import`, which the other extends."
    return ""


def _needed_import(site: HunkSite, text: bytes) -> str:
    """The rest of the file uses an import that goes, or may be settled so as to use none."""
    file, bound = site.file, site.hunk.map(lambda arm: dict(bindings(arm)).keys())
    for name in sorted(bound.base - dict(bindings(text)).keys()):
        if _is_used(file, name):
            return f"One side removed the import of `{decode(name)}`, which is still used."
    for item in IMPORTS.read(site.hunk.base) or ():
        # `import a.b` binds `a`, as other imports may, but only it loads `a.b`.
        module = item.key.split()[-1] if item.key.lstrip().startswith(b"import ") else b""
        if b"." in module and module not in text and holds(file.clean, module + b"."):
            return f"One side removed the import of `{decode(module)}`, which is still used."
    if not file.path.endswith("__init__.py"):
        for name in sorted(bound.fork - bound.base - bound.upstream - file.clean_names):
            if _hunks_naming(file)[name] > 1:
                return f"Only lines that are still in conflict use `{decode(name)}`."
    return ""


def _is_used(file: ConflictedFile, name: bytes) -> bool:
    """Unless the side that took the import from here put it somewhere else."""
    return name in file.clean_names and not all(name in each for each in _bound(file))


@cached_on_first
def _bound(file: ConflictedFile) -> list[set[bytes]]:
    """The names that each side binds at the top level."""
    return [
        {name for name, _ in bindings(text, nested=False)}
        for text in (file.sides.fork, file.sides.upstream)
    ]


@cached_on_first
def _hunks_naming(file: ConflictedFile) -> Counter[bytes]:
    return Counter(name for site in file.sites for name in names_in(b" ".join(site.hunk)))


def _exports_removed_name(site: HunkSite, lists: _Entries) -> str:
    names = site.file.names
    for side in SIDE_NAMES:
        for item in _new(lists, side):
            if item.key in names.base and item.key not in names[side.other]:
                who = side.other.subject
                return f"{who} no longer has `{decode(item.key)}`, which `__all__` names."
    return ""


def _neighbour_moved(site: HunkSite, lists: _Entries) -> str:
    """One side took an entry elsewhere in the file, and the other added one that may need it."""
    base = {item.key for item in lists.base if item.is_entry}
    for side in SIDE_NAMES:
        gone = base - {item.key for item in lists[side]}
        new = {item.key for item in _new(lists, side.other)}
        entries = [item for item in lists[side.other] if item.is_entry]
        for item, neighbour in (*pairwise(entries), *pairwise(reversed(entries))):
            is_left_behind = item.key in gone and neighbour.key in new
            if is_left_behind and item.text.strip() in map(bytes.strip, site.file.lines[side]):
                moved = decode(item.key.strip())
                return f"{side.subject} moved `{moved}`, and its new neighbour may have to follow."
    return ""


def _remark_on_order(site: HunkSite, lists: _Entries) -> str:
    """Both sides added entries, and the text says that their order matters."""
    above = site.before[site.before.rfind(b"\n", 0, -1) + 1 :]
    below = site.after.partition(b"\n")[0]
    new = [item for side in SIDE_NAMES for item in _new(lists, side)]
    if any(map(_ABOUT_ORDER.search, (above, site.hunk.fork, site.hunk.upstream, below))):
        return "Both sides added lines here, and a comment says that their order matters."
    if any(_FOR_EFFECT.match(item.text) for item in new):
        return "Both sides added imports, and one is there for its side effects."
    return ""


def _ordered_includes(site: HunkSite, lists: _Entries) -> str:
    """Both sides added includes, at a place where the order decides what they mean."""
    for item in (*_new(lists, FORK), *_new(lists, UPSTREAM)):
        if not _HEADER.fullmatch(item.key):
            return f"`{decode(item.key)}` is no header, so its place matters."
    above, below = (code_only(text, "c").strip() for text in (site.before, site.after))
    last, next_line = above.rpartition(b"\n")[2], below.partition(b"\n")[0]
    if _SETS_STATE.match(last) and not _INCLUDE_GUARD.fullmatch(above):
        return "A macro that is set above these includes may be meant for only one of them."
    if _SETS_STATE.match(next_line) and b"define" not in next_line:
        return "A macro that is unset below these includes may be meant for only one of them."
    leads = (
        next(item for item in lists[side] if item.is_entry) == _new(lists, side)[0]
        for side in SIDE_NAMES
    )
    if site.index <= 1 and not _ANY_INCLUDE.search(above) and all(leads):
        return "Each side put another include first, and some headers must come first."
    return ""
