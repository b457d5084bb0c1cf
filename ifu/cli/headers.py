from pathlib import Path
from typing import Any

import click

from ifu.cli import options


@click.command("headers")
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing; exit 1 if a header is wrong.")
@click.option("--all", "everywhere", is_flag=True, help="Every file, not only the merge's.")
@options.repo
@options.config
@options.fork
@options.upstream
@options.branch
@click.option("--format", "output_format", type=click.Choice(("text", "json")), default="text")
def command(repo: Path, config: Path | None, check: bool, output_format: str, **given: Any) -> int:
    """Add or check AMD copyright headers.

    Covers FILES, or else what the newest upstream merge and the fixes after it touched. On an
    IFU branch with no uncommitted changes, the headers become a commit of their own. Anywhere
    else ifu edits the files and leaves the commit to you.

    \b
    Examples:
      ifu headers --check
      ifu headers --all
      ifu headers src/kernel.cu
    """
    import json

    from ifu.cli.terminal import show
    from ifu.report.words import count
    from ifu.stages.header_job import Selection, stamp_selection

    selection = Selection(**given)
    session = options.open_session(repo, config, selection.branch or selection.fork)
    outcome = stamp_selection(session, selection, write=not check)
    paths, files = outcome.paths, count(len(outcome.paths), "file")
    if output_format == "json":
        click.echo(json.dumps({"version": 1, "headers": paths, "commit": outcome.commit}))
    elif not session.config.headers.enabled:
        show("Headers are off for this fork. `headers: {enabled: true}` turns them on.")
    elif not paths:
        show("All headers are right.")
    else:
        done = f"in commit {outcome.commit[:10]}" if outcome.commit else "in the work tree"
        summary = f"Wrong or missing header in {files}." if check else f"Stamped {files} {done}."
        show("\n".join([*paths, summary]))
    return int(check and bool(paths))
