"""What C++ binds for Python, against the Python that calls it."""

import re
from collections.abc import Iterator

from ifu.audit.cuda.definitions import CudaDefinition, uses_on_hip
from ifu.audit.drift.c.changes import is_cut
from ifu.audit.drift.renames import advice, proven_rename
from ifu.audit.file import MergedFile
from ifu.audit.lookups import indexed
from ifu.audit.trees import TreeName
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.renames import Rewrite
from ifu.syntax.c.api import HEADERS
from ifu.syntax.c.uses import call_arguments
from ifu.syntax.guarded import GuardedSource

_ANY = range(1000)
_MODULES = (b"PYBIND11_MODULE", b"NB_MODULE", b"TORCH_LIBRARY", b"TORCH_LIBRARY_FRAGMENT")
_DEF = re.compile(rb'\.def\(\s*"(\w+)[("]')
_FUNCTION = re.compile(rb"&?(?:\w+::)*(\w+)")
_SCHEMA = re.compile(rb"\w+\((.*)\)\s*->", re.DOTALL)


def gone_bindings(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    may_bind = home.is_carried or "bind" in home.path or not merged.upstream_is_ported
    if not (may_bind and merged.by_own_word("python") and home.base.bindings):
        return
    old, new = home.base, home.upstream
    bound = {name for _, name in new.bindings}
    for line, name in old.bindings:
        for user in merged.by_own_word("python")[name] if name not in bound else ():
            text = user.text
            imported = {each.offset for each in text.python.imports}
            uses = [at for at in user.own_uses(name) if text.on_hip(text.line_at(at))]
            if imported.isdisjoint(uses):
                uses = [at for at in uses if text.code[at - 1] == ord(".")]
            if not uses or name in text.probed or _is_still_bound(merged, name):
                continue
            gained = bound - {each for _, each in old.bindings}
            change = Rewrite(old.data, new.data)
            rename = proven_rename(
                merged, change, home.path, name, old.offsets[line], gained, "python"
            )
            doubt = "Only the name shows that these are the extension's."
            yield Hit(
                "error",
                user.path,
                text.line_at(uses[0]) + 1,
                decode(name),
                f"Upstream no longer binds `{decode(name)}` in {home.path}, and the fork still "
                "uses it.",
                advice(rename),
                text.quote(map(text.line_at, uses)),
                Cause(home.path, text=b'"%s"' % name),
                remedy=rename and rename.remedy(user.path, text.data, uses, doubt),
            )


def _is_still_bound(merged: AuditedMerge, name: bytes) -> bool:
    in_c = (merged.search("result", "c", each % name) for each in (b'"%s"', b'"%s('))
    return any(map(any, in_c)) or any(merged.search("result", "python", b"def %s(" % name))


@indexed
def _is_c(file: MergedFile) -> bool:
    return file.language == "c"


def misfitting_calls(merged: AuditedMerge) -> Iterator[Hit]:
    """Python calls with a number of arguments that no function of that name takes on ROCm."""
    paths = {file.path for file in merged.files_that(_is_c)}
    if not merged.upstream_is_ported:
        paths.update(path for sign in _MODULES for path in merged.search("result", "c", sign))
    binders: dict[bytes, list[MergedFile]] = {}
    for file in map(merged.file, sorted(paths)):
        is_relevant = file.is_carried or not merged.upstream_is_ported
        for name in dict.fromkeys(_DEF.findall(file.text.data)) if is_relevant else ():
            binders.setdefault(name, []).append(file)
    for name, files in binders.items():
        for user in merged.holding("python", name):
            if all(file.is_settled for file in files) and (
                hit := _misfit(merged, name, files, user)
            ):
                yield hit


def _misfit(
    merged: AuditedMerge, name: bytes, binders: list[MergedFile], user: MergedFile
) -> Hit | None:
    calls = _counts(user.text, name, user)
    built = [file for file in binders if calls and merged.builds.is_built(file.path)]
    taken = [each for file in built for each in _arities(merged, "result", file.text, name)]
    wrong = {line: n for line, n in calls.items() if taken and not any(n in each for each in taken)}
    for side in ("fork", "upstream") if wrong else ():
        # A call that did not fit its own side either means something else.
        known = (_arities(merged, side, file.version_in(side), name) for file in binders)
        fitting = {count for each in known for counts in each for count in counts}
        misread = set(_counts(user.version_in(side), name, user).values()) - fitting
        wrong = {line: count for line, count in wrong.items() if count not in misread}
    if not wrong:
        return None
    binding = CudaDefinition(name, b"", "binding", built[0].path, 0)
    if not (
        lines := [
            n for n in uses_on_hip(merged.modules, binding, user.path, user.text) if n in wrong
        ]
    ):
        return None
    least, most = taken[0][0], taken[0][-1]
    return Hit(
        "error",
        user.path,
        lines[0] + 1,
        f"{decode(name)}()",
        f"This call gives `{decode(name)}` {wrong[lines[0]]} arguments, and on ROCm "
        f"{built[0].path} takes {least if least == most else f'{least} to {most}'}.",
        "Give the call and the C++ function the same parameters.",
        user.text.quote(lines),
    )


def _counts(text: GuardedSource, name: bytes, file: MergedFile) -> dict[int, int]:
    """The number of arguments in each call, by its line."""
    return {
        text.line_at(each.offsets[-1]): each.call.positional + len(each.call.keywords)
        for each in (text.python.references_to(name) if b".%s(" % name in text.data else ())
        if each.call and each.call.is_complete and each.names[1:] and each.names[-1] == name
        if text is not file.text or not is_cut(file, each.offsets[-1], each.call.end)
    }


@cached_on_first
def _arities(
    merged: AuditedMerge, version: TreeName, text: GuardedSource, name: bytes
) -> list[range]:
    """How many arguments each binding of this name takes on HIP."""
    found = []
    for binding in text.in_code(_DEF):
        if binding[1] != name or text.side_at(binding.start()) == "cuda":
            continue
        call = call_arguments(text, binding.start() + len(b".def"), False)
        first, *rest = [text.data[slice(*each)] for each in call.items] if call else [b""]
        if schema := _SCHEMA.match(b"".join(re.findall(rb'"(.*)"', first))):
            listed = re.sub(rb"\([^)]*\)|\[[^]]*\]", b"", schema[1]).split(b",")
            named = [each for each in listed if each.strip(b" *")]
            found.append(range(sum(b"=" not in each for each in named), len(named) + 1))
        elif function := rest and _FUNCTION.fullmatch(rest[0]):
            defaults = sum(bool(re.search(rb'(?:"\)|_a)\s*=|arg_v', each)) for each in rest)
            sizes = _sizes(merged, version, text, function[1])
            found += [range(size - defaults, size + 1) for size in sizes] or [_ANY]
        else:
            found.append(_ANY)
    return found


def _sizes(merged: AuditedMerge, version: TreeName, text: GuardedSource, name: bytes) -> list[int]:
    """The numbers of parameters of a free function, in this file or else in a header."""
    paths = () if text.declarations(name) else merged.search(version, "c", name)
    texts = (text, *(merged.text(version, path) for path in paths if path.endswith(HEADERS)))
    found = [e for t in texts for e in t.declarations(name) if t.side_at(e.offset) != "cuda"]
    if any(each.owner or not each.parameters for each in found):
        return []
    return [len(each.parameters.items) for each in found if each.parameters]
