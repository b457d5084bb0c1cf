"""Overrides of what ifu works out about how the fork ports."""

from typing import Annotated, Literal

from msgspec import field

from ifu.config.fields import ADDITIVE, Name, Pattern, doc
from ifu.model.value import Value

Way = Literal["build", "in-place", "aliases", "none"]


class WideningSettings(Value, frozen=True):
    language: Annotated[Literal["c", "python", "cmake"], doc("`c` covers C++ and CUDA.")]
    switch: Annotated[Name, doc("Upstream's switch, such as USE_CUDA.")]
    add: Annotated[str, doc("The switch that goes beside it. Empty: it is never widened.")] = ""


class TwinPair(Value, frozen=True):
    twin: Annotated[Name, doc("The path of the fork's file.")]
    original: Annotated[Name, doc("The path of the upstream file that it follows.")]


class DeniedTwins(Value, frozen=True):
    twin: Annotated[Pattern, doc("The fork's files, as in .gitignore.")]
    original: Annotated[Pattern, doc("The files that they do not follow. Default: any.")] = "*"


class TwinSettings(Value, frozen=True):
    add: Annotated[tuple[TwinPair, ...], ADDITIVE, doc("Twins that the profile misses.")] = ()
    deny: Annotated[tuple[DeniedTwins, ...], ADDITIVE, doc("Pairs that only look alike.")] = ()


class BuildSettings(Value, frozen=True):
    built: Annotated[
        tuple[Pattern, ...], ADDITIVE, doc("Files that ROCm builds or runs. Beats `not_built`.")
    ] = ()
    not_built: Annotated[
        tuple[Pattern, ...], ADDITIVE, doc("Files that ROCm never builds or runs.")
    ] = ()
    generated: Annotated[tuple[Pattern, ...], ADDITIVE, doc("Files that a program writes.")] = ()
    templates: Annotated[
        tuple[Pattern, ...], ADDITIVE, doc("Files that are filled in before they are compiled.")
    ] = ()


class ProfileSettings(Value, frozen=True):
    not_guards: Annotated[
        tuple[Name, ...], ADDITIVE, doc("Names that ifu must not learn as guards.")
    ] = ()
    widenings: Annotated[
        tuple[WideningSettings, ...], ADDITIVE, doc("Conditions that the fork always widens.")
    ] = ()
    translation: Annotated[Way | None, doc("How CUDA's names come to work on ROCm.")] = None
    alias_headers: Annotated[
        tuple[Name, ...], ADDITIVE, doc("The headers that define CUDA's names as HIP's.")
    ] = ()
    spellings: Annotated[
        dict[Name, Name], doc("CUDA names and headers, and what the fork writes for each.")
    ] = field(default_factory=dict)
    own_names: Annotated[
        tuple[Name, ...] | None, doc("CUDA-looking names that are the project's; `*` is any text.")
    ] = None
    twins: Annotated[TwinSettings, doc("The fork's copies of upstream's files.")] = TwinSettings()
    wrappers: Annotated[
        bool, doc("Whether a new source needs a wrapper where most of its neighbours have one.")
    ] = True
    builds: Annotated[BuildSettings, doc("What ROCm builds.")] = BuildSettings()

    def __hash__(self) -> int:
        # A profile is cached by its settings, and `spellings` has no hash.
        return hash(tuple(self.spellings))
