"""All that a check may look at."""

from collections import Counter
from collections.abc import Container, Iterable
from functools import cache, cached_property

from ifu.audit.builds.reach import Reach
from ifu.audit.cuda.vocabulary import Vocabulary
from ifu.audit.file import MergedFile
from ifu.audit.index import Index, WordIndex
from ifu.audit.merged import MergedTree
from ifu.audit.python.modules import Modules
from ifu.audit.trees import TreeName, TreeReader
from ifu.config.settings import Config
from ifu.model.caching import cached_on_first
from ifu.profile.profile import Profile
from ifu.profile.twins import Twin
from ifu.syntax.languages import FileKind, Language, kind_of

_MOST_HOMES = 20
_CODE = ("c", "python", "cython", "java")
_BUILD = ("cmake", "make", "starlark", "shell", "docker")


class AuditedMerge(MergedTree):
    """The merge, and what several checks work out from it."""

    def __init__(
        self,
        trees: TreeReader,
        config: Config,
        profile: Profile,
        marked: Container[str],
        is_by_hand: bool = False,
    ) -> None:
        super().__init__(trees, config, profile, marked)
        self.is_by_hand = is_by_hand  # ifu did not make this merge
        # For a language: its watched and carried files, by a word that they hold.
        self.by_word = cache(self._index_words)
        self.by_own_word = cache(self._index_own_words)
        self._by_arrival = cache(self._index_arrivals)

    def holders_of(self, home: MergedFile, lines: Iterable[bytes]) -> Counter[MergedFile]:
        """The other files in which these squeezed lines arrived, and how many in each."""
        index = self._by_arrival(home.language or kind_of(home.path))
        holders = (index[line] for line in sorted(lines))
        # A line that arrived all over the tree is an idiom, and shows no move.
        return Counter(
            f for files in holders if len(files) <= _MOST_HOMES for f in files if f is not home
        )

    def _index_words(self, language: Language | None) -> Index[MergedFile]:
        files = dict.fromkeys([*self.carried, *(file for file in self.changed if file.is_watched)])
        return WordIndex((f for f in files if f.language == language), lambda file: file.text)

    def _index_own_words(self, language: Language | None) -> Index[MergedFile]:
        files = (file for file in self.carried if file.language == language)
        return Index(files, lambda file: file.own_words)

    def _index_arrivals(self, kind: FileKind | None) -> Index[MergedFile]:
        """All changed code would be too much to read, and most moves lead to a new file."""
        alike = (f for f in self.changed if f.entry and (f.language or kind_of(f.path)) == kind)
        if kind not in _BUILD:
            alike = (
                f for f in alike if f.is_carried or f.is_watched or (kind in _CODE and f.is_new)
            )
        return Index(alike, lambda file: file.arrived_keys)

    @cached_property
    def builds(self) -> Reach:
        return Reach(self, "result", self.modules, self.builds_before)

    @cached_property
    def builds_before(self) -> Reach:
        return Reach(self, "fork", self.modules_before)

    @cached_property
    def twins(self) -> dict[str, list[Twin]]:
        """The twins of the files that upstream changed, by the twin's path."""
        changed = [path for path, change in self.by_upstream.items() if change.old]
        found: dict[str, list[Twin]] = {}
        for twin in self.profile.twins_of(changed):
            found.setdefault(twin.path, []).append(twin)
        return found

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self, self.builds_before, self.modules)

    @cached_on_first
    def modules_in(self, version: TreeName) -> Modules:
        return Modules(self, version)

    @property
    def modules(self) -> Modules:
        return self.modules_in("result")

    @property
    def modules_before(self) -> Modules:
        return self.modules_in("fork")
