"""New uses of `torch.version.cuda` that raise on ROCm."""

from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit
from ifu.model.value import encode
from ifu.syntax.cuda_version import VERSION, failing_uses
from ifu.syntax.guarded import GuardedSource
from ifu.text.search import holds


def missing_version(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    def failing(text: GuardedSource) -> dict[int, bool]:
        module = holds(text.data, encode(VERSION)) and text.module
        found = failing_uses(module, merged.profile.guards) if module else ()
        return {line: is_certain for line, is_certain in found if text.sides[line] != "cuda"}

    if not (file.is_carried or holds(file.arrived, encode(VERSION))):
        return
    if not (now := failing(file.text)) or not merged.builds.is_built(file.path):
        return
    old = {file.fork.lines[line].strip() for line in failing(file.fork)}
    if lines := sorted(line for line in now if file.text.lines[line].strip() not in old):
        yield Hit(
            "error" if any(now[line] for line in lines) else "warning",
            file.path,
            lines[0] + 1,
            VERSION,
            f"`{VERSION}` is None on ROCm, and this use of it raises there.",
            "Test the platform first. ROCm's version is `torch.version.hip`.",
            file.text.quote(lines),
        )
