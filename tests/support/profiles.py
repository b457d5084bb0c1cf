"""The profile of a fork that is given as two dicts of files."""

import posixpath
from hashlib import sha1
from textwrap import dedent

from ifu.config.load import load_preset
from ifu.model.objects import FOLDER, Change, Entry
from ifu.profile.difference import Difference
from ifu.profile.profile import Overrides, Profile


class MemoryObjects:
    def __init__(self, **trees):
        self._blobs = {}
        self._trees = {
            name: {path: self._entry(text) for path, text in files.items()}
            for name, files in trees.items()
        }

    def _entry(self, text):
        data = text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
        self._blobs[oid := sha1(data).hexdigest()] = data
        return Entry(0o100644, oid)

    def diff(self, old, new, renames=False):
        old, new = self._trees[old], self._trees[new]
        paths = (path for path in sorted(old | new) if old.get(path) != new.get(path))
        return [Change(path, old.get(path), new.get(path), path) for path in paths]

    def entry(self, treeish, path):
        folder, name = posixpath.split(path)
        return self.folder(treeish, folder).get(name)

    def folder(self, treeish, path):
        start = f"{path}/" if path else ""
        inside = {p[len(start) :]: e for p, e in self.files(treeish).items() if p.startswith(start)}
        return {p.split("/")[0]: Entry(FOLDER, "") if "/" in p else e for p, e in inside.items()}

    def files(self, treeish):
        return self._trees[treeish]

    def prefetch(self, entries):
        pass

    def read(self, oid):
        return self._blobs[oid]


def difference(base, edits):
    """Texts may be indented."""
    base, edits = ({path: dedent(text) for path, text in each.items()} for each in (base, edits))
    return Difference(MemoryObjects(base=base, fork=base | edits), "base", "fork")


def profile_of(base, edits, config=None):
    """`edits` are the files that the fork added or changed."""
    objects = MemoryObjects(base=base, fork=base | edits)
    overrides = Overrides.of(config or load_preset("rocm"))
    return Profile(Difference(objects, "base", "fork"), overrides)
