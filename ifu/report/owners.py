"""Who owns a path, by a CODEOWNERS file."""

import re
from collections.abc import Callable
from functools import cache

from ifu.config.paths import matcher
from ifu.model.value import decode

# In the order in which GitHub looks. Gitea's own has regular expressions, and every match counts.
GITEA_LOCATION = ".gitea/CODEOWNERS"
LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", GITEA_LOCATION)


def owners_by_path(content: bytes, gitea: bool = False) -> Callable[[str], tuple[str, ...]]:
    """A line that the forge could not read either is skipped."""
    rules = []
    for line in decode(content).removeprefix("\ufeff").splitlines():
        words = re.findall(r"(?:\\.|\S)+", re.sub(r"(?:^|\s)#.*", "", line))
        if words:
            rules.append((words[0], tuple(words[1:])))

    @cache
    def owners(path: str) -> tuple[str, ...]:
        if gitea:
            names = (n for pattern, names in rules if _gitea_matches(pattern, path) for n in names)
            return tuple(dict.fromkeys(names))
        return next((names for pattern, names in reversed(rules) if _matches(pattern, path)), ())

    return owners


def _matches(pattern: str, path: str) -> bool:
    # Most patterns are plain paths, and most of those need not be compiled to be ruled out.
    if not re.search(r"[*?\[\\]", pattern) and pattern.strip("/") not in path:
        return False
    try:
        found = not pattern.startswith("!") and matcher((pattern,))(path)
    except (ValueError, re.error):
        return False
    # Unlike in .gitignore, `docs/*` does not reach into the folders of docs.
    if found and pattern.endswith("/*"):
        return not matcher((f"{pattern}/*",))(path)
    return found


def _gitea_matches(pattern: str, path: str) -> bool:
    expression = pattern.removeprefix("!").replace("\\\\", "\\")
    try:
        return bool(re.fullmatch(expression, path)) != pattern.startswith("!")
    except re.error:
        return False
