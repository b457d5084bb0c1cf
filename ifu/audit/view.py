"""All that a check may look at."""

from collections import Counter
from collections.abc import Collection, Iterable

from ifu.audit.builds.reach import Reach
from ifu.audit.cuda.vocabulary import Vocabulary
from ifu.audit.file import MergedFile
from ifu.audit.lookups import FileIndex, Keys, indexed
from ifu.audit.merged import MergedTree
from ifu.audit.python.modules import Modules, modules_of
from ifu.audit.trees import TreeName, TreeReader
from ifu.config.settings import Config
from ifu.model.caching import noted_property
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
        marked: Collection[str],
        is_by_hand: bool = False,
    ) -> None:
        super().__init__(trees, config, profile, marked)
        self.is_by_hand = is_by_hand  # ifu did not make this merge

    def holding(self, language: Language | None, word: bytes) -> list[MergedFile]:
        """The carried files with this word, and then the other watched ones."""
        return self.index(_carried_text, language)[word] + self.index(_watched_text, language)[word]

    def by_own_word(self, language: Language | None) -> FileIndex:
        return self.index(_own_words, language)

    def holders_of(self, home: MergedFile, lines: Iterable[bytes]) -> Counter[MergedFile]:
        """The other files in which these squeezed lines arrived, and how many in each."""
        index = self.index(_arrivals, home.language or kind_of(home.path))
        holders = (index[line] for line in sorted(lines))
        # A line that arrived all over the tree is an idiom, and shows no move.
        return Counter(
            f for files in holders if len(files) <= _MOST_HOMES for f in files if f is not home
        )

    @noted_property
    def builds(self) -> Reach:
        return Reach(self, "result", self.builds_before)

    @noted_property
    def builds_before(self) -> Reach:
        return Reach(self, "fork")

    @noted_property
    def twins(self) -> dict[str, list[Twin]]:
        """The twins of the files that upstream changed, by the twin's path."""
        changed = [path for path, change in self.by_upstream.items() if change.old]
        found: dict[str, list[Twin]] = {}
        for twin in self.profile.twins_of(changed):
            found.setdefault(twin.path, []).append(twin)
        return found

    @noted_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self, self.builds_before, self.modules)

    def modules_in(self, version: TreeName) -> Modules:
        return modules_of(self, version)

    @property
    def modules(self) -> Modules:
        return self.modules_in("result")

    @property
    def modules_before(self) -> Modules:
        return self.modules_in("fork")


@indexed
def _carried_text(file: MergedFile, language: Language | None) -> Keys | bool:
    return file.language == language and file.is_carried and bool(file.entry) and file.text


@indexed
def _watched_text(file: MergedFile, language: Language | None) -> Keys | bool:
    return file.language == language and not file.is_carried and file.is_watched and file.text


@indexed
def _own_words(file: MergedFile, language: Language | None) -> Keys | bool:
    return file.language == language and file.is_carried and bool(file.entry) and file.own_words


@indexed
def _arrivals(file: MergedFile, kind: FileKind | None) -> Keys | bool:
    """All changed code would be too much to read, and most moves lead to a new file."""
    if (file.language or kind_of(file.path)) != kind or not (file.is_changed and file.entry):
        return False
    is_read = (
        kind in _BUILD or file.is_carried or file.is_watched or (kind in _CODE and file.is_new)
    )
    return is_read and file.arrived_keys
