"""Overrides of what ifu works out about how the fork ports."""

from typing import Annotated, Literal

from msgspec import field

from ifu.config.fields import ADDITIVE, Name, doc
from ifu.model.value import Value

Way = Literal["build", "in-place", "aliases", "none"]


class WideningSettings(Value, frozen=True):
    language: Annotated[Literal["c", "python", "cmake"], doc("`c` covers C++ and CUDA.")]
    switch: Annotated[Name, doc("Upstream's switch, such as USE_CUDA.")]
    add: Annotated[str, doc("The switch that goes beside it. Empty: it is never widened.")] = ""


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

    def __hash__(self) -> int:
        # A profile is cached by its settings, and `spellings` has no hash.
        return hash(tuple(self.spellings))
