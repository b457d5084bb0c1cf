"""What a person's `fork`, `upstream`, number or text means for one conflict."""

import re

from ifu.model.conflicts import Candidate, Conflict
from ifu.model.errors import UsageError
from ifu.model.objects import is_binary
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.text.lines import BOM, line_end

# Their content cannot be edited into a mix of the two sides, so any version is a choice.
OPAQUE_KINDS = ("binary", "symlink", "submodule")
TYPED = "edited"  # in place of a strategy's name


def chosen(conflict: Conflict, take: str) -> Candidate:
    candidates = conflict.decision.candidates
    if take in SIDE_NAMES:
        if conflict.whole:
            return Candidate(take, "", entries=conflict.whole.taking(SideName(take)))
        if conflict.hunk:
            return Candidate(take, "", conflict.hunk[SideName(take)])
        raise UsageError(
            f"{conflict.path}:{conflict.line} has incomplete markers, so its sides are unknown.",
            "Remove the markers in an editor, and commit.",
        )
    if take.isdecimal() and 1 <= int(take) <= len(candidates):
        return candidates[int(take) - 1]
    numbers = f", or a candidate's number up to {len(candidates)}" if candidates else ""
    raise UsageError(
        f"Conflict {conflict.id} has no choice `{take}`.", f"Take fork or upstream{numbers}."
    )


def typed(conflict: Conflict, text: bytes) -> Candidate:
    """Someone's own text for a hunk, with the hunk's line ends and byte order mark."""
    if (hunk := conflict.hunk) is None:
        raise UsageError(
            f"Conflict {conflict.id} has no hunk that a text could replace.",
            "Take fork or upstream, or edit the file and commit.",
        )
    if is_binary(text):
        raise UsageError("That text holds a NUL byte.", "Save it as UTF-8.")
    arms = [arm for arm in (hunk.fork, hunk.upstream) if arm] or [hunk.base]
    return Candidate(TYPED, "", in_style_of(arms, text))


def in_style_of(arms: list[bytes], text: bytes) -> bytes:
    """With the line ends, the final newline and the byte order mark that these texts have."""
    whole, text = b"".join(arms), text.removeprefix(BOM)
    # Only at the end of a file can an arm lack its newline.
    ended = [arm.endswith(b"\n") for arm in arms]
    if text and all(ended) and not text.endswith(b"\n"):
        text += line_end(whole)
    elif not any(ended):
        text = re.sub(rb"\r?\n\Z", b"", text)
    if b"\n" in whole and whole.count(b"\r\n") in (0, whole.count(b"\n")):
        text = re.sub(rb"\r?\n", line_end(whole), text)
    return BOM * any(arm.startswith(BOM) for arm in arms) + text
