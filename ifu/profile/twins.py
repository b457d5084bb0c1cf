"""Twins: the fork's own files that copy an upstream file, or some of its functions."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import chain

from ifu.config.paths import matches
from ifu.config.profile import TwinSettings
from ifu.model.caching import cached_on_first
from ifu.model.value import Value, decode, encode
from ifu.profile.builds.listing import SOURCES
from ifu.profile.difference import Difference
from ifu.profile.neutral import (
    NeutralCode,
    code_language,
    is_named_for_rocm,
    is_preamble,
    neutral_name,
    neutral_stem,
    says_something,
    telling_keys,
)
from ifu.syntax.c.api import INCLUDE
from ifu.syntax.languages import kind_of
from ifu.text.phrases import some_of
from ifu.text.words import squeezed_lines, words_of

# Unrelated files share a line or two of idiom.
_FEWEST_SHARED = 3
_FEWEST_SHARED_UNNAMED = 8
# A line that more files hold is an idiom.
_MOST_HOLDERS = 3


class Twin(Value, frozen=True):
    path: str
    original: str
    is_whole: bool  # a copy of the file, and not only of `functions`
    functions: tuple[tuple[str, str], ...]  # each one's name here, and in the original
    evidence: str  # empty if the config names the pair
    is_sure: bool  # otherwise its fixes are only proposed


def find_twins(
    difference: Difference, settings: TwinSettings, originals: Iterable[str] | None = None
) -> tuple[Twin, ...]:
    """The twins of these upstream files, or of those that names, includes and edits suggest."""
    search = _TwinSearch(difference)
    given = [(p.twin, p.original) for p in settings.add if difference.entry("fork", p.twin)]
    found = [search.configured(*pair) for pair in given]
    if search.own:
        found += [
            twin
            for twin in search.twins(search.suggested() if originals is None else originals)
            if (twin.path, twin.original) not in given and not _is_denied(settings, twin)
        ]
    return tuple(sorted(found, key=lambda twin: (twin.path, twin.original)))


def inherited_twins(
    difference: Difference, settings: TwinSettings, original: str
) -> Iterator[Twin]:
    """Whole copies for ROCm that upstream itself keeps beside one of its files."""
    folder = posixpath.dirname(original)
    for name in difference.folder("base", folder) if _family(original) == "c" else ():
        path = posixpath.join(folder, name)
        if is_named_for_rocm(name) and _family(name) == "c" and _is_port(path, original):
            twin = _TwinSearch(difference).compare(path, original)
            if twin and twin.is_whole and not _is_denied(settings, twin):
                yield twin


@cached_on_first
def twin_within(base: NeutralCode, fork: NeutralCode, path: str) -> Twin | None:
    """The fork's functions for ROCm beside upstream's, as `forward_hip` is to `forward_cuda`."""
    old = words_of(base.data)
    added = filter(is_named_for_rocm, map(decode, words_of(fork.data) - old))
    # Most such words are HIP's own names, which it takes no parse to rule out.
    wanted = {neutral_name(each) for each in added if not re.match(r"hip[A-Z]|__|[A-Z_]+$", each)}
    if not wanted or wanted.isdisjoint(filter(None, (neutral_name(decode(each)) for each in old))):
        return None
    theirs = {neutral_name(name): name for name in base.functions if not is_named_for_rocm(name)}
    pairs = tuple(
        (name, other)
        for name in fork.functions
        if is_named_for_rocm(name) and name not in base.functions
        if (other := theirs.get(neutral_name(name))) and not _calls(fork, name, other)
    )
    return Twin(path, path, False, pairs, "the names differ by vendor", True) if pairs else None


def _calls(code: NeutralCode, function: str, other: str) -> bool:
    lines = code.uncommented.split(b"\n")
    body = b"\n".join(lines[n] for span in code.functions[function] for n in span[1:])
    return encode(re.split(r"::|\.", other)[-1]) in words_of(body)


def _is_denied(settings: TwinSettings, twin: Twin) -> bool:
    return any(
        matches((each.twin,), twin.path) and matches((each.original,), twin.original)
        for each in settings.deny
    )


def _is_port(path: str, original: str) -> bool:
    is_named = neutral_stem(path) == neutral_stem(original)
    return is_named and is_named_for_rocm(path) and not is_named_for_rocm(original)


def _by_method(names: Iterable[str]) -> dict[bytes, str]:
    """The methods whose own name no other class in the file has."""
    methods = [(neutral_name(re.split(r"::|\.", name)[-1]), name) for name in names]
    counts = Counter(method for method, _ in methods)
    return {method: name for method, name in methods if counts[method] == 1}


def _family(path: str) -> str | None:
    """Only code has twins, and only in its own language."""
    kind = kind_of(path)
    return kind if kind in ("c", "python", "cmake", "cython") else None


class _TwinSearch:
    def __init__(self, difference: Difference) -> None:
        self._difference = difference
        self.own = [p for p, file in difference.files.items() if file.is_added and _family(p)]

    @cached_on_first
    def _code(self, path: str) -> NeutralCode:
        is_original = self._difference.entry("base", path) is not None
        data = self._difference.text("base" if is_original else "fork", path)
        return NeutralCode(data, code_language(path))

    @cached_on_first
    def _all_keys(self, path: str) -> set[bytes]:
        return telling_keys(self._code(path).lines)

    @cached_on_first
    def _function_keys(self, path: str) -> dict[str, set[bytes]]:
        code = self._code(path)
        return {name: telling_keys(code.within(spans)) for name, spans in code.functions.items()}

    def suggested(self) -> Iterator[str]:
        stems = set(map(neutral_stem, self.own))
        for path in self.own:
            stems.update(
                neutral_stem(decode(each)) for each in INCLUDE.findall(self._code(path).data)
            )
        listing = self._difference.listing("base")
        yield from (
            p
            for p in listing
            if _family(p) and (p in self._difference.files or neutral_stem(p) in stems)
        )

    def twins(self, originals: Iterable[str]) -> Iterator[Twin]:
        for path, candidates in self._candidates(originals).items():
            ranked = sorted(candidates, key=lambda each: (-self._likeness(path, each), each))
            # What a closer original explains is no sign of a second one.
            explained: set[bytes] = set()
            for original in ranked:
                if twin := self.compare(path, original, explained):
                    explained |= self._all_keys(original)
                    yield twin

    def _likeness(self, path: str, original: str) -> int:
        shared = len(self._all_keys(path) & self._all_keys(original))
        return shared * (2 if neutral_stem(path) == neutral_stem(original) else 1)

    def _candidates(self, originals: Iterable[str]) -> dict[str, list[str]]:
        """By name, by an include, or by rare lines shared as they stand. No original is parsed."""
        families, difference = set(map(_family, self.own)), self._difference
        originals = [
            each
            for each in originals
            if _family(each) in families
            and difference.entry("fork", each)
            and difference.entry("base", each)
        ]
        lines = {path: self._lines_as_written(path) for path in self.own}
        wanted, holders = set[bytes]().union(*lines.values()), dict[bytes, list[str]]()
        named: dict[bytes, list[str]] = {}
        for original in originals:
            named.setdefault(neutral_stem(original), []).append(original)
            for line in wanted.intersection(squeezed_lines(difference.text("base", original))):
                holders.setdefault(line, []).append(original)
        found = {}
        for path in self.own:
            rare = (
                each for line in lines[path] if len(each := holders.get(line, [])) <= _MOST_HOLDERS
            )
            alike = [o for o, count in Counter(chain(*rare)).items() if count >= _FEWEST_SHARED]
            including = (each for each in originals if self._includes(each, path))
            every = dict.fromkeys([*alike, *named.get(neutral_stem(path), ()), *including])
            found[path] = [each for each in every if _family(each) == _family(path)]
        return found

    def _lines_as_written(self, path: str) -> set[bytes]:
        keys = set(squeezed_lines(self._code(path).uncommented))
        return {key for key in keys if says_something(key) and not is_preamble(key)}

    def _includes(self, original: str, path: str) -> bool:
        """The fork made upstream's file include this source, in place of its own code."""
        edited = self._difference.files.get(original) if path.endswith(SOURCES) else None
        return bool(edited and encode(f'{posixpath.basename(path)}"') in edited.fork)

    def namesakes(self, path: str, original: str) -> tuple[tuple[str, str], ...]:
        """In a back end named after its original, methods pair up whatever their class."""
        ours, theirs = self._code(path).functions, self._code(original).functions
        by_name = {neutral_name(name): name for name in theirs}
        pairs = {
            name: by_name[neutral_name(name)] for name in ours if neutral_name(name) in by_name
        }
        if _is_port(path, original):
            own, other = _by_method(ours), _by_method(theirs)
            pairs = {own[method]: other[method] for method in own if method in other} | pairs
        return tuple(pairs.items())

    def compare(self, path: str, original: str, explained: Set[bytes] = frozenset()) -> Twin | None:
        ours, theirs = self._all_keys(path), self._all_keys(original)
        unexplained = ours - explained
        shared = len(unexplained & theirs)
        is_named = neutral_stem(path) == neutral_stem(original)
        is_port = _is_port(path, original) or self._includes(original, path)
        fewest = 1 if is_port else _FEWEST_SHARED if is_named else _FEWEST_SHARED_UNNAMED
        size = min(len(ours), len(theirs)) if is_named else max(len(ours), len(theirs))
        namesakes = self.namesakes(path, original)
        if shared >= fewest and 2 * shared >= size:
            evidence = f"it holds {shared} of that file's {len(theirs)} distinct lines"
            return Twin(path, original, True, namesakes, evidence, is_named or shared > 2 * fewest)
        if is_port and namesakes and unexplained == ours:
            evidence = f"it is ROCm's counterpart of that file, and also defines {_some(namesakes)}"
            return Twin(path, original, False, namesakes, evidence, len(namesakes) > 1)
        if copies := tuple(self._copied_functions(path, original, unexplained)):
            is_sure = any(pair in namesakes for pair in copies)
            return Twin(path, original, False, copies, f"it copies {_some(copies)}", is_sure)
        return None

    def configured(self, path: str, original: str) -> Twin:
        found = self.compare(path, original)
        functions = found.functions if found else self.namesakes(path, original)
        return Twin(path, original, not found or found.is_whole, functions, "", True)

    def _copied_functions(
        self, path: str, original: str, unexplained: set[bytes]
    ) -> Iterator[tuple[str, str]]:
        theirs, namesakes = self._function_keys(original), dict(self.namesakes(path, original))
        for name, keys in self._function_keys(path).items():
            left = keys & unexplained
            if other := namesakes.get(name):
                shared = len(left & theirs[other])
                if shared >= _FEWEST_SHARED and 2 * shared >= min(len(keys), len(theirs[other])):
                    yield name, other
            elif theirs and len(left & self._all_keys(original)) >= _FEWEST_SHARED_UNNAMED:
                other = max(theirs, key=lambda each: len(left & theirs[each]))
                shared, size = len(left & theirs[other]), max(len(keys), len(theirs[other]))
                if shared >= _FEWEST_SHARED_UNNAMED and 2 * shared >= size:
                    yield name, other


def _some(functions: tuple[tuple[str, str], ...]) -> str:
    return some_of([f"`{name}`" for _, name in functions], 1)
