"""The wrapper that a new source needs, made after those of its neighbours."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from ifu.model.value import encode
from ifu.profile.wrappers import Wrapper


def example_for(
    source: str, wrappers: Sequence[Wrapper], neighbours: Iterable[str]
) -> Wrapper | None:
    """One to imitate, if the fork wraps most sources of this suffix among `neighbours`.

    `neighbours` are the paths in the source's folder before the merge.
    """
    suffix = posixpath.splitext(source)[1]
    peers = {path for path in neighbours if path.endswith(suffix)}
    examples = [
        each
        for each in wrappers
        if each.source in peers and _stem(each.source) in posixpath.basename(each.path)
    ]
    return examples[0] if 2 * len({each.source for each in examples}) > len(peers) else None


def wrapper_path(source: str, example: Wrapper) -> str:
    folder, name = posixpath.split(example.path)
    return posixpath.join(folder, name.replace(_stem(example.source), _stem(source), 1))


def wrapper_text(source: str, example: Wrapper, example_text: bytes) -> bytes:
    old, new = (encode(posixpath.basename(each)) for each in (example.source, source))
    return re.sub(rb"(?<![\w.-])%s\b" % re.escape(old), lambda _: new, example_text)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
