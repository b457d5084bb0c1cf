"""Which of a side's lines the result lacks, and which that a side removed it has all the same."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.sides import FORK, SideName
from ifu.model.value import decode
from ifu.profile.neutral import is_named_for_rocm
from ifu.syntax.duplicates import new_duplicates
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.clauses import Import
from ifu.syntax.source import Source
from ifu.text.diff import Edit, edits
from ifu.text.loss import dropped, revivable
from ifu.text.moves import telling
from ifu.text.search import occurrences
from ifu.text.words import squeeze, squeezed_lines, word_list, words_of

_SUBSTANCE = re.compile(
    rb"(?i)(?!#\s*(?:else|endif)\b|(?:else|endif|pass)\W*$|.*copyright \(c\)).*[a-z0-9]"
)
_TOKEN = re.compile(rb"\w+|[^\w\s\\,'\"]")
_CALLED = re.compile(rb"(\w+)\s*[(<]")
_LIKENESS, _KINSHIP = 80, 60  # percent: the same line edited, and what may be left of it
_MOST_HOLDERS = 6
_NEAR = 3  # lines; git joins conflicts that lie this close
# A generated file can lose thousands of lines. They are listed without a closer look.
_MOST_BYTES_SEARCHED = 200_000_000


class SideLines:
    """One side's version of a merged file, against the base and the result."""

    def __init__(self, merged: AuditedMerge, file: MergedFile, side: SideName) -> None:
        self._merged, self._file, self._is_forks = merged, file, side == FORK
        self.own, self._other = (
            (file.fork, file.upstream) if side == FORK else (file.upstream, file.fork)
        )

    def dropped(self) -> list[int]:
        """The lines that it added, and that the result has in no layout and in no other file."""
        file, own = self._file, self.own
        base, result = file.base, file.text
        if own is result:
            return []
        lines = [
            at
            for at in dropped(*map(_bare, (base, own, self._other, result)))
            if _SUBSTANCE.match(line := _bare(own)[at])
            and _counts(own)[line] > _counts(base)[line]
            and self._edit_of(at, result).end
        ]
        if len(lines) * len(result.data) > _MOST_BYTES_SEARCHED:
            return lines
        relaid = self._only_relaid() if lines else set()
        lines = [at for at in lines if at not in relaid and not self._is_rewrapped(_bare(own)[at])]
        gone = self._without_moved(lines) if lines else set()
        # All guards look alike, so one elsewhere does not show that the guard of these lines moved.
        heads = (g.start for g in own.guards if not gone.isdisjoint(range(g.start, g.end)))
        return sorted(gone.union(set(lines).intersection(heads if gone and self._is_forks else ())))

    def _only_relaid(self) -> set[int]:
        base, own = self._file.base, self.own
        return {
            at
            for start, end, new_start, new_end in _edits(base, own)
            if squeeze(b"".join(base.lines[start:end]))
            == squeeze(b"".join(own.lines[new_start:new_end]))
            for at in range(new_start, new_end)
        }

    def _is_rewrapped(self, line: bytes) -> bool:
        base, result, tokens = self._file.base, self._file.text, _tokens(line)
        if (kept := occurrences(_all_tokens(result), tokens)) <= _counts(result)[line]:
            return False
        before = min(occurrences(_all_tokens(text), tokens) for text in (base, self._other))
        return kept >= before + _counts(self.own)[line] - _counts(base)[line]

    def _without_moved(self, lines: list[int]) -> set[int]:
        merged, home = self._merged, self._file
        left = {at: squeeze(self.own.lines[at]) for at in lines}
        sought = telling(left.values())
        # Code may be wrapped anew as it moves, so its rarest word is sought too.
        index = merged.by_own_word(home.language)
        words = (word_list(self.own.lines[at]) for at in lines if left[at] in sought)
        rarest = (min((index[word] for word in each), key=len, default=[]) for each in words)
        holders = [file for files in rarest if len(files) <= _MOST_HOLDERS for file in files]
        for file in dict.fromkeys(
            [*merged.holders_of(home, sought if self._is_forks else ()), *holders]
        ):
            if file is home or (self._is_forks and not file.is_changed):
                continue
            room = {key: occurrences(_gained(file, self._is_forks), key) for key in left.values()}
            for at, key in list(left.items()) if any(map(room.get, sought)) else ():
                room[key] -= 1
                if room[key] >= 0:
                    del left[at]
        return set(left)

    def is_rewritten(self, line: int) -> bool:
        """Whether what took a dropped line's place has its words, or is a person's new version."""
        file, text, now = self._file, self.own.lines[line], self._in_place(line, self._file.text)
        brought = words_of(text) - words_of(b" ".join(self._in_place(line, file.base)))
        words = words_of(b" ".join(now))
        # A word that the other side renamed everywhere is not lost.
        missing = brought - words - (file.base.words - self._other.words)
        if (brought and not missing) or self._translates(line, now):
            return True
        parents = [_counts(each) for each in (file.fork, file.upstream, file.base)]
        fresh = [each for each in now if not any(each in known for known in parents)]
        if fresh and words_of(text) and not (brought or self._is_forks):
            return True  # upstream only wrapped these words anew, and the fork's edit is among them
        # With only the parents' own words in its place, a missing one was lost and not respelt.
        start, end, *_ = self._edit_of(line, file.text)
        others = [*self._in_place(line, self._other), *self.own.lines[start:end]]
        is_respelt = not missing or not words <= words_of(b" ".join(others))
        return is_respelt and (_is_like(text, fresh) or _shape(text) in map(_shape, fresh))

    def edits_what_is_gone(self, line: int) -> bool:
        """Whether a dropped line only varied a line of the base, of which nothing is left."""
        text, file = self.own.lines[line], self._file
        old, now = self._in_place(line, file.base), self._in_place(line, file.text)
        varied = [each for each in old if _is_like(text, [each])]
        is_gone = varied and not any(_is_like(each, now, _KINSHIP) for each in (text, *varied))
        is_wrapped = any(words_of(each) <= words_of(b" ".join(now)) for each in varied)
        return bool(is_gone and not is_wrapped) or self._translates(line, old)

    def removed_on_purpose(self, lines: list[int]) -> set[int]:
        """Dropped lines that git had merged, and those that share a name of this side's with one.

        If most of the side's lines went, a person may just have taken the other side's file.
        """
        file, own = self._file, self.own
        if 2 * len(lines) > sum(each.end - each.start for each in _edits(own, file.base)):
            return set()
        merged = [line for line in lines if not self._was_in_conflict(line)]
        names = words_of(b" ".join(own.code_lines[line] for line in merged))
        names -= file.base.words | self._other.words | file.text.words
        runs = {self._edit_of(n, file.text) for n in lines if names & words_of(own.lines[n])}
        return {*merged, *(n for n in lines if self._edit_of(n, file.text) in runs)}

    def cherry_picked(self, lines: list[int]) -> set[int]:
        """The fork's lines that upstream wrote too, and has since changed or removed itself."""
        trees, file = self._merged.trees, self._file
        versions = trees.upstreams_versions(file.path)
        trees.prefetch(versions)
        past = {each for v in versions for each in squeezed_lines(trees.read(v.oid) or b"")}
        past -= set(squeezed_lines(file.upstream.data)) - set(squeezed_lines(file.text.data))
        return {line for line in lines if squeeze(self.own.lines[line]) in past}

    def second_copies(self) -> set[int]:
        """The lines of definitions and imports that would be doubled if they were put back."""
        file, own = self._file, self.own
        lines: list[int | bytes] = list(file.text.lines)  # a number is a line of this side's
        for each in reversed(_edits(own, file.text)):
            if each.new_start == each.new_end:
                lines[each.new] = each.removed
        if len(lines) == len(file.text.lines):
            return set()
        texts = [own.lines[each] if isinstance(each, int) else each for each in lines]
        return {
            line
            for each in new_duplicates(file.path, b"\n".join(texts), [file.text.data])
            for span in each.copies or (range(n - 1, n) for n in (each.first, each.line))
            if not is_named_for_rocm(decode(b" ".join(texts[span.start : span.stop])))
            for line in lines[span.start : span.stop]
            if isinstance(line, int)
        }

    def is_imported_still(self, line: int) -> bool:
        """Whether other lines import all that a dropped line of Python did."""
        wanted = {each[:3] for each in _imports_on(self.own, line)}
        return bool(wanted) and wanted <= {each[:3] for each in self._file.text.python.imports}

    def orphans_a_function(self, line: int) -> bool:
        """Whether a dropped line called a new function, which the result has and never calls."""
        text, called = self._file.text, _CALLED.findall(self.own.code_lines[line])
        new = (name for name in called if not self._other.has_word(name))
        return any(len(text.find(name)) == 1 and text.may_declare(name) for name in new)

    def _was_in_conflict(self, line: int) -> bool:
        base, edit = self._file.base, self._edit_of(line, self._file.base)
        start, end = edit.new_start - _NEAR, edit.new_end + _NEAR
        return any(e.start <= end and start <= e.end for e in _edits(base, self._other))

    def gave_way(self, line: int) -> bool:
        """Whether the other side's own version of a dropped line stands in its place."""
        known, base = _counts(self._other), _counts(self._file.base)
        now = [x for x in self._in_place(line, self._file.text) if x in known and x not in base]
        return _is_like(self.own.lines[line], now, _KINSHIP)

    def _translates(self, line: int, others: list[bytes]) -> bool:
        text = self.own.lines[line]
        likest = process.extractOne(text.strip(), others, scorer=fuzz.ratio)
        return bool(likest and is_translation(self._merged, [text], [likest[0]]))

    def _edit_of(self, line: int, other: Source) -> Edit:
        """The edit from this side to another version that holds the line. Empty if none does."""
        found = _edits(self.own, other)
        later = found[bisect_right(found, line, key=lambda edit: edit.end) :][:1]
        return next((edit for edit in later if edit.start <= line), Edit(0, 0, 0, 0))

    def _in_place(self, line: int, other: Source) -> list[bytes]:
        edit = self._edit_of(line, other)
        return _bare(other)[edit.new]

    def place_of(self, line: int) -> int:
        """Where a dropped line would stand in the result, counted from 1."""
        result = self._file.text
        return min(self._edit_of(line, result).new_start + 1, len(result.lines)) if result else 0

    def revived(self) -> list[int]:
        """The result's lines that it removed. Git merges a deletion cleanly with a move."""
        base, result, own = self._file.base, self._file.text, self.own
        gone = (_counts(base).keys() - _counts(own).keys()) & _counts(result).keys()
        back = revivable(filter(_SUBSTANCE.match, gone), *map(_counts, (base, own, self._other)))
        if not back:
            return []
        # Not what was only reformatted, where it stood or elsewhere.
        spellings = {tuple(word_list(line)) for line in _counts(own).keys() - _counts(base).keys()}
        back &= {
            line
            for start, end, new_start, new_end in _edits(base, own)
            for new in [words_of(b" ".join(own.lines[new_start:new_end]))]
            for line in _bare(base)[start:end]
            if not words_of(line) <= new and tuple(word_list(line)) not in spellings
        }
        # Each side's arm of a guard may keep what the other side removed.
        arm = "cuda" if self._is_forks else "hip"
        return [
            n for n, line in enumerate(_bare(result)) if line in back and result.sides[n] != arm
        ]


def _imports_on(text: GuardedSource, line: int) -> list[Import]:
    imports = text.python.imports if text.language == "python" else []
    return [each for each in imports if text.line_at(each.offset) == line]


def has_code(text: GuardedSource, lines: Iterable[int]) -> bool:
    return any(text.code_lines[line].strip(b' \t"') for line in lines)


def is_translation(merged: AuditedMerge, old: list[bytes], new: list[bytes]) -> bool:
    """Whether two texts differ only as CUDA's names and HIP's do. Other checks watch those."""
    texts = {squeeze(text): text for text in map(b"\n".join, (old, new))}.values()
    translated = {squeeze(merged.profile.translation.translated(text)) for text in texts}
    return len(translated) < len(texts)


def _shape(line: bytes) -> bytes:
    """The same for two lines that differ only in their names."""
    return squeeze(re.sub(rb"[A-Za-z_]\w*", b"_", line))


def _is_like(line: bytes, others: list[bytes], least: int = _LIKENESS) -> bool:
    return bool(process.extractOne(line.strip(), others, scorer=fuzz.ratio, score_cutoff=least))


@cached_on_first
def _bare(text: Source) -> list[bytes]:
    return list(text.bare_lines())


@cached_on_first
def _counts(text: Source) -> Counter[bytes]:
    return Counter(_bare(text))


@cached_on_first
def _edits(old: Source, new: Source) -> list[Edit]:
    return edits(_bare(old), _bare(new))


def _tokens(data: bytes) -> bytes:
    """Each between spaces of its own, so that matches neither overlap nor split a word."""
    return b" %s " % b"  ".join(_TOKEN.findall(data))


@cached_on_first
def _all_tokens(text: Source) -> bytes:
    return _tokens(text.data)


@cached_on_first
def _gained(file: MergedFile, since_fork: bool) -> bytes:
    return squeeze(file.arrived if since_fork else file.own)
