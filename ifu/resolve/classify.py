"""Turn git's stages and messages into conflicts, by kind."""

from collections.abc import Iterable, Iterator

from ifu.model.conflicts import ConflictKind, GitMerge, Message, PathConflict, TextConflict
from ifu.model.objects import (
    FOLDER,
    MAX_FILE_BYTES,
    SUBMODULE,
    SYMLINK,
    Entry,
    is_binary,
    is_lfs_pointer,
)
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName, Sides
from ifu.model.value import Value
from ifu.profile.difference import Objects
from ifu.text import markers

# Git's conflicts about where files are, as opposed to what they hold.
_PLACEMENT: dict[str, ConflictKind] = {
    "file/directory": "file/folder",
    "distinct modes": "type",
    "rename/rename": "rename/rename",
    "rename/delete": "rename/delete",
}


class Classified(Value, frozen=True):
    texts: list[TextConflict]
    paths: list[PathConflict]
    # Files that git put markers in but that must not have any, and what they hold instead.
    unmarked: dict[str, Entry | None]
    # Why no strategy may be tried on a file.
    refusals: dict[str, str]


def classify(merge: GitMerge, trees: Sides[str], objects: Objects) -> Classified:
    return _Classifier(merge, trees, objects).run()


class _Classifier:
    def __init__(self, merge: GitMerge, trees: Sides[str], objects: Objects) -> None:
        self.merge, self.trees, self.objects = merge, trees, objects
        self.found = Classified([], [], {}, {})

    def run(self) -> Classified:
        placed: set[str] = set()
        for message in self.merge.messages:
            if conflict := self._placement(message):
                self.found.paths.append(conflict)
                placed.update(message.paths)
        for path, stages in self.merge.stages.items():
            before = len(self.found.paths) + len(self.found.texts)
            self.found.paths.extend(self._content(path, stages))
            if len(self.found.paths) + len(self.found.texts) == before and path not in placed:
                self.found.paths.append(self._leftover(path, stages))
        return self.found

    def _data(self, entry: Entry | None) -> bytes:
        return (self.objects.read(entry.oid) if entry and entry.is_file else None) or b""

    def _merged(self, path: str) -> Entry | None:
        return self.objects.entry(self.merge.tree, path)

    def _content(self, path: str, stages: Sides[Entry | None]) -> Iterator[PathConflict]:
        base, fork, upstream = stages
        merged = self._merged(path)
        data, sides = self._data(merged), stages.map(self._data)
        if markers.has_git_markers(data):
            if any(map(is_lfs_pointer, sides)):
                self.found.unmarked[path] = _first(self._side_entry(s, path) for s in SIDE_NAMES)
                yield self._either(path, "binary", "Both sides changed this Git LFS file.")
                return
            segments = markers.split_git_merge(data, sides)
            kind: ConflictKind = "add/add" if fork and upstream and not base else "text"
            if reason := self._refusal(path, stages, sides):
                self.found.refusals[path] = reason
            sides = sides.map(markers.shorten_git_markers)
            self.found.texts.append(TextConflict(path, kind, sides, segments))
        if not (fork and upstream and merged) or fork == upstream:
            return
        if fork.mode == upstream.mode == SUBMODULE:
            yield self._either(path, "submodule", "Both sides moved this submodule's pin.")
        elif fork.mode == upstream.mode == SYMLINK:
            yield self._either(path, "symlink", "Each side points this link somewhere else.")
        elif any(map(is_binary, sides)) and len({e and e.oid for e in stages}) == 3:
            yield self._either(path, "binary", "Both sides changed this binary file.")
        elif fork.mode != upstream.mode and not (base and base.is_file):
            # An empty id stands for the file's content, whatever it is by then.
            as_fork, as_upstream = Entry(fork.mode, ""), Entry(upstream.mode, "")
            cause = f"The fork's mode is {fork.mode:o}, and upstream's is {upstream.mode:o}."
            yield PathConflict(path, "mode", cause, stages, {path: as_fork}, {path: as_upstream})

    def _refusal(self, path: str, stages: Sides[Entry | None], sides: Sides[bytes]) -> str:
        if max(map(len, sides)) > MAX_FILE_BYTES:
            return f"The file is larger than {MAX_FILE_BYTES >> 20} MiB, so no strategy was tried."
        for side in SIDE_NAMES:
            staged, own = stages[side], self.objects.entry(self.trees[side], path)
            merged_already = staged and own and own.is_file and staged.oid != own.oid
            if merged_already or markers.has_git_markers(sides[side]):
                return (
                    f"Renames collide here: {side.subject.lower()}'s text is a renamed file with "
                    "both sides' edits in it. Taking one side whole can lose your own."
                )
        return ""

    def _side_entry(self, side: SideName, path: str) -> Entry | None:
        """A side's version, free of the markers that a rename can put in its stage."""
        staged = self.merge.stages[path][side]
        if markers.has_git_markers(self._data(staged)):
            return self.objects.entry(self.trees[side], path.removesuffix(f"~{side}"))
        return staged

    def _either(self, path: str, kind: ConflictKind, cause: str) -> PathConflict:
        fork, upstream = self._side_entry(FORK, path), self._side_entry(UPSTREAM, path)
        entries = Sides(self.merge.stages[path].base, fork, upstream)
        return PathConflict(path, kind, cause, entries, {path: fork}, {path: upstream})

    def _leftover(self, path: str, stages: Sides[Entry | None]) -> PathConflict:
        if stages.fork and stages.upstream:
            said = " ".join(m.text for m in self.merge.messages if path in m.paths)
            return self._either(path, "add/add", said)
        if stages.fork:
            return self._either(path, "modify/delete", "Upstream deleted it; the fork changed it.")
        return self._either(path, "modify/delete", "The fork deleted it; upstream changed it.")

    def _placement(self, message: Message) -> PathConflict | None:
        if "directory rename" in message.kind:
            return self._directory_rename(message)
        if (kind := _PLACEMENT.get(message.kind)) is None:
            return None
        paths = list(dict.fromkeys(message.paths))
        staged = [path for path in paths if path in self.merge.stages]
        entries = Sides(
            _first(self.merge.stages[path].base for path in staged),
            _first(self._side_entry(FORK, path) for path in staged),
            _first(self._side_entry(UPSTREAM, path) for path in staged),
        )
        path = min(paths, key=len) if kind in ("file/folder", "type") else paths[0]
        as_fork, as_upstream = self._placed_as(FORK, paths), self._placed_as(UPSTREAM, paths)
        return PathConflict(path, kind, _cause(message), entries, as_fork, as_upstream)

    def _placed_as(self, side: SideName, paths: list[str]) -> dict[str, Entry | None]:
        """Edits that leave files where this side has them, and keep merged content."""
        edits: dict[str, Entry | None] = {}
        for path in paths:
            own, merged = self.objects.entry(self.trees[side], path), self._merged(path)
            if own is None and merged is not None:
                edits[path] = None
            elif own is not None and merged is None and own.mode != FOLDER:
                edits[path] = own
        for path in paths:
            if edits.get(path, True) is None and path.endswith(f"~{side}"):
                edits[path.removesuffix(f"~{side}")] = self._movable(side, path)
        return edits

    def _movable(self, side: SideName, path: str) -> Entry | None:
        merged = self._merged(path)
        if markers.has_git_markers(self._data(merged)):
            return self._side_entry(side, path)
        return merged

    def _directory_rename(self, message: Message) -> PathConflict:
        path = message.paths[0]
        choices: dict[str, dict[str, Entry | None]] = {"fork": {}, "upstream": {}}
        if message.kind == "directory rename suggested":
            # Git has put the file in the renamed folder. The side that added it has it in the old.
            old = message.paths[1]
            side = FORK if self.objects.entry(self.trees.fork, old) else UPSTREAM
            choices[side] = {path: None, old: self._movable(side, path)}
        entries = self.trees.map(lambda tree: self.objects.entry(tree, message.paths[-1]))
        return PathConflict(path, "directory-rename", _cause(message), entries, *choices.values())


def _first(entries: Iterable[Entry | None]) -> Entry | None:
    return next(filter(None, entries), None)


def _cause(message: Message) -> str:
    return message.text.partition("): ")[2] or message.text
