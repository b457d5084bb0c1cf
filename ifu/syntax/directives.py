"""The lines at the top of a file that a tool reads, and that a header must stay below."""

import re

from ifu.syntax.languages import Kind

_FIRST_LINE = re.compile(rb"#!|#(compdef|autoload)|## *template:|@charset")
_MODE_OR_CODING = re.compile(rb".*-\*-.*-\*-|[ \t]*#.*coding[:=][ \t]*[-\w.]+")
_VIM_MODE = re.compile(rb"\s*(#|//|/?\*|<!--|\.\.).*(?<!\S)(vim?|ex): ?\w")
_VIM_LINES = 5  # as far as Vim looks
# Each counts only while nothing but its like stands above it.
_LEADING = re.compile(
    rb"(?i)\s*#\s*(syntax|escape|check)\s*=|%(YAML|TAG) |# *@package |#cloud-config"
    rb"|\W+SPDX-License-Identifier:"
)
_DECLARATION_START = re.compile(rb"(?i)\s*<(\?xml|!doctype html)")
_DECLARATIONS = re.compile(rb"(?i)(\s*<(\?xml[^>]*|!doctype[^>\[]*)>)+[ \t\r]*(?=\n|\Z)")
_DECLARATION_LINES = 20
# These count anywhere in the first comments, so a line may join a notice that is above them.
_FILE_WIDE = re.compile(
    rb"#(SBATCH|PBS|BSUB|\$) |// ?(go:build|\+build) |# *shellcheck "
    rb"|\W+(RUN|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|SPDX-License-Identifier):"
    rb"|# *(cython|distutils|mypy|ruff|flake8|pyright|frozen_string_literal|yaml-language-server):"
)


def pinned(kind: Kind | None, lines: list[bytes]) -> list[int] | None:
    """The lines that lose their meaning if they move down. None if code shares such a line."""
    if kind in ("html", "xml", "css", "markdown") and lines and lines[0].rstrip() == b"---":
        end = next((at for at in range(1, len(lines)) if lines[at].rstrip() == b"---"), None)
        return None if end is None else list(range(end + 1))
    top = b"".join(lines[:_DECLARATION_LINES])
    if _DECLARATION_START.match(top):
        declared = _DECLARATIONS.match(top)
        return list(range(declared[0].count(b"\n") + 1)) if declared else None
    found = {0} if _FIRST_LINE.match(top) else set()
    for at, line in enumerate(lines[:_VIM_LINES]):
        # Below code, a mode or coding line is an ordinary comment.
        if re.match(rb"\s*[\w\"'{]", line):
            break
        if _VIM_MODE.match(line) or (at < 2 and _MODE_OR_CODING.match(line)):
            found.add(at)
    at = 0
    while at < len(lines) and (at in found or _LEADING.match(lines[at])):
        found.add(at)
        at += 1
    return sorted(found)


def is_file_wide(line: bytes) -> bool:
    return bool(_FILE_WIDE.match(line))
