"""What the two sides' changes to one C or C++ file break."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ifu.audit.drift.c.bindings import gone_bindings
from ifu.audit.drift.c.calls import was_broken
from ifu.audit.drift.c.changes import touched_names
from ifu.audit.drift.c.classes import new_pure_virtuals, shifted_fields
from ifu.audit.drift.c.headers import dropped_includes, gone_header
from ifu.audit.drift.c.locals import gone_locals
from ifu.audit.drift.c.signatures import resigned_by_fork
from ifu.audit.drift.c.symbols import BaseSymbol
from ifu.audit.file import MergedFile
from ifu.audit.lookups import Keys, indexed
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.syntax.c.api import HEADERS
from ifu.text.quoting import listed, shortened
from ifu.text.words import words_of

_CALLED_OR_ACCESSED = re.compile(rb"(?:\.|->|::)\w++|\b\w++(?=\s*[(<])")


def c_drift(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    """A file that did not compile before either gets one warning for all of it."""
    by_user = defaultdict(list)
    for hit in _breakage(merged, home):
        by_user[hit.path].append(hit)
    for path, hits in by_user.items():
        if line := was_broken(merged, merged.file(path), home):
            names = listed(sorted({hit.subject for hit in hits}))
            yield Hit(
                "warning",
                path,
                hits[0].line,
                home.path,
                f"This file is behind {home.path} in {names}. It cannot have compiled before the "
                f"merge either, because of the call on line {line}.",
                "Bring it up to date, or delete it if nothing builds it.",
                shortened([each for hit in hits for each in hit.evidence[:1]]),
                Cause(home.path),
            )
        else:
            yield from hits


def _breakage(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    yield from resigned_by_fork(merged, home)
    yield from gone_locals(merged, home)
    yield from dropped_includes(merged, home)
    change = merged.by_upstream.get(home.path)
    if not change or not change.old:
        return
    if not change.new:
        yield from gone_header(merged, home.path)
    yield from gone_bindings(merged, home)
    now = merged.file(home.path if change.new else merged.moved_to(home.path) or home.path)
    if not (home.path.endswith(HEADERS) or now.is_carried) or not merged.index(_relied_on):
        return
    old, new = home.base, merged.text("upstream", now.path)
    yield from new_pure_virtuals(merged, now, old, new)
    yield from shifted_fields(merged, now, old, new)
    for name in sorted(merged.index(_relied_on).among(touched_names(old, new))):
        for symbol in {each.owner: each for each in reversed(old.declarations(name))}.values():
            yield from BaseSymbol(merged, home, now, symbol).breakage()


@indexed
def _relied_on(file: MergedFile) -> Keys:
    """The words of the fork's own lines, less the plain ones that upstream's file has too."""
    if not (file.language == "c" and file.own_lines):
        return set()
    called = words_of(b" ".join(_CALLED_OR_ACCESSED.findall(file.own)))
    return called | (file.own_words - file.upstream.words)
