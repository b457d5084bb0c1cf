"""What `ifu finish` finds, and its words: for the terminal, a job summary and tracking issues."""

import re
from collections.abc import Callable, Iterator, Sequence

import msgspec

from ifu.model.value import Value
from ifu.report.escape import code_span, for_markdown, one_line
from ifu.report.links import Links, safe_url
from ifu.report.words import clip
from ifu.text.phrases import at_most, count, short

_MOST_PATHS = 20
_LONGEST_SUBJECT = 100

_Line = str | tuple[str, str]  # text, or text and a URL


class ForkCommit(Value, frozen=True):
    sha: str
    author: str
    date: str
    subject: str
    new: bool  # since the last IFU's `_post` tag
    issue: str = ""


class DifferenceSize(Value, frozen=True):
    """How much the fork differs from the upstream commit that it holds."""

    files: int
    added: int
    removed: int


class Finished(Value, frozen=True):
    target: str
    branch: str
    pre: str
    post: str
    upstream: str
    source: str
    pull_request: str
    keeps_history: bool  # upstream's commits are the target's ancestors
    since: str  # the last IFU's `_post` tag
    commits: tuple[ForkCommit, ...]
    upstreamed: tuple[ForkCommit, ...]  # upstream has the same patch under another hash
    before: DifferenceSize
    after: DifferenceSize
    newly_different: tuple[str, ...]
    no_longer_different: tuple[str, ...]

    @property
    def tags(self) -> dict[str, str]:
        return {f"{self.branch}_pre": self.pre, f"{self.branch}_post": self.post}


def issue_for(commit: ForkCommit, found: Finished, links: Links) -> tuple[str, str, str]:
    """The marker, title and body of the issue that tracks a commit."""
    marker = f"<!-- ifu:track {commit.sha} -->"
    # A title has no escapes, and forges link `#N` and `@name` in it.
    subject = re.sub(r"([@#!])(?=\w)", "\\1\u2060", one_line(commit.subject))
    page = links.commit(commit.sha)
    named = f"[{code_span(short(commit.sha))}]({page})" if page else code_span(commit.sha)
    body = (
        f"{named} is on {code_span(found.target)}, and upstream has no commit with its patch.\n\n"
        f"- Subject: {for_markdown(commit.subject)}\n"
        f"- Author: {for_markdown(commit.author)}, {commit.date}\n"
        f"- Found after: {code_span(found.branch)}\n\n"
        f"Close this once it is upstream, or if it is meant to stay in the fork.\n\n{marker}"
    )
    return marker, f"Not upstream: {short(commit.sha)} {subject}", body


def as_data(target: str, found: Finished | None) -> dict[str, object]:
    data: dict[str, object] = (
        msgspec.to_builtins(found) | {"tags": found.tags} if found else {"target": target}
    )
    return {"landed": bool(found), **data}


def render_text(target: str, found: Finished | None, markdown: bool) -> str:
    plain: Callable[[str], str] = for_markdown if markdown else one_line
    if found is None:
        return plain(f"No IFU has landed on {target}, so there is nothing to finish.")
    heading, bullet, link = ("### {}\n", "-", "<{}>") if markdown else ("{}", " ", "{}")

    def shown(line: _Line) -> str:
        text, url = (line, "") if isinstance(line, str) else line
        return " ".join(filter(None, (bullet, plain(text), url and link.format(safe_url(url)))))

    blocks = (
        "\n".join([heading.format(plain(title)), *map(shown, lines)])
        for title, lines in _sections(found)
        if lines
    )
    return "\n\n".join(blocks)


def _sections(found: Finished) -> Iterator[tuple[str, Sequence[_Line]]]:
    facts: list[_Line] = [("", found.pull_request)] if found.pull_request else []
    facts += [f"{short(sha)} is {name}" for name, sha in found.tags.items()]
    if not found.keeps_history:
        facts.append("It was squashed or rebased. Land the next as a merge commit to repair that.")
    yield f"{found.branch} landed on {found.target}", facts
    yield (
        "The fork's difference from upstream",
        [
            f"{label}: {count(size.files, 'file')}, +{size.added:,} -{size.removed:,} lines"
            for label, size in (("Before", found.before), ("After", found.after))
        ],
    )
    for title, paths in (
        ("Newly different", found.newly_different),
        ("No longer different", found.no_longer_different),
    ):
        yield f"{title}: {count(len(paths), 'file')}", at_most(paths, _MOST_PATHS)
    taken = [_line(commit) for commit in found.upstreamed if commit.new]
    since = f" since {found.since}" if found.since else ""
    yield f"Upstream has the same patch: {count(len(taken), 'commit')}{since}", taken
    new = [_line(commit) for commit in found.commits if commit.new]
    older = len(found.commits) - len(new)
    rest = [f"and {older:,} from before, which --format json lists"] if older else []
    yield f"Not upstream: {count(len(new), 'commit')}{since}", [*new, *rest] or ["none"]


def _line(commit: ForkCommit) -> _Line:
    subject = clip(commit.subject, _LONGEST_SUBJECT)
    return f"{short(commit.sha)} {commit.date} {commit.author}: {subject}", commit.issue
