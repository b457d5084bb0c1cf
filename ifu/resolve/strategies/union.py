"""Merge lists entry by entry: the base, plus both sides' additions, less both sides' removals."""

import re
from functools import partial

from msgspec.structs import replace

from ifu.model.conflicts import Declined
from ifu.model.sides import Sides
from ifu.resolve.context import Answer, HunkSite, Offer, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.gates.lists import list_doubt
from ifu.resolve.gates.order import moves_in_removed_line
from ifu.resolve.methods.list_merge import Clash, merge_lists
from ifu.syntax.lists import IMPORTS, INCLUDES, ListKind, list_at
from ifu.syntax.source import code_only
from ifu.text.lines import BOM, line_end

_CLOSING = re.compile(rb'(?<=[\w"])\)(?=\r?\n\Z)')
# The last entry, unless a comment follows it.
_LAST_ENTRY = re.compile(rb'(?m)^[^#\n]*[\w"](?=\r?\n\Z)')


def on_hunk(site: HunkSite) -> Answer:
    file = site.file
    if any(arm.startswith(BOM) for arm in site.hunk):
        return _with_bom(site)
    if file.language == "cmake" and all(_CLOSING.search(code_only(a, "cmake")) for a in site.hunk):
        return _with_closing_bracket(site)
    site, head, tail = _whole_entries(site)
    if (kind := _kind(site, head)) is None:
        return ()
    base, fork, upstream = map(kind.read, site.hunk)
    if base is None or fork is None or upstream is None:
        return ()
    if not any(item.is_entry for item in (*base, *fork, *upstream)):
        return ()
    lists = Sides(base, fork, upstream)
    try:
        merged = merge_lists(lists, _starts_file(site), is_code=kind in (IMPORTS, INCLUDES))
    except Clash as clash:
        return Declined(f"Both sides changed the entry for `{clash}`.")
    texts, end = [item.text for item in merged.items], line_end(file.sides.upstream)
    text = b"".join([*(t if t.endswith(b"\n") else t + end for t in texts[:-1]), *texts[-1:]])
    if not (text.startswith(head) and text[len(head) :].endswith(tail)):
        return Declined("The merged list cannot keep the lines around the hunk.")
    doubt = merged.doubt or combining.first_doubt(
        site,
        text,
        partial(list_doubt, kind, lists),
        moves_in_removed_line,
        combining.other_hunks_collide,
        combining.adds_cuda_names,
        combining.parallel_work,
        combining.fork_keeps_its_own,
    )
    text = text[len(head) : len(text) - len(tail)]
    return [Offer(text, "Both sides' entries, without those that either removed.", doubt, True)]


def breaks_list(site: HunkSite, text: bytes) -> str:
    """A gate for results that were found by tokens, which see no entries in a list."""
    site, head, tail = _whole_entries(site)
    if (kind := _kind(site, head)) is None:
        return ""
    found = [_entries(kind, each) for each in (*site.hunk, head + text + tail)]
    if len(lists := [each for each in found if each is not None]) < len(found):
        return ""
    base, fork, upstream, result = lists
    if result != (fork & upstream) | ((fork | upstream) - base):
        return (
            "It keeps an entry that one side removed from this list, or lacks one that was added."
        )
    return ""


def _entries(kind: ListKind, text: bytes) -> set[tuple[bytes, ...]] | None:
    if (items := kind.read(text)) is None:
        return None
    keys = {(i.key, name) for i in items if i.is_entry for name in i.names or (b"",)}
    return {*keys, *((subject,) for subject, _ in kind.claims(text))}


def _kind(site: HunkSite, head: bytes) -> ListKind | None:
    """Another hunk may hold the command or keyword that the entries follow, so both sides count."""
    file, lead = site.file, b"" if head else site.lead
    if site.before.endswith((b"\\\n", b"\\\r\n")) and file.language != "python":
        return None
    fork = list_at(file.path, file.completed.fork, site.line.fork, lead)
    upstream = list_at(file.path, file.completed.upstream, site.line.upstream, lead)
    return fork if fork == upstream else None


def _starts_file(site: HunkSite) -> bool:
    """Only comments come before the hunk."""
    return site.index <= 1 and not code_only(site.before, site.file.language).strip()


def _with_bom(site: HunkSite) -> Answer:
    """A byte order mark belongs to the file, not to the entry that happens to be first."""
    base, fork, upstream = (arm.startswith(BOM) for arm in site.hunk)
    answer = on_hunk(site.with_hunk(site.hunk.map(lambda arm: arm.removeprefix(BOM))))
    if isinstance(answer, Declined) or not (upstream if fork == base else fork):
        return answer
    return [replace(offer, text=BOM + offer.text) for offer in answer]


def _with_closing_bracket(site: HunkSite) -> Answer:
    """The last entry carries the list's `)`, which goes to whichever ends up last."""
    answer = on_hunk(site.with_hunk(site.hunk.map(lambda arm: _CLOSING.sub(b"", arm))))
    if isinstance(answer, Declined):
        return answer
    closed = ((offer, _LAST_ENTRY.subn(rb"\g<0>)", offer.text)) for offer in answer)
    return [replace(offer, text=text) for offer, (text, count) in closed if count]


def _whole_entries(site: HunkSite) -> tuple[HunkSite, bytes, bytes]:
    """Widen a hunk inside an import's parentheses, or a submodule's section, to all of it."""
    head = tail = b""
    if site.file.path.endswith(".gitmodules"):
        if not all(arm.startswith(b"[") for arm in site.hunk if arm):
            head = site.before[site.before.rfind(b"[submodule ") :]
        tail = site.after.partition(b"[submodule ")[0]
    elif site.file.language == "python":
        if site.lead.lstrip().startswith(b"from ") and site.before.endswith(site.lead):
            head = site.lead
        if (head + site.hunk.upstream).count(b"(") > site.hunk.upstream.count(b")"):
            tail = site.after[: site.after.find(b"\n", site.after.find(b")")) + 1]
    wide = site.with_hunk(site.hunk.map(lambda arm: head + arm + tail)) if head or tail else site
    return wide, head, tail


STRATEGY = Strategy(
    "union", on_hunk, points=2, is_local=True, rewrites=True, combines=True, knows_code=True
)
