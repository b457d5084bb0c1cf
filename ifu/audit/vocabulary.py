"""What is known about a CUDA name: from the preset, the hipify map and the fork's own guards."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Literal, NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.merged import MergedTree
from ifu.audit.modules import Modules
from ifu.audit.reach import Reach
from ifu.model.value import decode, encode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language, language_of
from ifu.text.search import holds
from ifu.text.words import words_of

Kind = Literal["name", "include", "import"]

CUDA_NAME = re.compile(
    rb"(?:cu(?:da|blas|dnn|solver|sparse|rand|fft|pti|MergedFile)?|nv(?:rtc|tx|ml|shmem)|nccl)[A-Z]\w+"
    rb"|CU(?:DA|BLAS|BLASLT|DNN)?_\w+|CU[a-z]\w+|__nv_\w+|nv_(?:bfloat|half)\w*|__[a-z]\w*[a-z0-9]"
)
_CUDA_STARTS = (b"cu", b"CU", b"nv", b"nccl", b"__")
CUDA_HEADER = re.compile(rb"(?:cu|nv|nccl|mma\.|cooperative_groups).*")
IMPORTED = re.compile(rb"\n([ \t]*+)(?:import|from) +(\w+)")
_CALLED = re.compile(rb"(?<![\w.>:])(\w{5,})\s*\(")


class Use(NamedTuple):
    kind: Kind
    name: bytes


class Globs:
    """Most names are ruled out by how they start, so few patterns are ever compiled."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._starts = {each: encode(re.split(r"[*?[]", each)[0]) for each in patterns}
        self.starts = tuple(self._starts.values())

    def match(self, name: bytes) -> bool:
        return name.startswith(self.starts) and any(
            name.startswith(start) and fnmatchcase(decode(name), pattern)
            for pattern, start in self._starts.items()
        )


def looks_like_cuda(use: Use) -> bool:
    pattern = CUDA_NAME if use.kind == "name" else CUDA_HEADER
    return use.kind == "import" or bool(pattern.fullmatch(use.name))


def lines_of(text: GuardedSource, use: Use) -> list[int]:
    """On either platform."""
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
        self._built_with = cache(self._find_built_with)
        self._mapped_keys = cache(self._find_mapped_keys)
        self._is_declared = cache(self._find_declaration)
        self._guarded_import = cache(self._find_guarded_import)
        self.guarded_in = cache(self._guarded_in)

    @cached_property
    def _families(self) -> dict[Kind, list[tuple[str, Globs]]]:
        families = self._merged.settings.families
        return {
            "name": [(each.name, Globs(each.names)) for each in families if each.names],
            "include": [(each.name, Globs(each.includes)) for each in families if each.includes],
            "import": [(each.name, Globs(each.imports)) for each in families if each.imports],
        }

    def suspects(self, words: set[bytes]) -> set[Use]:
        """The words that look like CUDA's or belong to a family."""
        starts = sum((globs.starts for _, globs in self._families["name"]), _CUDA_STARTS)
        uses = (Use("name", word) for word in words if word.startswith(starts))
        return {use for use in uses if looks_like_cuda(use) or self.family(use)}

    def family(self, use: Use) -> str:
        return next((name for name, glob in self._families[use.kind] if glob.match(use.name)), "")

    @cached_property
    def _portable(self) -> Globs:
        return Globs(self._merged.settings.portable)

    def is_portable(self, use: Use) -> bool:
        return self._portable.match(use.name)

    @cached_property
    def _mapped(self) -> list[bytes]:
        merged = self._merged
        own = [f.path for f in merged.carried if f.language == "json" and "hipify" in f.path]
        keys = []
        for path in (*merged.settings.hipify_maps, *own):
            try:
                keys += json.loads(decode(merged.file(path).text.data))["custom_map"]
            except (ValueError, KeyError, TypeError):
                continue  # absent, or the syntax check's to report
        return [encode(key) for key in keys if key and isinstance(key, str)]

    def is_mapped(self, use: Use, line: bytes) -> bool:
        """The keys of a hipify map are fragments of text."""
        return any(holds(line, key) for key in self._mapped_keys(use.name))

    def _find_mapped_keys(self, name: bytes) -> list[bytes]:
        return [key for key in self._mapped if holds(name, key) or holds(key, name)]

    def _guarded_in(self, text: GuardedSource) -> set[Use]:
        """What stands in the CUDA arms of one of the fork's files."""
        if not text.has_guard:
            return set()
        arms = [arm for guard in text.guards for arm in guard.arms if arm.side == "cuda"]
        lines = {line for arm in arms for line in range(arm.start, arm.end)}
        if text.language == "python":
            return {Use("import", name) for name, at in packages(text) if text.line_at(at) in lines}
        code = b"\n".join(text.code_lines[line] for line in sorted(lines))
        names = {*filter(CUDA_NAME.fullmatch, words_of(code)), *_CALLED.findall(code)}
        included = {Use("include", written) for line, written in text.includes if line in lines}
        return included | {Use("name", name) for name in names}

    @cached_property
    def learned(self) -> dict[Use, str]:
        """What the fork's C code keeps to CUDA somewhere, with a file that shows it."""
        return {use: path for path, text in self._edited("c") for use in self.guarded_in(text)}

    @cached_property
    def learned_names(self) -> set[bytes]:
        return {use.name for use in self.learned if use.kind == "name"}

    @cached_property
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

    def _find_guarded_import(self, use: Use) -> str:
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

    def _find_built_with(self, use: Use, folder: str | None) -> list[str]:
        merged = self._merged
        language: Language = "python" if use.kind == "import" else "c"
        if folder is None:
            paths = list(merged.search("fork", language, use.name))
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
            return False
        is_local = file.text.may_declare(use.name)
        return is_local or (not self._merged.upstream_is_ported and self._is_declared(use.name))

    def _find_declaration(self, name: bytes) -> bool:
        paths = self._merged.search("result", "c", name)
        return any(self._merged.file(path).text.may_declare(name) for path in paths)
