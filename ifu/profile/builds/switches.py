"""Which platforms get past a condition in a build file."""

import re
from typing import Literal

from ifu.config.guards import GuardSettings
from ifu.model.value import decode
from ifu.syntax.conditions import Truth, evaluate
from ifu.syntax.guards import Platform

Platforms = frozenset[Platform]
BOTH: Platforms = frozenset(("cuda", "hip"))
CUDA: Platforms = frozenset(("cuda",))
HIP: Platforms = frozenset(("hip",))
NEITHER: Platforms = frozenset()

# `BUILD_HIP` and `is_rocm_pytorch` choose the platform. `USE_HIPBLAS` and `ROCM_PATH` do not.
_SWITCH = re.compile(r"(?i)(\w*_|)(cuda|hip|rocm|amdgpu)(_build|_found|_\w*torch|)")
_VERB = re.compile(r"(?i)(?:^|_)(?:use|using|with|build|enable|is|on)_$")
_COMPARISON = re.compile(
    r"""(?i)["$({]*(\w++)[)}"]*\s*(STREQUAL|MATCHES|==|!=)\s*["']?(cuda|hip|rocm)\b["']?"""
)
_ENVIRONMENT = re.compile(
    r"""(?:(int|bool)\()?(?:os\.)?(?:getenv\(|environ\.get\(|environ\[)\s*["'](\w+)["'][^()\]]*[)\]]"""
    r"""(?(1)\))(?:\.(?:lower|upper|strip)\(\))*"""
    r"""(?:\s*([=!])=\s*["']?(?i:(1|on|true|yes)|(0|off|false|no))\b["']?)?"""
)


class Switches:
    """The configured guards, and the names in one build file that plainly choose the platform."""

    def __init__(
        self, text: bytes, language: Literal["cmake", "python"], guards: GuardSettings
    ) -> None:
        self._language = language
        self._on_hip = _named_switches(text)
        names = guards.of(language)
        self._on_hip |= dict.fromkeys(names.hip, True) | dict.fromkeys(names.cuda, False)
        self._on_cuda = {name: not truth for name, truth in self._on_hip.items()}

    def turned_on_for_hip(self, name: str) -> None:
        """Some builds set CUDA's switch on ROCm too, to share its code."""
        if name in self._on_hip:
            self._on_hip[name] = True

    def split(self, condition: str, reached: Platforms) -> tuple[Platforms, Platforms]:
        """Of those that reach a condition: which may take its arm, and which may pass it by."""
        condition = _COMPARISON.sub(self._as_switch, _ENVIRONMENT.sub(_as_name, condition))
        truths = {platform: self._truth(condition, platform) for platform in reached}
        return (
            frozenset(platform for platform in reached if truths[platform] is not False),
            frozenset(platform for platform in reached if truths[platform] is not True),
        )

    def _truth(self, condition: str, platform: Platform) -> Truth:
        facts = self._on_hip if platform == "hip" else self._on_cuda
        return evaluate(condition, self._language, facts)

    def _as_switch(self, comparison: re.Match[str]) -> str:
        negation = "NOT" if self._language == "cmake" else "not"
        return f" {negation if comparison[2] == '!=' else ''} {_switch_name(comparison)} "


def _as_name(variable: re.Match[str]) -> str:
    """`os.getenv("USE_ROCM", "0") == "1"` is `USE_ROCM`."""
    is_negated = (variable[3] == "!") != bool(variable[5])
    return f"(not {variable[2]})" if is_negated else variable[2]


def _switch_name(comparison: re.Match[str]) -> str:
    return f"{comparison[1]}_is_{comparison[3].lower()}"


def _named_switches(data: bytes) -> dict[str, bool]:
    """Each switch's truth on HIP. ROCm often passes for CUDA, so CUDA's needs a HIP sibling."""
    lines = (line for line in data.split(b"\n") if b"if" in line.lower())
    text = _ENVIRONMENT.sub(_as_name, decode(b"\n".join(lines)))
    names = {*re.findall(r"\w+", text), *map(_switch_name, _COMPARISON.finditer(text))}
    found = [match for name in names if (match := _SWITCH.fullmatch(name))]
    cuda = {match[0]: match[1] for match in found if match[2].lower() == "cuda"}
    # `APP_HIP` could be anything, unless `APP_CUDA` is tested too.
    hip = {
        match[0]: match[1]
        for match in found
        if match[0] not in cuda
        and (_VERB.search(match[1]) or (match[1] + match[3] and match[1] in cuda.values()))
    }
    return dict.fromkeys(hip, True) | {name: False for name in cuda if cuda[name] in hip.values()}
