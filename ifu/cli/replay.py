from functools import partial

import click

from ifu.cli import options


@click.command("replay")
@options.repo_and_config
@options.sides
@options.last
@click.option("--assist", is_flag=True, help="Also score the configured model on what is left.")
@options.output_format
def command(last: int, assist: bool) -> int:
    """Score today's rules on the fork's past merges.

    Redoes each upstream merge from its two parents, and compares every conflict with what the
    maintainers committed. Changes nothing.

    \b
    Examples:
      ifu replay
      ifu replay --fork dev --upstream upstream/main --last 5
      ifu replay --config trial.yaml --format json
      ifu replay --assist --last 3
    """
    from ifu.cli.opening import open_session
    from ifu.cli.terminal import fault_status, show_with_markdown
    from ifu.merge.replay.replay import replay
    from ifu.report.replay import replay_data, replay_text

    given = options.shared()
    session, used = open_session(given.fork), None
    replayed = partial(replay, session, given.fork, given.upstream, last)
    if assist:
        from ifu.assist.asking import asking, require_model
        from ifu.assist.replay import drafted_merge

        require_model(session.config.assist)
        with asking(session, is_blind=True) as model:
            result = replayed(partial(drafted_merge, session, model))
        used = model.used
    else:
        result = replayed()
    show_with_markdown(partial(replay_text, result, used), replay_data(result, used))
    return fault_status(used.fault if used else "")
