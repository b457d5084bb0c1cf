"""What is known about a CUDA name: from the preset, the profile and the fork's own guards."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from typing import Literal, NamedTuple

from ifu.audit.builds.reach import Reach
from ifu.audit.file import MergedFile
from ifu.audit.merged import MergedTree
from ifu.audit.python.modules import Modules
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.value import decode, encode
from ifu.profile.cuda_names import (
    declared_names,
    hipified,
    is_cuda_header,
    is_cuda_name,
    is_same_on_hip,
)
from ifu.profile.hipify_step import custom_map
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language, language_of
from ifu.text.paths import names_header
from ifu.text.search import holds
from ifu.text.words import words_of

UseKind = Literal["name", "include", "import"]

IMPORTED = re.compile(rb"\n([ \t]*+)(?:import|from) +(\w+)")
_CALLED = re.compile(rb"(?<![\w.>:])(\w{5,})\s*\(")


class Use(NamedTuple):
    kind: UseKind
    name: bytes


def looks_like_cuda(use: Use) -> bool:
    is_cudas = is_cuda_name if use.kind == "name" else is_cuda_header
    return use.kind == "import" or is_cudas(use.name)


def _any_glob(patterns: Iterable[str]) -> re.Pattern[bytes]:
    return re.compile(encode("|".join(map(translate, patterns)) or "(?!)"))


def lines_of(text: GuardedSource, use: Use) -> list[int]:
    """The lines that hold this use, on either platform."""
    if use.kind != "name" and not holds(text.data, use.name):
        return []
    if use.kind == "include":
        return [line for line, written in text.includes if written == use.name]
    if use.kind == "import":
        return sorted({text.line_at(at) for name, at in packages(text) if name == use.name})
    return [text.line_at(offset) for offset in text.find(use.name)]


def packages(text: GuardedSource) -> Iterator[tuple[bytes, int]]:
    for each in text.python.imports:
        if package := each.module.partition(b".")[0]:
            yield package, each.offset


class Vocabulary:
    def __init__(self, merged: MergedTree, forks_builds: Reach, modules: Modules) -> None:
        self._merged, self._forks_builds, self._modules = merged, forks_builds, modules
        self._portable = _any_glob(merged.settings.portable)
        families = merged.settings.families
        self._families: dict[UseKind, list[tuple[str, re.Pattern[bytes]]]] = {
            "name": [(each.name, _any_glob(each.names)) for each in families],
            "include": [(each.name, _any_glob(each.includes)) for each in families],
            "import": [(each.name, _any_glob(each.imports)) for each in families],
        }
        self._in_a_family = _any_glob(name for each in families for name in each.names)

    def suspects(self, words: set[bytes]) -> set[Use]:
        """The words that look like CUDA's or belong to a family."""
        found = (*filter(is_cuda_name, words), *filter(self._in_a_family.match, words))
        return {Use("name", word) for word in found}

    def family(self, use: Use) -> str:
        return next((name for name, glob in self._families[use.kind] if glob.match(use.name)), "")

    def needs_nothing(self, use: Use) -> bool:
        """Whether the use works on HIP as it is written."""
        is_own = use.kind == "name" and self._merged.profile.is_own_name(use.name)
        return is_own or is_same_on_hip(use.name) or bool(self._portable.match(use.name))

    def is_portable(self, use: Use) -> bool:
        """Whether the use works on HIP as it is, or once it is translated."""
        return self.needs_nothing(use) or bool(hipified(use.name))

    @noted_property
    def _mapped(self) -> list[bytes]:
        """As the result has them, since a fix-up may add to a map."""
        merged = self._merged
        own = [f.path for f in merged.carried_in("json") if "hipify" in f.path]
        maps = (merged.file(path).text.data for path in (*merged.settings.hipify_maps, *own))
        return [key for each in maps for key in custom_map(each)]

    def is_mapped(self, use: Use, line: bytes) -> bool:
        """The keys of a hipify map are fragments of text."""
        return any(holds(line, key) for key in self._mapped_keys(use.name))

    @cached_on_first
    def _mapped_keys(self, name: bytes) -> list[bytes]:
        return [key for key in self._mapped if holds(name, key) or holds(key, name)]

    @cached_on_first
    def guarded_in(self, text: GuardedSource) -> set[Use]:
        """What stands in the CUDA arms of one of the fork's files."""
        if not text.has_guard:
            return set()
        arms = [arm for guard in text.guards for arm in guard.arms if arm.side == "cuda"]
        lines = {line for arm in arms for line in range(arm.start, arm.end)}
        if text.language == "python":
            return {Use("import", name) for name, at in packages(text) if text.line_at(at) in lines}
        code = b"\n".join(text.code_lines[line] for line in sorted(lines))
        names = {*filter(is_cuda_name, words_of(code)), *_CALLED.findall(code)}
        included = {Use("include", written) for line, written in text.includes if line in lines}
        return included | {Use("name", name) for name in names}

    @noted_property
    def learned(self) -> dict[Use, str]:
        """What the fork's C code keeps to CUDA somewhere, with a file that shows it."""
        return {use: path for path, text in self._edited("c") for use in self.guarded_in(text)}

    @noted_property
    def learned_names(self) -> set[bytes]:
        return {use.name for use in self.learned if use.kind == "name"}

    @noted_property
    def _importers(self) -> dict[bytes, list[tuple[str, GuardedSource, bytes]]]:
        """For each package, the fork's files that import it, and how far that is indented."""
        found: dict[bytes, list[tuple[str, GuardedSource, bytes]]] = {}
        for path, text in self._edited("python"):
            for indent, package in set(IMPORTED.findall(b"\n" + text.data)):
                found.setdefault(package, []).append((path, text, indent))
        return found

    def _edited(self, language: Language) -> Iterator[tuple[str, GuardedSource]]:
        paths = (path for path in self._merged.by_fork if language_of(path) == language)
        return ((path, self._merged.text("fork", path)) for path in paths)

    @cached_on_first
    def _guarded_import(self, use: Use) -> str:
        found = self._importers.get(use.name, [])
        if not all(indent for _, _, indent in found):
            return ""  # imported at the top level, where no guard can be
        return next((path for path, text, _ in found if use in self.guarded_in(text)), "")

    def guarded_where(self, file: MergedFile, use: Use) -> str:
        """A file in which the fork keeps it to CUDA, if there is one."""
        if use.kind == "import":
            return self._guarded_import(use)
        return file.path if use in self.guarded_in(file.fork) else self.learned.get(use, "")

    def precedent(self, file: MergedFile, use: Use) -> Literal["proven", "seen", "none"]:
        """Whether ROCm met it before this merge: in a file that it surely builds, or may build."""
        merged, folder = self._merged, posixpath.dirname(file.path)
        # What upstream's own build has seen is only a warning, so the neighbours are enough.
        paths = self._built_with(use, folder if merged.upstream_is_ported else None)
        if any(path in merged.by_fork or posixpath.dirname(path) == folder for path in paths):
            return "proven"
        return "seen" if paths else "none"

    @cached_on_first
    def _built_with(self, use: Use, folder: str | None) -> list[str]:
        merged = self._merged
        language: Language = "python" if use.kind == "import" else "c"
        if folder is None:
            paths: Iterable[str] = merged.search("fork", language, use.name)
        else:
            near = (posixpath.join(folder, name) for name in merged.trees.folder("fork", folder))
            paths = [path for path in (*merged.by_fork, *near) if language_of(path) == language]
        found = []
        for path in paths:
            text = merged.text("fork", path)
            if any(map(text.on_hip, lines_of(text, use))) and self._forks_builds.is_built(path):
                found.append(path)
                if path in merged.by_fork:
                    break
        return found

    def is_the_projects(self, file: MergedFile, use: Use) -> bool:
        """Where the project's own names exist is for `guard-contract` to judge."""
        if use.kind == "import":
            return self._modules.locate(posixpath.dirname(file.path), use.name) is not None
        if use.kind == "include":
            return bool(self.own_headers(use.name))
        is_local = file.text.may_declare(use.name) or use.name in _declared_in(file.text)
        return is_local or (not self._merged.upstream_is_ported and self._is_declared(use.name))

    @cached_on_first
    def _is_declared(self, name: bytes) -> bool:
        texts = (self._merged.file(path).text for path in self._merged.search("result", "c", name))
        return any(text.may_declare(name) for text in texts)

    def own_headers(self, written: bytes) -> list[str]:
        """The files of the project that an include may mean."""
        paths = self._paths_by_name.get(posixpath.basename(decode(written)), ())
        return [path for path in paths if names_header(written, path)]

    @noted_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._merged.trees.paths("result"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found


@cached_on_first
def _declared_in(text: GuardedSource) -> set[bytes]:
    return declared_names(text.code)
