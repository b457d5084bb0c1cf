from pathlib import Path

import click

from ifu.cli import options


@click.command("merge")
@options.repo
@options.config
@options.fork
@options.upstream
@options.target
@click.option("--branch", metavar="NAME", help="The IFU branch. Default: <target>_IFU_<YYYYMMDD>.")
@options.no_headers
@options.accept_proposals
@options.output_format
def command(
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    target: str | None,
    branch: str | None,
    no_headers: bool,
    accept_proposals: bool,
    output_format: str,
) -> int:
    """Merge upstream into a new IFU branch."""
    from ifu.cli.output import emit
    from ifu.stages.merge import MergeOptions, merge
    from ifu.stages.plan import Request, make_plan

    session = options.open_session(repo, config, fork)
    plan = make_plan(session, Request(fork, upstream, target))
    return emit(
        session,
        merge(session, plan, MergeOptions(branch, not no_headers, accept_proposals)),
        output_format,
    )
