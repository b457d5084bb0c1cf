"""Files that parsed in both parents and no longer do."""

import ast
import sys
from collections.abc import Iterator

from ifu.audit.file import File
from ifu.audit.focus import focused
from ifu.audit.model import Hit, Severity
from ifu.audit.text import Text
from ifu.audit.view import View
from ifu.syntax.check import Problem, parse_python, syntax_error
from ifu.syntax.guards import unbalanced_on
from ifu.syntax.newer import as_older

_FIX = "Compare this place with both parents."


def check(merged: View, file: File) -> Iterator[Hit]:
    if not (file.is_blended and file.language and file.is_settled and file.text):
        return
    text = focused(file)
    problem = _problem(file.path, text) if text is file.text else _stray_return(text.data)
    parents = [parent for parent in (file.fork, file.upstream) if parent] if problem else []
    if problem and not any(_problem(file.path, parent) for parent in parents):
        line = min(problem[0], len(text.lines))
        message = f"The file no longer parses: {problem[1]}."
        quoted = file.text.quote([line - 1])
        yield Hit(_severity(problem), file.path, line, "", message, _FIX, quoted)
    elif not problem and file.language == "c":
        yield from _brackets(merged, file)


def _problem(path: str, text: Text) -> Problem | None:
    problem = syntax_error(path, text.data)
    if text.language != "python":
        return problem
    return syntax_error(path, as_older(text.data)) if problem else _stray_return(text.data)


def _stray_return(data: bytes) -> Problem | None:
    """The parser accepts one outside a function. A wrong indent puts it there."""
    tree = parse_python(data) if b"return" in data else None
    pending: list[ast.AST] = [tree] if isinstance(tree, ast.Module) else []
    for node in pending:
        if isinstance(node, ast.Return):
            return node.lineno, "'return' outside function"
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                pending += getattr(node, block, ())
    return None


def _severity(problem: Problem) -> Severity:
    """Python 3.12 allows much in an f-string that 3.11 refuses."""
    is_unsure = sys.version_info < (3, 12) and problem[1].startswith("f-string")
    return "warning" if is_unsure else "error"


def _brackets(merged: View, file: File) -> Iterator[Hit]:
    text = file.text
    parents = (parent.data for parent in (file.fork, file.upstream))
    platform = unbalanced_on(text.data, parents, merged.config.guards)
    if platform and (platform == "CUDA" or merged.builds.is_built(file.path)):
        yield Hit(
            "error",
            file.path,
            0,
            "brackets",
            f"Its braces or parentheses no longer balance on {platform}.",
            "Compare the edges of its guards and conflicts with both parents.",
        )
