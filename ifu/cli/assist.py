from pathlib import Path
from typing import Any, NamedTuple

import click

from ifu.cli import options

_GIVEN_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _AssistArguments(NamedTuple):
    names: tuple[str, ...]
    dry_run: bool
    again: bool
    only_smoke: bool
    smoke_results: tuple[Path, ...]
    save_answers: Path | None
    take_answers: Path | None
    repo: Path
    config: Path | None
    branch: str | None
    output_format: str


@click.command("assist")
@click.argument("names", nargs=-1, metavar="[ID|PATH]...")
@click.option("--dry-run", is_flag=True, help="Print the briefs. Ask nothing, and commit nothing.")
@click.option("--again", is_flag=True, help="Also ask what was declined, refused or undone before.")
@click.option("--only-smoke", is_flag=True, help="Ask only about failed smoke steps.")
@click.option(
    "--smoke-results",
    type=_GIVEN_FILE,
    multiple=True,
    metavar="FILE",
    help="From `ifu smoke --format json`, in place of this clone's result. Repeatable.",
)
@click.option(
    "--save-answers",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Also write the accepted answers there, for a job that may push.",
)
@click.option(
    "--take-answers",
    type=_GIVEN_FILE,
    metavar="FILE",
    help="Ask no model: verify the answers in that file again, and commit them.",
)
@options.repo
@options.config
@options.side_hints
@options.branch
@options.output_format
def command(**given: Any) -> int:
    """Have a model answer what is left: conflicts, audit errors, twins and failed smoke steps.

    The model is the one under `assist` in the config. Each answer that passes verification is a
    commit on the IFU branch, and stays unreviewed until a person accepts it in `ifu resolve`.

    \b
    Examples:
      ifu assist --dry-run
      ifu assist && ifu resolve
      ifu assist src/kernels 3fa9c1 --again
    """
    args = _AssistArguments(**given)
    if sum(map(bool, (args.dry_run, args.save_answers, args.take_answers))) > 1:
        raise click.UsageError("Use only one of --dry-run, --save-answers and --take-answers.")
    from ifu.assist import handover
    from ifu.assist.asking import asking, require_model
    from ifu.assist.run import AssistOptions, assist, briefs
    from ifu.cli.output import emit
    from ifu.cli.terminal import say, show_as
    from ifu.history.branch import open_branch
    from ifu.model.errors import IfuError
    from ifu.model.smoke import SmokeResult
    from ifu.publish.smoke import check_results, read_results

    session = options.open_session(args.repo, args.config, branch=args.branch)
    if not args.dry_run:
        require_model(session.config.assist)
    branch = open_branch(session, args.branch)
    results = list(map(read_results, args.smoke_results))
    for result in results:
        check_results(session, result, branch.name, branch.tip)
    smoke = SmokeResult(branch.tip, sum((each.steps for each in results), ())) if results else None

    def keep(answers: list[handover.SavedAnswer]) -> None:
        if args.save_answers:
            handover.save_answers(args.save_answers, answers)

    names = tuple(options.as_typed(session.repo.work_tree, name) for name in args.names)
    saved = handover.read_answers(args.take_answers) if args.take_answers else None
    chosen = AssistOptions(names, args.again, smoke, saved, keep, args.only_smoke)
    if args.dry_run:
        found = briefs(session, branch, chosen)
        tasks = [{"kind": t.kind, "ids": t.ids, "path": t.path, "brief": b} for t, b in found]
        text = "\n".join(brief for _, brief in found) or "There is nothing to ask a model."
        show_as(args.output_format, text, {"dry_run": True, "tasks": tasks})
        return int(bool(found))
    keep([])
    with asking(session) as model:
        report = assist(session, branch, model, chosen)
    status = emit(session, report, args.output_format, "brief")
    if report.assist and report.assist.fault:
        say(f"error: {report.assist.fault}")
        return IfuError.exit_status
    return status
