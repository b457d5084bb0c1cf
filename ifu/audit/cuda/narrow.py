"""Upstream's new conditions that test only a switch which the fork widens to ROCm elsewhere."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.checks.hazard import hazards_on
from ifu.audit.cuda.vocabulary import Use, looks_like_cuda, packages
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.widenings import widen_lines, widened
from ifu.profile.conditions import switches_in
from ifu.profile.cuda_names import UNTRANSLATED_LIBRARY
from ifu.profile.widenings import Widening
from ifu.syntax.branches import Chain, IfBranch, find_chains
from ifu.syntax.conditions import Truth, evaluate
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.guards import CUDA_VERSIONS, facts_on
from ifu.text.search import holds
from ifu.text.words import words_of

_MOST_LINES_BETWEEN = 3
_NVIDIAS_TOOLS = {
    "c": re.compile(rb"\bnvcuda\b"),
    "python": re.compile(rb"(?i)\b(?:nvcc|nvidia|gencode)\w*"),
    "cmake": re.compile(rb"(?i)\bCMAKE_CUDA\w*|\b(?:nvcc|gencode)\w*|language\s*\(\s*CUDA"),
}


class _Narrow(NamedTuple):
    chain: Chain
    branch: IfBranch
    opened: range  # the lines that ROCm would reach once it is widened


def left_narrow(merged: AuditedMerge, file: MergedFile, widening: Widening) -> Iterator[Hit]:
    switches = _WidenedConditions(merged, widening)
    text, now = file.text, switches.narrow_in(file.text)
    # As many as before means that they were only moved or edited.
    if not now or len(now) <= len(switches.narrow_in(file.fork)):
        return
    by_doubt: dict[str, list[IfBranch]] = {}
    for each in now if merged.builds.is_built(file.path) else ():
        beside = switches.hip_arm_beside(text, each.chain)
        if not file.is_new_line(each.branch.head) or (beside and file.is_new_line(beside.head)):
            continue
        if (doubt := _doubt_of_body(merged, file, each.opened)) is not None:
            doubt = "ROCm has code of its own beside it." if beside else doubt
            by_doubt.setdefault(doubt, []).append(each.branch)
    if by_doubt and widening.example and not _is_the_rule(merged, widening):
        return
    for doubt, new in by_doubt.items():
        edits = tuple(
            widen_lines(file.path, text.lines, each.head, max(each.start, each.head + 1), widening)
            for each in new
        )
        reason = f"The fork puts `{widening.added}` beside `{widening.narrow}`."
        yield Hit(
            "warning",
            file.path,
            new[0].head + 1,
            widening.narrow,
            f"A new condition tests only `{widening.narrow}`, which the fork widens with "
            f"`{widening.added}` elsewhere. ROCm takes the other path here.",
            "Widen it, or waive this if the code is for CUDA alone.",
            (
                *text.quote(each.head for each in new),
                *([f"widened at {widening.example}"] if widening.example else []),
            ),
            uses=tuple(text.lines[each.head] for each in new),
            remedy=Remedy("widening", reason, edits, doubt),
        )


@cached_on_first
def _is_the_rule(merged: AuditedMerge, widening: Widening) -> bool:
    """The profile reads only the files that the fork edited. The rest count against the habit."""
    switches, left = _WidenedConditions(merged, widening), widening.left
    for path in merged.search("fork", widening.language, encode(widening.narrow)):
        file = merged.file(path)
        if path not in merged.by_fork and merged.builds_before.is_built(path):
            old = (e for e in switches.narrow_in(file.text) if not file.is_new_line(e.branch.head))
            left += sum(_doubt_of_body(merged, file, each.opened) == "" for each in old)
        if left >= widening.times:
            return False
    return True


class _WidenedConditions:
    """What conditions come to on each platform, given one widening."""

    def __init__(self, merged: AuditedMerge, widening: Widening) -> None:
        self._widening, self._language = widening, widening.language
        names = getattr(merged.profile.guards, widening.language)
        hip = facts_on("hip", names, CUDA_VERSIONS.get(widening.language, ()))
        self._hip = hip | {widening.narrow: False, widening.added: True}
        self._cuda = facts_on("cuda", names) | {widening.narrow: True, widening.added: False}

    def _on_hip(self, condition: str) -> Truth:
        return evaluate(condition, self._language, self._hip)

    def _is_for_hip(self, branch: IfBranch) -> bool:
        test = branch.condition or ""
        is_hips = any(self._hip.get(name) or name == self._widening.added for name in _names(test))
        on_cuda = evaluate(test, self._language, self._cuda)
        return is_hips and on_cuda is False and self._on_hip(test) is not False

    def narrow_in(self, text: GuardedSource) -> list[_Narrow]:
        """The branches that widening would change for ROCm, in chains with no thought for it."""
        widening, found = self._widening, list[_Narrow]()
        if not holds(text.data, encode(widening.narrow)):
            return found
        for chain in find_chains(text.data, self._language).chains:
            is_known = any(widening.added in (each.condition or "") for each in chain.branches)
            if is_known or any(map(self._is_for_hip, chain.branches)):
                continue
            for branch in chain.branches if text.sides[chain.branches[0].head] != "cuda" else ():
                if widening.narrow in switches_in(test := branch.condition or ""):
                    was, now = self._on_hip(test), self._on_hip(widened(test, widening))
                    is_negated = was is True or now is False
                    body = (branch.end, chain.end) if is_negated else (branch.start, branch.end)
                    if was != now:
                        found.append(_Narrow(chain, branch, range(*body)))
        return found

    def hip_arm_beside(self, text: GuardedSource, chain: Chain) -> IfBranch | None:
        """In its other arms, or in a chain that only blank lines and comments part from it."""
        start, own = chain.branches[0].head, range(chain.branches[0].start, chain.branches[0].end)
        for other in find_chains(text.data, self._language).chains:
            head = other.branches[0].head
            between = text.code_lines[other.end : start] + text.code_lines[chain.end : head]
            is_apart = any(map(bytes.strip, between)) or head < start < other.end
            is_apart |= len(between) > _MOST_LINES_BETWEEN
            is_inner = head in own and self._on_hip(chain.branches[0].condition or "") is False
            if not (is_apart or is_inner):
                for branch in filter(self._is_for_hip, other.branches):
                    return branch
        return None


def _names(condition: str) -> Iterator[str]:
    """A guard also matches after a dot."""
    for name in re.findall(r"[\w.]+", condition):
        yield from (name.split(".", dots)[-1] for dots in range(name.count(".") + 1))


def _doubt_of_body(merged: AuditedMerge, file: MergedFile, lines: range) -> str | None:
    """Why ROCm may not be able to run these lines. None if it surely cannot."""
    text, vocabulary = file.text, merged.vocabulary
    code = b"\n".join(text.code_lines[lines.start : lines.stop])
    uses = vocabulary.suspects(words_of(code)) if file.language == "c" else set()
    uses |= {Use("include", written) for line, written in text.includes if line in lines}
    if file.language == "python":
        uses |= {Use("import", name) for name, at in packages(text) if text.line_at(at) in lines}
    foreign = [
        use
        for use in sorted(uses)
        if vocabulary.family(use) or (use.kind != "import" and looks_like_cuda(use))
        if not (vocabulary.is_portable(use) or vocabulary.is_the_projects(file, use))
    ]
    hazards = hazards_on(merged, file, lines)
    is_fatal = any(each.fails or file.language == "cmake" for each in hazards)
    if is_fatal or any(map(vocabulary.family, foreign)):
        return None
    body = b"\n".join(text.lines[lines.start : lines.stop])
    named = (UNTRANSLATED_LIBRARY.search(body), _NVIDIAS_TOOLS[file.language or "c"].search(body))
    for name in (*(use.name for use in foreign), *(each[0] for each in named if each)):
        return f"The code uses `{decode(name)}`, which ROCm may lack."
    return next((each.message or f"The code has a {each.name} hazard." for each in hazards), "")
