"""Whether the fork's build runs hipify, and the fork's own map for it."""

import json
import re
from collections.abc import Callable

from ifu.model.caching import cached_on_first
from ifu.model.value import decode, encode
from ifu.profile.difference import Difference
from ifu.syntax.languages import kind_of

# Torch's CUDAExtension and its loaders hipify their sources whenever torch is built for ROCm.
_RUNS_HIPIFY = re.compile(rb"(?i:hipify)|\bCUDAExtension\b|cpp_extension(?:\.| import .*\b)load")
_BUILD_KINDS = ("cmake", "make", "starlark", "python", "toml")
_TOOL = re.compile(r"(?i)hipify[\w-]*(?:\.(?:py|cmake|bzl))?(?:/|$)")


@cached_on_first
def hipify_step(difference: Difference) -> str:
    """The line of a build file that runs hipify. Empty if none is found."""
    return _first_mention(difference, lambda p: p == ".gitmodules" or kind_of(p) in _BUILD_KINDS)


@cached_on_first
def hipify_trace(difference: Difference) -> str:
    """Weaker signs of it: a fork that ran hipify once may keep the script that did."""
    if mention := _first_mention(difference, lambda path: kind_of(path) in ("shell", "docker")):
        return mention
    tool = next(filter(_TOOL.search, difference.listing("fork")), None)
    return f"the fork holds {tool}" if tool else ""


def _first_mention(difference: Difference, is_wanted: Callable[[str], bool]) -> str:
    """In the files at the top, which start any build, or in the fork's own."""
    for path in filter(
        is_wanted, dict.fromkeys([*difference.folder("fork", ""), *difference.files])
    ):
        text = difference.text("fork", path)
        if _RUNS_HIPIFY.search(text):
            code = re.sub(rb"(?m)^[ \t]*#.*", b"", text)
            if found := _RUNS_HIPIFY.search(code):
                line = code.count(b"\n", 0, found.start()) + 1
                return f"{path}:{line} has `{decode(found[0])}`"
    return ""


def custom_map(text: bytes) -> dict[bytes, bytes]:
    """A hipify map's fragments of text, and what they become. Empty for any other file."""
    try:
        pairs = json.loads(decode(text))["custom_map"].items()
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
    return {encode(old): encode(new) for old, new in pairs if old and isinstance(new, str)}
