"""What only CUDA defines or binds must not be used on HIP, and guards must test the right macro."""

from collections.abc import Iterable, Iterator

from ifu.audit.cuda.definitions import (
    CudaDefinition,
    cuda_only,
    functions_of,
    new_uses_of_locals,
    uses_on_hip,
)
from ifu.audit.cuda.guard_macros import wrong_macros
from ifu.audit.cuda.vocabulary import Use
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit, Severity
from ifu.model.value import decode
from ifu.profile.builds.listing import SOURCES
from ifu.syntax.branches import find_chains
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed
from ifu.text.search import holds

_PossibleUse = tuple[MergedFile, CudaDefinition, bool]  # and whether the definition is new


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    yield from wrong_macros(merged, file)
    is_new_source = file.is_new and file.path.endswith(SOURCES)
    if (file.is_carried and file.entry) or file.is_watched or is_new_source:
        yield from _hits(merged, _possible_uses(merged, file))
    yield from _uses_of_locals(merged, file)


def check_alone(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    own = (each for each in _guarded_definitions(merged, file) if each[0].kind != "binding")
    yield from _hits(merged, ((file, *each) for each in own))
    yield from _uses_of_locals(merged, file)


def _uses_of_locals(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    is_guarded = file.is_blended and file.language == "c" and file.is_settled and file.adds_guard
    if is_guarded and (uses := new_uses_of_locals(file)) and merged.builds.is_built(file.path):
        lines = [line for each in uses.values() for line in each]
        yield _hit(file, "warning" if _is_avoidable(merged, file, lines) else "error", uses)


def _possible_uses(merged: AuditedMerge, home: MergedFile) -> Iterator[_PossibleUse]:
    for definition, is_new in _definitions(merged, home):
        language = "python" if definition.kind == "binding" else home.language
        users = merged.holding(language, definition.name)
        if merged.upstream_is_ported and definition.kind == "function" and not home.adds_guard:
            users = list(map(merged.file, merged.search_near("result", "c", definition.name)))
        yield from ((user, definition, is_new) for user in users)


def _hits(merged: AuditedMerge, possible: Iterable[_PossibleUse]) -> Iterator[Hit]:
    groups: dict[tuple[MergedFile, Severity], dict[CudaDefinition, list[int]]] = {}
    for user, definition, is_new in possible:
        if found := _new_uses(merged, definition, user, is_new):
            groups.setdefault((user, found[0]), {})[definition] = found[1]
    for (user, severity), uses in groups.items():
        yield _hit(user, severity, uses)


def _definitions(merged: AuditedMerge, home: MergedFile) -> list[tuple[CudaDefinition, bool]]:
    """The definitions that only CUDA has, each with whether that is new."""
    if home.language == "c" and home.is_changed and _is_built_on_cuda_alone(merged, home):
        return [(each, True) for each in _new_functions(home)]
    return _guarded_definitions(merged, home)


def _guarded_definitions(
    merged: AuditedMerge, home: MergedFile
) -> list[tuple[CudaDefinition, bool]]:
    # An upstream that builds for ROCm answers for its own guards.
    if home.language not in ("c", "python") or (merged.upstream_is_ported and not home.adds_guard):
        return []
    now = cuda_only(home.path, home.text)
    known = {(each.name, each.key) for each in cuda_only(home.path, home.fork)} if now else set()
    return [(each, (each.name, each.key) not in known) for each in now]


def _new_functions(home: MergedFile) -> list[CudaDefinition]:
    before = {each.name for each in functions_of(home.path, home.fork)}
    return [each for each in functions_of(home.path, home.text) if each.name not in before]


def _is_built_on_cuda_alone(merged: AuditedMerge, home: MergedFile) -> bool:
    # The lists of an upstream that builds for ROCm are long, so they are read only for a cause.
    if merged.upstream_is_ported and not merged.builds.is_spelt_out(home.path):
        return False
    return merged.builds.is_listed(home.path) is False


def _new_uses(
    merged: AuditedMerge, definition: CudaDefinition, user: MergedFile, is_new: bool
) -> tuple[Severity, list[int]] | None:
    # Only a new line or a lost guard can bring an old definition a new use.
    if not (
        is_new or (user.is_changed and (user.is_carried or holds(user.arrived, definition.name)))
    ):
        return None
    lines = uses_on_hip(merged.modules, definition, user.path, user.text)
    if not lines:
        return None
    before = [] if is_new else uses_on_hip(merged.modules, definition, user.path, user.fork)
    if len(lines) <= len(before) or not merged.builds.is_built(user.path):
        return None
    if _exists_on_hip(merged, definition, user):
        return None
    known = {user.fork.lines[line].strip() for line in before}
    lines = [line for line in lines if user.text.lines[line].strip() not in known] or lines
    if definition.key:
        # A lookup raises, unless the code first asked which entry it is dealing with.
        is_tested = all(_is_under_a_test_of(user.text, line, definition.name) for line in lines)
        return "warning" if is_tested else "error", lines
    # A file that already used it has some way of keeping ROCm from those lines.
    return "warning" if before or _is_avoidable(merged, user, lines) else "error", lines


def _is_under_a_test_of(text: GuardedSource, line: int, table: bytes) -> bool:
    branches = (
        each for chain in find_chains(text.data, "python").chains for each in chain.branches
    )
    around = (each for each in branches if each.start <= line < each.end)
    return text.is_tried(line) or any(decode(table) in (each.condition or "") for each in around)


def _is_avoidable(merged: AuditedMerge, user: MergedFile, lines: list[int]) -> bool:
    if user.language == "python":
        return all(map(user.text.is_conditional, lines))
    return all(map(user.text.is_optional, lines)) or merged.builds.is_optional(user.path)


def _exists_on_hip(merged: AuditedMerge, definition: CudaDefinition, user: MergedFile) -> bool:
    if definition.kind == "python":
        return False
    if definition.kind == "binding":
        return _is_bound_for(merged, definition, user)
    name, has_prototype = definition.name, False
    for path in merged.search("result", "c", name):
        text = merged.file(path).text
        # A declaration alone leaves the linker with nothing.
        lines = [
            text.line_at(each.offset)
            for each in text.declarations(name)
            if each.has_body or each.kind != "function" or definition.kind != "function"
        ]
        if any(map(text.on_hip, lines)) and merged.builds.is_built(path):
            return True
        has_prototype |= any(
            text.side_at(each.offset) != "cuda" for each in text.declarations(name)
        )
    # If ROCm built with the name while this file did not give it, a system header does.
    old = merged.file(definition.path).fork
    was_shared = any(old.side_at(each.offset) != "cuda" for each in old.declarations(name))
    if has_prototype and definition.kind == "function":
        return not was_shared and _was_called(merged, definition)
    return not was_shared and merged.vocabulary.precedent(user, Use("name", name)) == "proven"


def _was_called(merged: AuditedMerge, definition: CudaDefinition) -> bool:
    """On HIP, before the merge. A prototype alone does not show that anything defines it."""
    return any(
        uses_on_hip(merged.modules_before, definition, path, merged.text("fork", path))
        and merged.builds_before.is_built(path)
        for path in merged.search("fork", "c", definition.name)
    )


def _is_bound_for(merged: AuditedMerge, definition: CudaDefinition, user: MergedFile) -> bool:
    """Of several extensions, a script uses the one with the likest path."""

    def likeness(path: str) -> int:
        return len({*user.path.split("/")} & {*path.split("/")})

    modules = merged.search("result", "c", b"PYBIND11_MODULE")
    if any(likeness(path) > likeness(definition.path) for path in modules):
        return True
    binders = []
    for path in merged.search("result", "c", definition.name):
        text = merged.file(path).text
        if lines := [line for line, bound in text.bindings if bound == definition.name]:
            on_hip = any(map(text.on_hip, lines)) and merged.builds.is_built(path)
            binders.append((likeness(path), on_hip, path))
    return not binders or max(binders)[1:] != (False, definition.path)


def _hit(user: MergedFile, severity: Severity, uses: dict[CudaDefinition, list[int]]) -> Hit:
    first, *_ = ordered = sorted(uses, key=uses.__getitem__)
    lines = sorted(line for each in uses.values() for line in each)
    verb = "binds" if first.kind == "binding" else "defines"
    return Hit(
        severity,
        user.path,
        lines[0] + 1,
        " ".join(sorted(each.title for each in uses)),
        f"ROCm now reaches {listed([each.title for each in ordered])}, which "
        f"{first.path}:{first.line + 1} {verb} only on CUDA.",
        "Guard the use too, or give HIP a definition.",
        user.text.quote(lines),
    )
