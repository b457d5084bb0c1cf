from contextlib import ExitStack
from functools import partial

import click

from ifu.cli import options
from ifu.model.errors import UsageError


@click.command("finish")
@options.repo_and_config
@options.side_hints
@options.target
@options.branch_option("The IFU branch. Default: the last that landed.")
@click.option("--dry-run", is_flag=True, help="Make no tag, and post nothing.")
@options.output_format
def command(dry_run: bool) -> int:
    """After the pull request lands: tags, and the fork's commits that are not upstream.

    It pushes <branch>_pre and <branch>_post, completes the pull request's body, and opens
    tracking issues if `finish.issues` is set. A second run changes nothing.

    \b
    Examples:
      ifu finish
      ifu finish --branch dev_IFU_20260528 --dry-run
    """
    from ifu.cli.opening import open_session
    from ifu.cli.terminal import show_with_markdown
    from ifu.history.names import target_of
    from ifu.history.planning.plan import Request, target_branches
    from ifu.publish.access import exclusive, has_forge, open_forge
    from ifu.publish.finish.finish import finish, survey
    from ifu.publish.finish.landing import find_landing
    from ifu.report.finished import as_data, render_text

    given = options.shared()
    target, branch = given.target, given.branch
    session = open_session(branch=target)
    targets = target_branches(session, Request(target=target or target_of(branch or "")))
    if branch and len(targets) > 1:
        raise UsageError(f"ifu cannot tell where {branch} landed.", "Pass --target too.")
    with ExitStack() as stack:
        forge = stack.enter_context(open_forge(session)) if has_forge(session) else None
        if not dry_run:
            stack.enter_context(exclusive(session))
        for each in targets:
            found = None
            if landing := find_landing(session, forge, each, branch):
                found = survey(session, each, landing)
                if dry_run:
                    session.progress("Dry run: no tag is made, and nothing is posted")
                else:
                    found = finish(session, forge, landing, found)
            show_with_markdown(partial(render_text, each, found), as_data(each, found))
    return 0
