from pathlib import Path

import click

from ifu.cli import options


@click.command("headers")
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing; exit 1 if a header is wrong.")
@click.option("--all", "everywhere", is_flag=True, help="Every file, not only the merge's.")
@options.repo_and_config
@options.sides
@options.branch
@options.output_format
def command(files: tuple[Path, ...], check: bool, everywhere: bool) -> int:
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
    from ifu.cli.opening import open_session
    from ifu.cli.terminal import show_as
    from ifu.headers.selection import HeaderSelection, stamp_selection
    from ifu.text.phrases import count, short

    given = options.shared()
    selection = HeaderSelection(files, everywhere, given.fork, given.upstream, given.branch)
    session = open_session(given.fork, given.branch)
    outcome = stamp_selection(session, selection, write=not check)
    paths, counted = outcome.paths, count(len(outcome.paths), "file")
    if not session.config.headers.enabled:
        summary = "Headers are off for this fork. `headers: {enabled: true}` turns them on."
    elif not paths:
        summary = f"All {'other ' if outcome.refusals else ''}headers are right."
    elif check:
        summary = f"Wrong or missing header in {counted}."
    else:
        where = f"commit {short(outcome.commit)}" if outcome.commit else "the work tree"
        summary = f"Stamped {counted} in {where}."
    refused = [f"{path} gets no header: {reason}." for path, reason in outcome.refusals.items()]
    data = {"headers": paths, "commit": outcome.commit, "refused": outcome.refusals}
    show_as("\n".join([*paths, *refused, summary]), data)
    return int(check and bool(paths))
