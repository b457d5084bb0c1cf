"""Files that parsed in both parents and no longer do."""

from collections.abc import Iterator

from ifu.audit.focus import focused
from ifu.audit.model import Hit
from ifu.audit.view import View
from ifu.syntax.check import syntax_error


def check(merged: View) -> Iterator[Hit]:
    for file in merged.blended:
        if not (file.language and file.is_settled and file.text):
            continue
        text = focused(file)
        problem = syntax_error(file.path, text.data) if text is file.text else None
        parents = (parent for parent in (file.fork, file.upstream) if parent)
        if problem and not any(syntax_error(file.path, parent.data) for parent in parents):
            line = min(problem[0], len(text.lines))
            yield Hit(
                "error",
                file.path,
                line,
                "",
                f"The file no longer parses: {problem[1]}.",
                "Compare this place with both parents.",
                file.text.quote([line - 1]),
            )
