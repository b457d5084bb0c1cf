"""Options that several commands take. Their values go to `shared()`, and not to the command."""

import os
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, Literal

import click

from ifu.git.names import short_branch

Decorator = Callable[[Callable[..., Any]], Any]

FORMATS = ("text", "json", "markdown", "html")
FILE_TO_READ = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_TO_WRITE = click.Path(dir_okay=False, writable=True, path_type=Path)


class SharedOptions:
    """A command that lacks an option sees the value that stands here."""

    repo = Path()
    config: Path | None = None
    fork: str | None = None
    upstream: str | None = None
    target: str | None = None
    base: str | None = None
    branch: str | None = None
    fork_hint: str | None = None
    upstream_hint: str | None = None
    typed_branches: tuple[str, ...] = ()  # `target` and `branch`, with any `refs/heads/`
    until_blocked = no_port = no_headers = accept_proposals = False
    fail_on: Literal["error", "warning"] = "error"
    paths: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    severities: tuple[str, ...] = ()
    output_format = "text"


def shared() -> SharedOptions:
    return click.get_current_context().ensure_object(SharedOptions)


def _keep(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    given = context.ensure_object(SharedOptions)
    if parameter.name in ("target", "branch") and value is not None:
        given.typed_branches += (value,)
        if not (value := short_branch(value)):
            raise click.BadParameter("it names no branch.")
    setattr(given, str(parameter.name), value)


def _option(*names: str, **settings: Any) -> Decorator:
    return click.option(*names, expose_value=False, callback=_keep, **settings)


def _flag(name: str, text: str) -> Decorator:
    return _option(name, is_flag=True, help=text)


def _filter(flag: str, name: str, kind: Any, text: str) -> Decorator:
    return _option(flag, name, type=kind, multiple=True, help=f"List only {text}. Repeatable.")


def _hint(side: str, owner: str) -> Decorator:
    text = f"A ref of {owner}, to tell the sides of a merge that ifu did not make."
    return _option(f"--{side}", f"{side}_hint", metavar="REF", help=text)


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


def branch_option(text: str) -> Decorator:
    return _option("--branch", metavar="NAME", help=text)


def format_option(*more: str, text: str = "Of the result.") -> Decorator:
    formats = click.Choice((*FORMATS, *more))
    return _option("--format", "output_format", type=formats, default="text", help=text)


repo = _option(
    "--repo",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    default=".",
    metavar="PATH",
    help="The fork's repository, bare or not.",
)
_config = _option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The config. Default: ifu.yaml in the work tree or the fork's commit.",
)
repo_and_config = _together(repo, _config)
fork = _option("--fork", metavar="REF", help="The fork's commit. Default: the target's tip.")
upstream = _option(
    "--upstream", metavar="REF", help="Upstream's branch, tag, commit or tag pattern."
)
sides = _together(fork, upstream)
# For a command that checks or mends a merge that is made.
merged_sides = _together(
    _option("--fork", metavar="REF", help="The fork before the merge. Default: from history."),
    _option("--upstream", metavar="REF", help="What was merged. Default: from history."),
)
side_hints = _together(_hint("fork", "the fork's"), _hint("upstream", "upstream's"))
target = _option("--target", metavar="BRANCH", help="The fork's branch to merge into.")
branch = branch_option("The IFU branch. Default: the checked-out one.")
on_branch = _together(repo_and_config, side_hints, branch)
fail_on = _option(
    "--fail-on",
    type=click.Choice(("error", "warning")),
    default="error",
    help="The least severe finding that needs a person, and so exits 1.",
)
no_headers = _flag("--no-headers", "Add no copyright headers.")
merge_stages = _together(
    fail_on,
    _flag("--no-port", "Write and propose no fixes."),
    no_headers,
    _flag("--accept-proposals", "Take the best candidate of each proposal."),
)
# `merge` and `report` take the same, so that one predicts the other.
merging = _together(
    repo_and_config,
    sides,
    target,
    _option("--base", metavar="REF", help="Merge from this base instead of git's."),
    _flag(
        "--until-blocked", "Stop before the first upstream commit from which on a person is needed."
    ),
    merge_stages,
)
filters = _together(
    _filter("--path", "paths", str, "what is in this file, folder or pattern"),
    _filter(
        "--state",
        "states",
        click.Choice(("open", "proposed", "applied")),
        "such conflicts and fixes",
    ),
    _filter(
        "--severity", "severities", click.Choice(("error", "warning", "note")), "such findings"
    ),
)
output_format = format_option()

# These go to the command.
verbose = click.option(
    "-v", "--verbose", is_flag=True, help="Show each conflict's patches and candidates."
)
last = click.option(
    "--last",
    type=click.IntRange(min=1),
    default=30,
    show_default=True,
    metavar="N",
    help="How many of the newest merges to redo.",
)
save = click.option(
    "--save",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="FOLDER",
    help="Also write each report as HTML and JSON there, with summary.md and outputs.txt.",
)


def path_in(work_tree: Path | None, name: str) -> str:
    """A path as typed in the current folder, as the repository knows it."""
    if work_tree and Path(os.path.abspath(name)).is_relative_to(work_tree):
        return os.path.relpath(name, work_tree)
    return os.path.normpath(name)
