"""New Python modules that only run if someone chooses to, such as examples and benchmarks."""

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.profile.builds.pytest_paths import TEST
from ifu.text.paths import module_stem
from ifu.text.words import word_list


@cached_on_first
def is_optional_module(merged: AuditedMerge, file: MergedFile) -> bool:
    """No test, and no module that the fork had, leads to it by imports."""
    if file.language != "python":
        return False
    pending, seen = [file], {file}
    while pending:
        module = pending.pop()
        if merged.entry("fork", module.paths.fork) or TEST.search(module.path):
            return False
        name = module_stem(module.path)
        for user in map(merged.file, merged.search_near("result", "python", name)):
            if user not in seen and _imports(merged, user, module, name):
                seen.add(user)
                pending.append(user)
    return True


def _imports(merged: AuditedMerge, user: MergedFile, module: MergedFile, name: bytes) -> bool:
    text = user.text
    named = (each for each in text.python.imports if name in (*word_list(each.module), each.name))
    on_hip = (each for each in named if text.side_at(each.offset) != "cuda")
    return any(module.path in merged.modules.loaded_by(user.path, each) for each in on_hip)
