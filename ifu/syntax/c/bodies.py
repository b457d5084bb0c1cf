"""The bodies of C's functions, found without a parse.

Most of a file is in them, and its versions and candidates share nearly all. So each is parsed on
its own, once, and only for those who need to look inside.
"""

import re
from collections.abc import Iterator

ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"

_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
_TYPE_WITH_ATTRIBUTE = rb"(?:struct|union|class|enum)\s++\w++\s*+" + ARGUMENTS
_DEEPEST = 16
_BLOCK = rb"\{(?:[^{}]++|" * _DEEPEST + rb"[^{}]" + rb")*+\}" * _DEEPEST
# The first two are matched only to be passed over.
_BODY = re.compile(
    rb"%s|%s|\)(?:\s++|const|noexcept|override)*+(%s)" % (_STRING, _TYPE_WITH_ATTRIBUTE, _BLOCK),
    re.DOTALL,
)


def find_bodies(code: bytes) -> Iterator[tuple[int, int]]:
    """The spans of the outermost blocks that follow a `)`, with their braces. No comments."""
    return (found.span(1) for found in _BODY.finditer(code) if found[1])
