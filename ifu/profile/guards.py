"""The project's own names for "this is ROCm" and "this is CUDA", with what shows that they are."""

import ast
import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Literal, get_args

from msgspec.structs import replace

from ifu.config.guards import GuardNames, GuardSettings
from ifu.model.value import Value, decode, encode
from ifu.profile.conditions import Condition, GuardLanguage, conditions_in
from ifu.profile.difference import Difference, ForkFile
from ifu.profile.hipify_step import hipify_step, hipify_trace
from ifu.syntax.branches import find_chains
from ifu.syntax.conditions import evaluate
from ifu.syntax.guards import facts_on, line_sides
from ifu.syntax.source import Source
from ifu.text.lines import numbered
from ifu.text.search import holds

Meaning = Literal["hip", "cuda", "skip"]

# Words that say only whether the platform is in use. Any other names a feature: USE_HIP_GRAPHS.
_SWITCH_WORD = re.compile(
    "use|using|is|on|with|for|has|have|build|building|built|enabled?|available|availability|check"
    "|platform|backend|device|target|extension|pytorch|torch|test|amd|gpu"
)
_MEANINGFUL_WORD = re.compile(
    f"{_SWITCH_WORD.pattern}|hip|rocm|cuda|not?|without|dont|skip|disabled?|x?fail|broken|only"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z0-9]+(?![a-z])")
_HIP_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"](?:hip|miopen|rccl|roc[a-z]+/)')
_CUDA_INCLUDE = re.compile(
    rb'#[ \t]*include[ \t]*[<"](?:cu(?:da|dnn|blas|rand|sparse|fft|solver)|nccl)'
)
_PAIRED = re.compile(r"([A-Z0-9]+_(?:USE_|WITH_)?)(CUDA|CUBLAS)")
_ROCM_WORDS = {"CUDA": ("HIP", "ROCM"), "CUBLAS": ("HIPBLAS", "ROCBLAS")}
# A learned name holds in every file, so one such as `enabled` would catch its namesakes.
_DEFINITION = re.compile(
    rb"\n(?: *def (?=\w*\((?:self)?\)))?(?=\w*(?i:hip|rocm|amd|cuda))(\w+) *(?:[:(]|=(?!=))"
)
_MACRO_DEFINITION = rb"(?m)^[ \t]*#[ \t]*define[ \t]+%s(?:[ \t]+1)?[ \t]*(?:/[/*].*)?$"


class LearnedGuard(Value, frozen=True):
    language: GuardLanguage
    name: str
    meaning: Meaning  # true on ROCm alone, true on CUDA alone, or a decorator that skips ROCm
    evidence: str
    is_sure: bool = True  # an unsure one is only shown, for a person to confirm


def learn_guards(
    difference: Difference, known: GuardSettings, denied: tuple[str, ...]
) -> list[LearnedGuard]:
    """Beyond the `known` ones. Each step may rest on what the steps before it found."""
    learned: dict[tuple[GuardLanguage, str], LearnedGuard] = {}
    tested = conditions_in(difference)
    steps = (_by_spelling, _by_pair, _by_includes, _by_definition, _by_contrast, _by_definition)
    for step in steps:
        settings = with_learned(known, list(learned.values()))
        for guard in step(difference, tested, settings):
            names = settings.of(guard.language)
            is_new = meaning_of(guard.name, names) is None and guard.name not in settings.skips
            if is_new and guard.name not in denied:
                key = guard.language, guard.name
                if key not in learned or (guard.is_sure and not learned[key].is_sure):
                    learned[key] = guard
    return sorted(learned.values(), key=lambda each: (each.language, each.meaning, each.name))


def with_learned(known: GuardSettings, learned: list[LearnedGuard]) -> GuardSettings:
    def sure(language: GuardLanguage, meaning: Meaning) -> tuple[str, ...]:
        wanted = (language, meaning, True)
        return tuple(g.name for g in learned if (g.language, g.meaning, g.is_sure) == wanted)

    def joined(language: GuardLanguage) -> GuardNames:
        names = known.of(language)
        return GuardNames(names.hip + sure(language, "hip"), names.cuda + sure(language, "cuda"))

    by_language = {language: joined(language) for language in get_args(GuardLanguage)}
    return replace(known, **by_language, skips=known.skips + sure("python", "skip"))


def meaning_of(name: str, names: GuardNames) -> Meaning | None:
    """A guard also matches after a dot."""
    tails = {name.split(".", dots)[-1] for dots in range(name.count(".") + 1)}
    return "hip" if tails & {*names.hip} else "cuda" if tails & {*names.cuda} else None


def spelt_as(name: str) -> Meaning | None:
    """The platform whose switch this name reads as: APP_USE_HIP, is_rocm_pytorch, BUILD_CUDA."""
    last = name.rpartition(".")[2]
    words = [word.lower() for word in _WORD.findall(last.replace("ROCm", "Rocm"))]
    # A macro or a constant may start with the project's name.
    if last.isupper() and len(words) > 2 and not _MEANINGFUL_WORD.fullmatch(words[0]):
        words = words[1:]
    rest = [word for word in words if not _SWITCH_WORD.fullmatch(word)]
    if len(rest) != 1 or len(words) < 2 or words[1:] in (["device"], ["backend"], ["platform"]):
        return None
    return "hip" if rest[0] in ("hip", "rocm") else "cuda" if rest[0] == "cuda" else None


def _by_spelling(
    difference: Difference, tested: list[Condition], known: GuardSettings
) -> Iterator[LearnedGuard]:
    """Only for ROCm: `tensor.is_cuda` and torch's USE_CUDA hold on ROCm too."""
    for condition in tested:
        for name in condition.switches:
            if spelt_as(name) == "hip":
                evidence = f"its name says so, and {condition.place} tests it"
                yield LearnedGuard(condition.language, name.rpartition(".")[2], "hip", evidence)


def _by_pair(
    difference: Difference, tested: list[Condition], known: GuardSettings
) -> Iterator[LearnedGuard]:
    """`APP_HIP` says too little alone, but not as the alternative to `APP_CUDA`."""
    for condition in tested:
        for found in filter(None, map(_PAIRED.fullmatch, condition.switches)):
            name, prefix = found[0], found[1]
            others = {prefix + word for word in _ROCM_WORDS[found[2]]}
            if spelt_as(name) or re.match("(?i)(?:not?|without|skip|disabled?)_", prefix):
                continue
            for other in sorted(others.intersection(condition.rivals(name))):
                evidence = f"{condition.place} has `{name}` and `{other}` as alternatives"
                yield LearnedGuard(condition.language, other, "hip", evidence)
                yield LearnedGuard(condition.language, name, "cuda", evidence)


def _by_includes(
    difference: Difference, tested: list[Condition], known: GuardSettings
) -> Iterator[LearnedGuard]:
    """A macro that chooses between HIP's headers and CUDA's."""
    for file in difference.written_in("c"):
        if not (_HIP_INCLUDE.search(file.fork) and _CUDA_INCLUDE.search(file.fork)):
            continue
        for chain in find_chains(file.fork, "c").chains:
            arms = [b"\n".join(file.fork_lines[arm.start : arm.end]) for arm in chain.branches]
            shown = [(bool(_HIP_INCLUDE.search(a)), bool(_CUDA_INCLUDE.search(a))) for a in arms]
            if {(True, False), (False, True)} <= set(shown):
                branch = chain.branches[shown.index((True, False))]
                test = branch.condition or ""
                if not test and len(arms) == 2:  # the `#else` of an `#ifndef`
                    branch = chain.branches[0]
                    before, _, test = (branch.condition or "").partition("!")
                    test = "" if before else test
                if found := re.fullmatch(r"(?:defined\W+)?(\w+)\W*", test):
                    evidence = f"{file.path}:{branch.head + 1} includes HIP's headers under it"
                    yield LearnedGuard("c", found[1], "hip", evidence)


def _by_definition(
    difference: Difference, tested: list[Condition], known: GuardSettings
) -> Iterator[LearnedGuard]:
    """A name that is defined once, as a test of the platform or under one."""
    for file in difference.written_in("python"):
        if any(holds(file.fork, encode(name)) for name in known.python.hip):
            yield from _python_definitions(file, known.python)
    macros = {name for each in tested if each.language == "c" for name in each.switches}
    for name in sorted(filter(spelt_as, macros)):
        if meaning_of(name, known.c) is None and (guard := _macro(difference, name, known)):
            yield guard


def _python_definitions(file: ForkFile, names: GuardNames) -> Iterator[LearnedGuard]:
    on_cuda, on_hip = facts_on("cuda", names), facts_on("hip", names)
    source = Source.in_language("python", file.fork)
    for line, _ in numbered(_DEFINITION, b"\n" + file.fork):
        if (at := source.outline.place_at(line)) < 0 or source.statements[at].start != line:
            continue
        block = b"\n".join(source.lines[line : source.outline.end_line(at)])
        if not any(holds(block, encode(name)) for name in on_hip):
            continue
        name, value = _named_value(block)
        settings = re.findall(
            rf"\bdef {name}\b|\n *{name} *(?:: *\w+ *)?=", decode(b"\n" + file.fork)
        )
        if value is None or len(settings) > 1:
            continue
        text, place = ast.unparse(value), f"{file.path}:{line + 1}"
        truths = [evaluate(text, "python", facts) for facts in (on_cuda, on_hip)]
        if set(truths) == {True, False}:
            evidence = f"{place} defines it as `{text}`"
            yield LearnedGuard("python", name, "hip" if truths[1] else "cuda", evidence)
        elif (test := _skip_condition(value)) and evaluate(test, "python", on_hip):
            yield LearnedGuard("python", name, "skip", f"{place} defines it to skip if `{test}`")


def _named_value(block: bytes) -> tuple[str, ast.expr | None]:
    """What a variable is set to, or a function returns, if that is one expression."""
    module = Source.in_language("python", encode(dedent(decode(block)))).module
    match module.body if module else []:
        case [ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value)]:
            return name, value
        case [ast.FunctionDef(name, _, [ast.Return(value)] | [ast.Expr(), ast.Return(value)])]:
            return name, value
    return "", None


def _skip_condition(value: ast.expr) -> str:
    match value:
        case ast.Call(function, [test, *_]) if ast.unparse(function).lower().endswith("skipif"):
            return ast.unparse(test)
    return ""


def _macro(difference: Difference, name: str, known: GuardSettings) -> LearnedGuard | None:
    sides, place = set(), ""
    for file in difference.written_in("c"):
        if holds(file.fork, encode(name)):
            for found in re.finditer(_MACRO_DEFINITION % encode(name), file.fork):
                line = file.fork.count(b"\n", 0, found.start())
                sides.add(line_sides(file.fork, "c", known)[line])
                place = f"{file.path}:{line + 1}"
    if (meaning := spelt_as(name)) and sides == {meaning}:
        return LearnedGuard("c", name, meaning, f"{place} defines it on that platform alone")
    return None


def _by_contrast(
    difference: Difference, tested: list[Condition], known: GuardSettings
) -> Iterator[LearnedGuard]:
    """A CUDA switch that the project sets against a ROCm guard is false on ROCm."""
    on_hip = {
        (each.language, name): each
        for each in tested
        for name in each.switches
        if meaning_of(name, known.of(each.language)) == "hip"
    }
    for condition in tested:
        language = condition.language
        for name in condition.switches:
            if spelt_as(name) != "cuda":
                continue
            # A variable has many namesakes.
            is_distinct = name.isupper() or f"{name}(" in condition.text
            is_distinct &= not is_hipified_switch(difference, language, name)
            if rival := next((n for n in condition.rivals(name) if (language, n) in on_hip), None):
                evidence = f"{condition.place} offers `{rival}` as the alternative"
                yield LearnedGuard(language, name, "cuda", evidence, is_distinct)
            elif twin := next((n for n in _rocm_spellings(name) if (language, n) in on_hip), None):
                # Two questions to one object exclude each other. Two switches may both be on.
                evidence = (
                    f"{condition.place} tests it, and {on_hip[language, twin].place} `{twin}`"
                )
                yield LearnedGuard(language, name, "cuda", evidence, is_distinct and "." in name)


def is_hipified_switch(difference: Difference, language: GuardLanguage, name: str) -> bool:
    """Torch's hipify turns USE_CUDA into USE_ROCM."""
    is_torchs = (language, name) == ("c", "USE_CUDA")
    return is_torchs and bool(hipify_step(difference) or hipify_trace(difference))


def _rocm_spellings(name: str) -> Iterator[str]:
    for word in ("rocm", "hip"):
        yield name.replace("cuda", word).replace("CUDA", word.upper())
