"""How CUDA's names come to work on ROCm in this fork."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from ifu.config.guards import GuardSettings
from ifu.config.profile import ProfileSettings, Way
from ifu.model.caching import cached_on_first
from ifu.model.value import encode
from ifu.profile.aliases import AliasHeader, alias_headers, inherited_candidates
from ifu.profile.cuda_names import (
    API_USE,
    declared_names,
    hipified,
    is_cuda_header,
    is_cuda_name,
    regular_spelling,
)
from ifu.profile.difference import Difference, ForkFile
from ifu.profile.hipify_step import custom_map, hipify_step, hipify_trace
from ifu.profile.replacements import NAME, STRUCT, Replacement, replacements_in
from ifu.syntax.branches import find_chains
from ifu.syntax.c.api import INCLUDE
from ifu.syntax.conditions import evaluate
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.guards import CUDA_VERSIONS, view
from ifu.syntax.source import code_only
from ifu.text.paths import folders_above
from ifu.text.phrases import count
from ifu.text.search import holds
from ifu.text.words import are_related, word_list

_ROCMS = re.compile(rb"(?i)hip|roc(?<!proc)|amd|rccl")
_NVIDIAS_SWITCH = re.compile(r"\w*(?:CUDACC|NVIDIA|NVCC)\w*")
_PROSE = (b" ", b'"')  # what `Source.code` has for comments and for strings


class Translation:
    """Each part is worked out on first use.

    `maps` are the paths of the config's hipify maps. `is_own` tells the project's own names.
    """

    def __init__(
        self,
        difference: Difference,
        guards: GuardSettings,
        settings: ProfileSettings,
        maps: tuple[str, ...],
        is_own: Callable[[bytes], bool],
    ) -> None:
        self._difference, self._guards = difference, guards
        self._settings, self._maps, self._is_own = settings, maps, is_own

    @cached_property
    def way(self) -> Way:
        return self._way_and_evidence[0]

    @property
    def evidence(self) -> str:
        return self._way_and_evidence[1]

    @cached_property
    def _way_and_evidence(self) -> tuple[Way, str]:
        if self._settings.translation:
            return self._settings.translation, "the config says so"
        if step := hipify_step(self._difference):
            return "build", step
        # Writing `gpuFree` for `cudaFree` keeps a file fit for both, and so speaks against it.
        rewritten, neutral = self._times_replaced(True), self._times_replaced(False)
        if rewritten > 1 and rewritten > neutral + (left := self._times_left()):
            uses = count(rewritten, "use")
            return "in-place", f"the fork rewrote {uses} in upstream's files, and left {left}"
        headers, trace = self.alias_headers, hipify_trace(self._difference)
        # Beside hipify, a header may cover only what hipify lacks. That is never the runtime.
        if headers and (not trace or any(b"cudaSuccess" in each.aliases for each in headers)):
            return "aliases", f"{headers[0].path} has {count(len(headers[0].aliases), 'name')}"
        if trace:
            return "build", trace
        return "none", "the fork has no hipify step, no alias header and no rewritten calls"

    @cached_property
    def _edited(self) -> list[ForkFile]:
        return [file for file in self._difference.written_in("c") if not file.is_added]

    @cached_property
    def replacements(self) -> list[Replacement]:
        """Every name that the fork replaced in upstream's C, C++ and CUDA files."""
        return replacements_in(self._edited)

    def _times_replaced(self, by_rocms: bool) -> int:
        known = (each for each in self.replacements if hipified(each.old))
        return sum(each.times for each in known if bool(_ROCMS.search(each.new)) == by_rocms)

    def _times_left(self) -> int:
        return sum(times for name, times in self.uses_on_hip.items() if hipified(name))

    @cached_property
    def uses_on_hip(self) -> Counter[bytes]:
        """How often ROCm meets each name in the C files of upstream's that the fork edited."""
        return Counter(name for file in self._edited for name in self._names_on_hip(file.fork))

    def _names_on_hip(self, text: bytes) -> list[bytes]:
        seen = view(text, "c", self._guards, "hip")
        # The view drops the tests of CUDA's version, though ROCm does meet them.
        versions = [name for name in map(encode, CUDA_VERSIONS["c"]) if holds(text, name)]
        return word_list(code_only(seen, "c")) + INCLUDE.findall(seen) + versions

    @cached_property
    def alias_headers(self) -> list[AliasHeader]:
        difference = self._difference
        if self._settings.alias_headers:
            return alias_headers(difference, self._settings.alias_headers)
        own = alias_headers(difference, (file.path for file in difference.written_in("c")))
        if own or hipify_step(difference):
            return own
        return alias_headers(difference, inherited_candidates(difference))

    @cached_property
    def map_paths(self) -> list[str]:
        own = (f.path for f in self._difference.written_in("json") if "hipify" in f.path.lower())
        paths = dict.fromkeys([*self._maps, *own])
        return [path for path in paths if custom_map(self._difference.text("fork", path))]

    @cached_property
    def own_spellings(self) -> dict[bytes, bytes]:
        """What the fork always writes for a CUDA name, where that is not what hipify writes."""
        learned = {
            each.old: each.new
            for each in self.replacements
            if each.new != hipified(each.old) and self._is_own_spelling(each)
        }
        configured = self._settings.spellings.items()
        return learned | {encode(old): encode(new) for old, new in configured}

    def _is_own_spelling(self, replacement: Replacement) -> bool:
        """One replacement may be chance, unless the new name is plainly ROCm's."""
        old, new = replacement.old, replacement.new
        is_cudas = (is_cuda_name(old) or is_cuda_header(old)) and not self._is_own(old)
        is_cudas |= b"cuda" in old.lower() and old.lower() != b"cuda"
        is_rocms = bool(_ROCMS.search(new))
        is_habit = replacement.times > replacement.otherwise + (not is_rocms)
        is_kin = is_rocms or (are_related(old, new) and b"cuda" not in new.lower())
        return is_cudas and is_habit and is_kin and not self.uses_on_hip[old]

    @cached_on_first
    def rewrites(self, path: str) -> bool:
        """The fork is hipified in place, and did not leave this file's CUDA names as they were."""
        if self.way != "in-place":
            return False
        if self._difference.entry("fork", path):
            return not self._has_cuda_names(path) or path in self.rewritten_paths
        # A new file goes the way of its nearest neighbours that show one.
        suffix = posixpath.splitext(path)[1]
        for folder in folders_above(path):
            names = self._difference.folder("fork", folder)
            peers = [posixpath.join(folder, name) for name in names if name.endswith(suffix)]
            done = self.rewritten_paths.intersection(peers)
            left = sum(self._has_cuda_names(each) for each in peers if each not in done)
            if done or left:
                return len(done) >= left
        return True

    @cached_property
    def rewritten_paths(self) -> set[str]:
        return {
            path for each in self.replacements if self.spelling(each.old) for path in each.paths
        }

    @cached_on_first
    def _has_cuda_names(self, path: str) -> bool:
        return any(map(hipified, self._names_on_hip(self._difference.text("fork", path))))

    def spelling(self, name: bytes) -> bytes | None:
        """What this fork would write for a CUDA name or header, if that is known."""
        return self.own_spellings.get(name) or hipified(name)

    def guessed_spelling(self, name: bytes) -> bytes | None:
        """Like `spelling`, with the regular spelling for a name that HIP may not have."""
        return self.spelling(name) or regular_spelling(name)

    def translated(self, text: bytes, more: Mapping[bytes, bytes] = {}) -> bytes:
        """With each name of known spelling translated. `more` wins, such as a twin's own habits."""
        return NAME.sub(lambda found: self._spelt(found[0], more), text)

    def _spelt(self, name: bytes, more: Mapping[bytes, bytes]) -> bytes:
        known = more.get(name) or self.spelling(name)
        return known or (STRUCT + self._spelt(name[len(STRUCT) :], more) if b" " in name else name)

    def translated_lines(
        self, path: str, text: GuardedSource, lines: Iterable[int], more: Mapping[bytes, bytes] = {}
    ) -> Iterator[tuple[int, bytes]]:
        """As the fork would write them in place. Only what ROCm sees, and no namesake."""
        beside = map(encode, self._difference.folder("fork", posixpath.dirname(path)))
        own = declared_names(text.code) - {each.old for each in self.replacements}
        more = {**more, **{name: name for name in (*filter(hipified, beside), *own)}}
        off = text.off_hip.union(*self._nvidias_arms(text))
        for line in lines:
            new, code = text.lines[line], text.code_lines[line]
            spots = reversed([*NAME.finditer(new)]) if line not in off else ()
            for start, end in (each.span() for each in spots):
                mask = code[start : start + 1]
                is_path = mask == b'"' and text.is_include(line)
                if is_path or mask not in _PROSE or self._translates_in(mask):
                    new = new[:start] + self._spelt(new[start:end], more) + new[end:]
            yield line, new

    def _nvidias_arms(self, text: GuardedSource) -> Iterator[range]:
        """The arms under a switch such as `__CUDACC__`, unless the fork translates that too."""
        for chain in find_chains(text.data, "c").chains:
            for branch in chain.branches:
                named = _NVIDIAS_SWITCH.findall(test := branch.condition or "")
                off = {name: False for name in named if not self.spelling(encode(name))}
                if off and evaluate(test, "c", off) is False:
                    yield range(branch.start, branch.end)

    @cached_on_first
    def _translates_in(self, mask: bytes) -> bool:
        """Whether the fork rewrote most CUDA names in comments, or in strings, as hipify does."""
        before, after = Counter[bytes](), Counter[bytes]()
        for file in self._edited:
            for names, text in ((before, file.base), (after, file.fork)):
                code = code_only(text, "c")
                names.update(m[0] for m in API_USE.finditer(text) if code[m.start()] == mask[0])
        left = sum(times for name, times in after.items() if self.spelling(name))
        return sum(times for name, times in before.items() if self.spelling(name)) > 2 * left

    @property
    def why_untranslated(self) -> str:
        """Why ROCm cannot compile a CUDA name that hipify would translate."""
        if self.way == "aliases" and self.alias_headers:
            return f"{self.alias_headers[0].path} has no alias for that"
        if self.way == "in-place":
            return "the fork writes HIP's names in place, and runs no hipify"
        return "nothing in the fork translates CUDA's names"
