"""The `merge` attribute, as one commit's .gitattributes files set it."""

import posixpath
from collections.abc import Collection

from ifu.git.store import Store
from ifu.model.value import decode, encode

_PLAIN = ("unspecified", "set", "text")


def merge_drivers(store: Store, commit: str, paths: Collection[str]) -> dict[str, str]:
    """The driver of each path that is not merged as plain text. `-merge` gives `binary`."""
    folders = {""}
    for path in paths:
        while (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    names = (posixpath.join(folder, ".gitattributes") for folder in folders)
    files = {name: e for name in names if (e := store.entry(commit, name)) and e.is_file}
    store.prefetch(files.values())
    texts = b"".join(store.read(entry.oid) or b"" for entry in files.values())
    if b"merge" not in texts and b"binary" not in texts:
        return {}
    # Before 2.40, git reads attributes from an index but not from a commit.
    store.git("read-tree", store.tree_with(files))
    listed = encode("".join(f"{path}\0" for path in paths))
    output = store.git("check-attr", "--cached", "-z", "--stdin", "merge", stdin=listed)
    (store.path / "index").unlink()
    words = decode(output).split("\0")
    return {
        path: "binary" if value == "unset" else value
        for path, value in zip(words[:-1:3], words[2::3], strict=True)
        if value not in _PLAIN
    }
