"""Settings of the audit."""

from typing import Annotated, Literal

from msgspec import field

from ifu.config.fields import ADDITIVE, Name, Origin, Pattern, Regex, doc
from ifu.model.findings import Severity
from ifu.model.value import Value

CheckName = Literal[
    "markers",
    "syntax",
    "cuda-only",
    "guard-contract",
    "lost-edit",
    "api-drift",
    "twin-arm",
    "duplicate",
    "undefined-name",
    "tuple-length",
    "taken-twice",
    "named-path",
    "requirements",
    "hazard",
    "habit",
    "sources",
    "submodule",
    "pins",
    "header",
    "disabled",
    "unread",
]


class Family(Value, frozen=True):
    name: Annotated[Name, doc("What a finding calls it, such as cuDNN.")]
    names: Annotated[tuple[Name, ...], doc("Its C and C++ names; `*` matches any text.")] = ()
    includes: Annotated[tuple[Name, ...], doc("Its headers; `*` matches any text.")] = ()
    imports: Annotated[tuple[Name, ...], doc("Its Python packages.")] = ()


class Hazard(Value, frozen=True):
    name: Annotated[Name, doc("A hazard replaces an inherited one of the same name.")]
    pattern: Annotated[tuple[Regex, ...], doc("One or more. A match must start in code.")] = ()
    message: Annotated[str, doc("Why it is a risk on ROCm.")] = ""
    fix: Annotated[str, doc("What to do about it.")] = ""
    severity: Annotated[Literal[Severity, "off"], doc("`off` drops an inherited one.")] = "warning"
    paths: Annotated[tuple[Pattern, ...], doc("Default: all C, C++, CUDA and Python files.")] = ()
    strings: Annotated[bool, doc("A match may start in a string or a comment too.")] = False
    fails: Annotated[bool, doc("It is an error where ROCm surely compiles the line.")] = False

    def __post_init__(self) -> None:
        if not self.pattern and self.severity != "off":
            raise ValueError("a hazard needs a `pattern`")


class GuardFolder(Value, frozen=True):
    paths: Annotated[tuple[Pattern, ...], doc("Patterns as in .gitignore.")]
    macros: Annotated[tuple[Name, ...], doc("The guard macros that these files may test.")]


class Companion(Value, frozen=True):
    pin: Annotated[Name, doc("The path of a file or submodule that pins a version.")]
    follower: Annotated[Name, doc("The path that must change whenever that one does.")]


class Waiver(Value, frozen=True):
    reason: Annotated[Name, doc("Why the finding is acceptable.")]
    id: Annotated[str, doc("One finding's id. It survives line shifts, but not a new use.")] = ""
    check: Annotated[CheckName | None, doc("The check whose findings it covers.")] = None
    paths: Annotated[tuple[Pattern, ...], doc("The files whose findings it covers.")] = ()
    contains: Annotated[str, doc("Text in the finding's message or evidence.")] = ""
    origin: Origin = ""

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("a waiver needs a `reason`")
        if not self.id and not (self.check and (self.paths or self.contains)):
            raise ValueError("a waiver needs an `id`, or a `check` with `paths` or `contains`")


class AuditSettings(Value, frozen=True):
    enabled: Annotated[bool, doc("Audit as a stage of `report`, `merge` and `run`.")] = True
    skip: Annotated[tuple[CheckName, ...], doc("Checks that do not run.")] = ()
    waivers: Annotated[tuple[Waiver, ...], ADDITIVE, doc("Findings that are accepted.")] = ()
    cuda_only_paths: Annotated[
        tuple[Pattern, ...], ADDITIVE, doc("Files that ROCm never builds or runs.")
    ] = ()
    upstream_port: Annotated[
        tuple[Name, ...],
        doc("Names, in upstream's top two folder levels, that show it builds for ROCm itself."),
    ] = ()
    hipify_maps: Annotated[
        tuple[Name, ...], ADDITIVE, doc("Paths of JSON files that hold a `custom_map`.")
    ] = ()
    families: Annotated[tuple[Family, ...], ADDITIVE, doc("APIs that HIP does not have.")] = ()
    portable: Annotated[
        tuple[Name, ...], ADDITIVE, doc("CUDA names and headers that are known to work on HIP.")
    ] = ()
    hazards: Annotated[
        tuple[Hazard, ...], ADDITIVE, doc("Patterns to report on lines that are new on HIP.")
    ] = ()
    retired_guards: Annotated[
        dict[Name, Name], doc("Guard macros that the fork has left, and their successors.")
    ] = field(default_factory=dict)
    guard_folders: Annotated[
        tuple[GuardFolder, ...], ADDITIVE, doc("Which guard macros work where. The first wins.")
    ] = ()
    test_lists: Annotated[
        tuple[Pattern, ...], ADDITIVE, doc("The fork's files that list the tests run on ROCm.")
    ] = ()
    companions: Annotated[tuple[Companion, ...], ADDITIVE, doc("Pins that move together.")] = ()
