"""The proof that upstream renamed something, in any language."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import span_edits
from ifu.syntax.source import Source
from ifu.text.diff import edits
from ifu.text.words import are_related


class Rewrite(NamedTuple):
    """One file's code, before and after upstream's change."""

    old: bytes
    new: bytes


class Rename(NamedTuple):
    old: bytes
    new: bytes
    followed: int  # how many of upstream's own uses took the new name
    doubt: str = ""

    @property
    def reason(self) -> str:
        return f"Upstream renamed `{decode(self.old)}` to `{decode(self.new)}`."

    @property
    def advice(self) -> str:
        return f"It is {'probably ' if self.doubt else ''}`{decode(self.new)}` now."

    def remedy(self, path: str, data: bytes, offsets: Iterable[int], doubt: str = "") -> Remedy:
        """Rewrites the name at these offsets alone, so the caller leaves namesakes out."""
        changes = {(at, at + len(self.old)): self.new for at in offsets}
        written = span_edits(path, data, changes)
        return Remedy("rename", self.reason, written, self.doubt or doubt)


def prove_rename(
    name: bytes, gained: Collection[bytes], home: Rewrite, line: int, others: Iterable[Rewrite]
) -> Rename | None:
    """What became of the name that `home` defined on this line, counted from 0.

    `gained` are the names of its kind that its scope did not define before. `others` are the rest
    of the files that upstream changed and that held the name.
    """
    if not gained:
        return None
    swaps = _swaps(name, gained, home)
    defined = [new for at, new in swaps if at == line and new]
    uses = Counter(new for at, new in swaps if at != line)
    uses.update(new for each in others for _, new in _swaps(name, gained, each))
    dropped = uses.pop(b"", 0)
    if not uses:
        was = home.old.split(b"\n")[line].strip()
        if dropped or not defined or was.replace(name, defined[0]) not in home.new:
            return None
        doubt = "Only the definition shows it, since upstream has no use of its own."
        return Rename(name, defined[0], 0, doubt)
    # Namesakes vote too, so the definition picks among the names that uses took.
    new = next((each for each in defined if each in uses), None) or uses.most_common(1)[0][0]
    is_weak = dropped > uses[new] or (new not in defined and uses[new] == 1)
    if is_weak and not are_related(name, new):
        return None
    doubt = "Few of upstream's own uses took the new name." if is_weak else ""
    if rivals := ", ".join(f"`{decode(each)}`" for each in uses if each != new):
        doubt = f"Some of upstream's uses became {rivals} instead."
    return Rename(name, new, uses[new], doubt)


def _swaps(name: bytes, gained: Collection[bytes], file: Rewrite) -> list[tuple[int, bytes]]:
    """Each old line that lost the name, and the gained name in its place, if there is one."""
    # A dotted name or a path is one token.
    long = sorted((n for n in (name, *gained) if re.search(rb"\W", n)), key=len, reverse=True)
    token = re.compile(b"|".join([*(rb"%s\b" % re.escape(n) for n in long), rb"\w+|\S"]))
    before, after = (Source.in_language(None, each) for each in file)
    old, new, found = before.lines, after.lines, []
    for hunk in before.edits_to(after):
        if not any(name in line for line in old[hunk.old]):
            continue
        placed = [(at, t) for at in hunk.removed for t in token.findall(old[at])]
        was = [each for _, each in placed]
        now = token.findall(b"\n".join(new[hunk.new]))
        for start, end, new_start, new_end in edits(was, now):
            ends = {end - 1: new_end - 1, start: new_start} if new_start < new_end else {}
            for at in (at for at in range(start, end) if was[at] == name):
                became = now[ends[at]] if at in ends else b""
                found.append((placed[at][0], became if became in gained else b""))
    return found
