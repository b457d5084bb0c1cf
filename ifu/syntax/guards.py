"""Guards, and a file as CUDA or HIP sees it. Lines count from 0; ends are exclusive."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from ifu.config.guards import GuardNames, GuardSettings
from ifu.model.caching import cached_on_first
from ifu.model.value import Value, decode, encode
from ifu.syntax.branches import Chain, find_chains
from ifu.syntax.conditions import ONLY_AS_A_CALL, Facts, Truth, evaluate, every, negate
from ifu.syntax.languages import Language
from ifu.syntax.source import Source, code_only, statements_naming
from ifu.text.lines import indent_of, split_lines
from ifu.text.search import holds, occurrences

Platform = Literal["cuda", "hip"]
Side = Literal["both", "cuda", "hip"]

# Undefined on HIP. They are upstream's own tests, not the fork's guards.
CUDA_VERSIONS: dict[Language | None, tuple[str, ...]] = {
    "c": (
        *("__CUDA_ARCH__", "__CUDA_ARCH_LIST__", "CUDA_VERSION", "CUDART_VERSION"),
        *("__NVCC__", "__CUDACC_VER_MAJOR__", "CUDNN_VERSION", "CUDNN_MAJOR"),
        *("__HIP_PLATFORM_NVIDIA__", "__HIP_PLATFORM_NVCC__"),
    ),
    "python": ("torch.version.cuda",),
}
_ASSIGNMENT = re.compile(rb"(\w+)(?:\s*:\s*bool)?\s*=(?!=)(.*)", re.DOTALL)


class Arm(Value, frozen=True):
    condition: str | None  # None for `else`
    head: int  # the line of its `if`, `elif` or `else`
    start: int
    end: int
    on_cuda: Truth  # whether it is taken there; None if that depends on more than the platform
    on_hip: Truth

    @property
    def side(self) -> Side:
        return "hip" if self.on_cuda is False else "cuda" if self.on_hip is False else "both"

    def taken_on(self, platform: Platform) -> Truth:
        return self.on_cuda if platform == "cuda" else self.on_hip


class Guard(Value, frozen=True):
    """An if/else chain that tests the platform."""

    condition: str  # the first one that does
    start: int
    end: int
    arms: tuple[Arm, ...]

    def is_decided_on(self, platform: Platform) -> bool:
        return all(arm.taken_on(platform) is not None for arm in self.arms)


def _as_written(name: str) -> str:
    return f"{name}(" if name == ONLY_AS_A_CALL else name


def guard_names_in(data: bytes, language: Language | None, guards: GuardSettings) -> list[bytes]:
    names = guards.of(language)
    written = (encode(_as_written(name)) for name in names.hip + names.cuda)
    return [name for name in written if holds(data, name)]


def facts_on(
    platform: Platform, names: GuardNames, undefined: Iterable[str] = ()
) -> dict[str, bool]:
    facts = dict.fromkeys(names.hip, platform == "hip") | dict.fromkeys(undefined, False)
    return facts | dict.fromkeys(names.cuda, platform == "cuda")


def find_guards(
    data: bytes, language: Language | None, guards: GuardSettings, cuda_versions: bool = False
) -> tuple[Guard, ...]:
    """Outer guards come before those inside them.

    With `cuda_versions`, tests such as that of `__CUDA_ARCH__` count as guards too.
    """
    return _guards(Source.in_language(language, data), guards, cuda_versions)


@cached_on_first
def _guards(source: Source, guards: GuardSettings, cuda_versions: bool) -> tuple[Guard, ...]:
    data, language = source.data, source.language
    names = guards.of(language)
    cuda = facts_on("cuda", names)
    hip = facts_on("hip", names, CUDA_VERSIONS.get(language, ()) if cuda_versions else ())
    if language is None or not any(holds(data, encode(name)) for name in hip):
        return ()
    if language == "python":
        _add_aliases(data, cuda, hip)
    named = _any_of(hip)
    found = []
    for chain in find_chains(data, language).chains:
        conditions = (branch.condition or "" for branch in chain.branches)
        if condition := next(filter(named.search, conditions), None):
            arms = _arms(chain, language, cuda, hip)
            found.append(Guard(condition, arms[0].head, chain.end, arms))
    return tuple(found)


def _any_of(facts: Facts) -> re.Pattern[str]:
    names = "|".join(re.escape(_as_written(name)) for name in facts)
    return re.compile(rf"\b(?:{names})(?:\b|(?<=\())")


def _add_aliases(data: bytes, cuda: dict[str, bool], hip: dict[str, bool]) -> None:
    """Names that are set once, to a test of the platform: `on_rocm = torch.version.hip`."""
    names = re.compile(encode(_any_of(hip).pattern))
    for statement in statements_naming(data, map(encode, hip)):
        if (found := _ASSIGNMENT.match(statement.code)) and names.search(found[2]):
            truths = [evaluate(decode(found[2]), "python", facts) for facts in (cuda, hip)]
            once = len(re.findall(rb"%s\s*(?::\s*bool\s*)?[|&]?=(?!=)" % found[1], data)) == 1
            if once and set(truths) == {True, False}:
                cuda[decode(found[1])], hip[decode(found[1])] = map(bool, truths)


def _arms(chain: Chain, language: Language, cuda: Facts, hip: Facts) -> tuple[Arm, ...]:
    taken: list[list[Truth]] = []
    for facts in (cuda, hip):
        reached: Truth = True
        taken.append([])
        for branch in chain.branches:
            holds = branch.condition is None or evaluate(branch.condition, language, facts)
            taken[-1].append(every([reached, holds]))
            reached = every([reached, negate(holds)])
    return tuple(
        Arm(*branch, *truths) for branch, *truths in zip(chain.branches, *taken, strict=True)
    )


def line_sides(
    data: bytes, language: Language | None, guards: GuardSettings, cuda_versions: bool = False
) -> list[Side]:
    """Which platforms see each line. A guard's own lines count as the code around it."""
    count = occurrences(data, b"\n") + (data[-1:] not in (b"", b"\n"))
    sides: list[Side] = ["both"] * count
    for guard in find_guards(data, language, guards, cuda_versions):
        if sides[guard.start] == "both":
            for arm in guard.arms:
                sides[arm.start : arm.end] = [arm.side] * (arm.end - arm.start)
    return sides


def view(data: bytes, language: Language | None, guards: GuardSettings, side: Platform) -> bytes:
    """The file with the other platform's lines blanked, so line numbers stay and it still parses.

    C and CMake lose the guards that the platform decides. A blanked Python arm keeps a `pass`.
    On HIP, `__CUDA_ARCH__` and `CUDA_VERSION` are undefined.
    """
    found = find_guards(data, language, guards, side == "hip")
    if not found:
        return data
    lines = split_lines(data)
    blank = [False] * len(lines)
    stubs: dict[int, bytes] = {}
    for guard in found:
        if blank[guard.start]:
            continue
        if language != "python" and guard.is_decided_on(side):
            blank[guard.start : guard.end] = [True] * (guard.end - guard.start)
        for arm in guard.arms:
            gone = arm.taken_on(side) is False
            blank[arm.start : arm.end] = [gone] * (arm.end - arm.start)
            if gone and language == "python":
                stubs |= _stub(lines, arm, first=arm is guard.arms[0])
    return b"".join(
        stubs.get(number, b"") + line[len(line.rstrip(b"\r\n")) :] if blank[number] else line
        for number, line in enumerate(lines)
    )


def _stub(lines: list[bytes], arm: Arm, first: bool) -> dict[int, bytes]:
    if arm.start == arm.end:
        return {}
    indent = indent_of(lines[arm.head])
    if arm.start > arm.head:
        return {arm.start: indent + b"    pass"}
    head = b"else" if arm.condition is None else b"if False" if first else b"elif False"
    return {arm.start: indent + head + b": pass"}


def open_brackets(data: bytes, guards: GuardSettings) -> list[tuple[int, ...]]:
    """How many braces and parentheses C leaves open, on CUDA and on HIP."""
    lines = split_lines(code_only(data, "c"))
    chains = find_chains(data, "c").chains
    arms = {guard.start: guard.arms for guard in find_guards(data, "c", guards)}
    counts = []
    for platform in get_args(Platform):
        seen = list(lines)
        for chain in chains:
            guarded = arms.get(chain.branches[0].head, ())
            # Of the arms that may be taken, any one will do.
            possible = (n for n, arm in enumerate(guarded) if arm.taken_on(platform) is not False)
            taken = next(possible, None) if guarded else 0
            for number, (_, _, start, end) in enumerate(chain.branches):
                if number != taken:
                    seen[start:end] = [b""] * (end - start)
        code = b"".join(seen)
        counts.append(tuple(code.count(pair[0]) - code.count(pair[1]) for pair in (b"{}", b"()")))
    return counts


def unbalanced_on(data: bytes, parents: Iterable[bytes], guards: GuardSettings) -> str:
    """The platform, if any. Macros can leave brackets open, so either parent's count will do."""
    found = open_brackets(data, guards)
    known = [open_brackets(parent, guards) for parent in parents] if any(map(any, found)) else []
    for index, counts in enumerate(found):
        if any(counts) and all(each[index] != counts for each in known):
            return ("CUDA", "HIP")[index]
    return ""
