import os
import sys
from pathlib import Path
from typing import Any

import click

from ifu.cli import options
from ifu.cli.options import open_session, path_in


@click.command("resolve")
@click.argument("names", nargs=-1, metavar="[ID|PATH]...")
@click.option("--take", metavar="fork|upstream|N", help="Take a side, or candidate number N.")
@click.option(
    "--worktree",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Make what is left unmerged in a checkout, for an editor or `git mergetool`.",
)
@click.option(
    "--continue", "collect", is_flag=True, help="Commit what you settled and staged there."
)
@options.repo
@options.config
@options.side_hints
@options.branch
@options.output_format
def command(
    names: tuple[str, ...], take: str | None, worktree: Path | None, collect: bool, **given: Any
) -> int:
    """Settle the conflicts that are left.

    With no option it shows them one at a time. Each answer is verified and becomes a commit on
    the IFU branch; headers and the audit follow.

    \b
    Examples:
      ifu resolve
      ifu resolve 3fa9c1 --take 1
      ifu resolve docs/index.rst --take upstream
      ifu resolve --worktree . && git mergetool && ifu resolve --continue
    """
    if sum(map(bool, (take, worktree, collect))) > 1 or (names and (worktree or collect)):
        raise click.UsageError("Use only one of ID --take, --worktree and --continue.")
    if take and not names:
        raise click.UsageError("--take needs an id or a path. `ifu status` lists them.")
    if not (take or worktree or collect or (sys.stdin.isatty() and sys.stderr.isatty())):
        raise click.UsageError("There is no terminal to ask at. Use ID --take fork|upstream|N.")
    from ifu.cli.output import emit
    from ifu.cli.terminal import say
    from ifu.history.branch import open_branch
    from ifu.merge.handoff import unmerged
    from ifu.merge.handoff.settle import ResolveSession
    from ifu.text.phrases import count

    session = open_session(given["repo"], given["config"], branch=given["branch"])
    # A path may be typed from the current folder, or pasted from a report.
    typed = (path_in(session.repo.work_tree, name) for name in names)
    names = tuple(
        path if os.path.lexists(name) or name.startswith(("./", "../")) else name
        for name, path in zip(names, typed, strict=True)
    )
    resolving = ResolveSession(session, open_branch(session, given["branch"]))
    stamp = True
    if worktree:
        left = unmerged.prepare(resolving, worktree)
        say(
            f"{count(left, 'path')} unmerged in {worktree.resolve()}. Settle them with "
            "`git mergetool`, or edit and `git add` them. "
            "Then run `ifu resolve --continue` there."
        )
        return int(left > 0)
    if collect:
        stamp = unmerged.collect(resolving)
    elif take:
        resolving.take(resolving.select(names), take)
    else:
        from ifu.cli.resolve_screen import ResolveScreen

        ResolveScreen(resolving, names).run()
    return emit(session, resolving.finish(stamp), given["output_format"], "brief")
