"""Addresses of files and commits on the forge. None names an issue, so none posts a backlink."""

import re
from urllib.parse import quote

from ifu.config.forge import ForgeKind
from ifu.model.value import Value, encode
from ifu.system.environment import redact

_DIGITS = 12  # of a commit's id. A pull request has hundreds of links, and a limit.


class Links(Value, frozen=True):
    """A repository's pages on the forge. Each method gives an empty string where none is known."""

    forge: ForgeKind = "github"
    fork: str = ""  # https://HOST/OWNER/NAME
    upstream: str = ""

    def file(self, commit: str, path: str, line: int = 0) -> str:
        if not (self.fork and commit and path):
            return ""
        github = self.forge == "github"
        page = f"{self.fork}/{'blob' if github else 'src/commit'}/{commit[:_DIGITS]}/{_quote(path)}"
        if not line:
            return page
        # The forge renders these, and a rendered page has no line numbers.
        if path.lower().endswith((".md", ".markdown", ".rst", ".ipynb", ".csv", ".svg")):
            page += "?plain=1" if github else "?display=source"
        return f"{page}#L{line}"

    def commit(self, sha: str) -> str:
        return _commit_page(self.fork, sha)

    def upstream_commit(self, sha: str) -> str:
        """Once the branch is pushed, the fork has upstream's commits too."""
        return _commit_page(self.upstream or self.fork, sha)

    def commit_of(self, side: str, sha: str) -> str:
        return self.commit(sha) if side == "fork" else self.upstream_commit(sha)


def _commit_page(site: str, sha: str) -> str:
    return f"{site}/commit/{_quote(sha[:_DIGITS])}" if site else ""


def safe_url(text: str) -> str:
    """A web address that cannot end a Markdown link or an attribute; empty for other text."""
    if not re.match(r"https?://", text):
        return ""
    return quote(encode(redact(text)), safe="/:?#&=%+,;")


def _quote(path: str) -> str:
    return quote(encode(redact(path)))
