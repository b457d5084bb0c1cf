"""The wrapper that a new source needs, made after those of its neighbours."""

import posixpath
from collections.abc import Iterable, Sequence

from ifu.model.value import encode
from ifu.port.lists import spelling_for
from ifu.profile.builds.listing import ListEntry
from ifu.profile.wrappers import Wrapper
from ifu.text.paths import relative_to


def example_for(
    source: str, wrappers: Sequence[Wrapper], neighbours: Iterable[str]
) -> Wrapper | None:
    """One to imitate, if the fork wraps most sources of this suffix among `neighbours`."""
    suffix = posixpath.splitext(source)[1]
    peers = {path for path in neighbours if path.endswith(suffix)}
    examples = [
        each
        for each in wrappers
        if each.source in peers and _stem(each.source) in posixpath.basename(each.path)
    ]
    if 2 * len({each.source for each in examples}) <= len(peers):
        return None
    return max(examples, key=lambda each: (each.source < source, each.source))


def counterpart_path(example: Wrapper, source: str) -> str:
    """The path that lies to this source as the example's does to its own."""
    folder, name = posixpath.split(example.path)
    deeper = relative_to(example.source, source)
    name = name.replace(_stem(example.source), _stem(source), 1)
    return posixpath.normpath(posixpath.join(folder, posixpath.dirname(deeper), name))


def wrapper_at(path: str, example: Wrapper, source: str) -> Wrapper:
    beside = posixpath.join(posixpath.dirname(example.path), example.written)
    if posixpath.normpath(beside) == example.source:
        return Wrapper(path, source, relative_to(path, source))
    return Wrapper(
        path, source, spelling_for(source, ListEntry(example.source, "", 0, example.written))
    )


def wrapper_text(wrapper: Wrapper, example: Wrapper, example_text: bytes) -> bytes:
    return example_text.replace(encode(example.written), encode(wrapper.written))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
