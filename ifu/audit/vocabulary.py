"""What is known about a CUDA name: from the preset, the hipify map and the fork's own guards."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cache, cached_property
from typing import Literal, NamedTuple

from ifu.audit.builds import Builds
from ifu.audit.merged import File, Merged
from ifu.audit.text import Text, words_of
from ifu.syntax.languages import Language
from ifu.value import decode, encode

Kind = Literal["name", "include", "import"]

CUDA_NAME = re.compile(
    rb"(?:cu(?:da|blas|dnn|solver|sparse|rand|fft|pti|File)?|nv(?:rtc|tx|ml|shmem)|nccl)[A-Z]\w+"
    rb"|CU(?:DA|BLAS|BLASLT|DNN)?_\w+|CU[a-z]\w+|__nv_\w+|nv_(?:bfloat|half)\w*|__[a-z]\w*[a-z0-9]"
)
CUDA_HEADER = re.compile(rb"(?:cu|nv|nccl|mma\.|cooperative_groups).*")
_INDENTED_IMPORT = re.compile(rb"\n[ \t]++(?:import|from) ")
_SMALL_FILE_BYTES = 4000
_CALLED = re.compile(rb"(?<![\w.>:])(\w{5,})\s*\(")


class Use(NamedTuple):
    kind: Kind
    name: bytes


def globs(patterns: Iterable[str]) -> re.Pattern[bytes]:
    return re.compile(encode("|".join(map(translate, patterns)) or "(?!)"))


def lines_of(text: Text, use: Use) -> list[int]:
    """On either platform."""
    if use.name not in text.data:
        return []
    if use.kind == "include":
        return [line for line, written in text.includes if written == use.name]
    if use.kind == "import":
        return sorted({text.line_at(at) for name, at in packages(text) if name == use.name})
    return [text.line_at(offset) for offset in text.find(use.name)]


def packages(text: Text) -> Iterator[tuple[bytes, int]]:
    for each in text.module.imports:
        if package := each.module.partition(b".")[0]:
            yield package, each.offset


class Vocabulary:
    def __init__(self, merged: Merged, forks_builds: Builds) -> None:
        self._merged, self._forks_builds = merged, forks_builds
        self.learned = cache(self._learned)
        self.guarded_in = cache(self._guarded_in)

    @cached_property
    def _families(self) -> dict[Kind, list[tuple[str, re.Pattern[bytes]]]]:
        families = self._merged.settings.families
        return {
            "name": [(each.name, globs(each.names)) for each in families if each.names],
            "include": [(each.name, globs(each.includes)) for each in families if each.includes],
            "import": [(each.name, globs(each.imports)) for each in families if each.imports],
        }

    @cached_property
    def suspect_name(self) -> re.Pattern[bytes]:
        names = globs(name for family in self._merged.settings.families for name in family.names)
        return re.compile(CUDA_NAME.pattern + b"|" + names.pattern)

    def family(self, use: Use) -> str:
        return next((name for name, glob in self._families[use.kind] if glob.match(use.name)), "")

    @cached_property
    def _portable(self) -> re.Pattern[bytes]:
        return globs(self._merged.settings.portable)

    def is_portable(self, use: Use) -> bool:
        return bool(self._portable.match(use.name))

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
        return any(key in line and (key in use.name or use.name in key) for key in self._mapped)

    def _guarded_in(self, text: Text) -> set[Use]:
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

    def _learned(self, language: Language | None) -> dict[Use, str]:
        """What the fork keeps to CUDA somewhere, with a file that shows it."""
        found: dict[Use, str] = {}
        for path in self._merged.by_fork:
            file = self._merged.file(path)
            if file.language == language and _fork_guards_it(file):
                found = dict.fromkeys(self.guarded_in(file.fork), path) | found
        return found

    def guarded_where(self, file: File, use: Use) -> str:
        """A file in which the fork keeps it to CUDA, if there is one."""
        if use in self.guarded_in(file.fork):
            return file.path
        return self.learned(file.language).get(use, "")

    def precedent(self, file: File, use: Use) -> Literal["proven", "seen", "none"]:
        """Whether ROCm met it before this merge: in a file that it surely builds, or may build."""
        merged, verdict = self._merged, "none"
        assert file.language
        folder = posixpath.dirname(file.path)
        for path in self._places(file, use):
            text = merged.text("fork", path)
            if any(map(text.on_hip, lines_of(text, use))) and self._forks_builds.is_built(path):
                if path in merged.by_fork or posixpath.dirname(path) == folder:
                    return "proven"
                verdict = "seen"
        return "seen" if verdict == "seen" else "none"

    def _places(self, file: File, use: Use) -> Iterator[str]:
        merged = self._merged
        assert file.language
        if not merged.upstream_is_ported:
            return merged.search("fork", file.language, use.name)
        # What upstream's own build has seen is only a warning, so the neighbours are enough.
        folder = posixpath.dirname(file.path)
        paths = (posixpath.join(folder, name) for name in merged.trees.folder("fork", folder))
        return (p for p in (*merged.by_fork, *paths) if merged.file(p).language == file.language)


def _fork_guards_it(file: File) -> bool:
    if not file.fork.has_guard or file.language == "c":
        return file.fork.has_guard
    # Reading the guards of a large test file costs more than the rest of the check.
    added = b"\n".join(set(file.fork.lines) - set(file.base.lines))
    has_both = file.fork.names_guard(added) and _INDENTED_IMPORT.search(b"\n" + added)
    return bool(has_both) or len(file.fork.data) < _SMALL_FILE_BYTES
