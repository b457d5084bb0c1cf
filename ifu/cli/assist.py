from pathlib import Path

import click

from ifu.cli import options


@click.command("assist")
@click.argument("names", nargs=-1, metavar="[ID|PATH]...")
@click.option("--dry-run", is_flag=True, help="Print the briefs. Ask nothing, and commit nothing.")
@click.option("--again", is_flag=True, help="Also ask what was declined, refused or undone before.")
@click.option("--only-smoke", is_flag=True, help="Ask only about failed smoke steps.")
@click.option(
    "--smoke-results",
    type=options.FILE_TO_READ,
    multiple=True,
    metavar="FILE",
    help="From `ifu smoke --format json`, in place of this clone's result. Repeatable.",
)
@click.option(
    "--save-answers",
    type=options.FILE_TO_WRITE,
    metavar="FILE",
    help="Also write the accepted answers there, for a job that may push.",
)
@click.option(
    "--take-answers",
    type=options.FILE_TO_READ,
    metavar="FILE",
    help="Ask no model: verify the answers in that file again, and commit them.",
)
@options.on_branch
@options.output_format
def command(
    names: tuple[str, ...],
    dry_run: bool,
    again: bool,
    only_smoke: bool,
    smoke_results: tuple[Path, ...],
    save_answers: Path | None,
    take_answers: Path | None,
) -> int:
    """Have a model answer what is left: conflicts, audit errors, twins and failed smoke steps.

    The model is the one under `assist` in the config. Each answer that passes verification is a
    commit on the IFU branch, and stays unreviewed until a person accepts it in `ifu resolve`.

    \b
    Examples:
      ifu assist --dry-run
      ifu assist && ifu resolve
      ifu assist src/kernels 3fa9c1 --again
    """
    if sum(map(bool, (dry_run, save_answers, take_answers))) > 1:
        raise click.UsageError("Use only one of --dry-run, --save-answers and --take-answers.")
    from ifu.assist import journal
    from ifu.assist.asking import asking, require_model
    from ifu.assist.run import AssistOptions, assist, briefs
    from ifu.cli.opening import ids_and_paths, open_on_branch
    from ifu.cli.output import emit
    from ifu.cli.terminal import fault_status, show_as
    from ifu.history.branch import open_branch
    from ifu.model.smoke import SmokeResult
    from ifu.smoke.results import check_results, read_results

    session = open_on_branch()
    if not dry_run:
        require_model(session.config.assist)
    branch = open_branch(session, options.shared().branch)
    results = list(map(read_results, smoke_results))
    for result in results:
        check_results(session, result, branch.name, branch.tip)
    smoke = SmokeResult(branch.tip, sum((each.steps for each in results), ())) if results else None

    def keep(answers: list[journal.SavedAnswer]) -> None:
        if save_answers:
            journal.save_answers(save_answers, answers)

    saved = journal.read_answers(take_answers) if take_answers else None
    chosen = AssistOptions(ids_and_paths(session, names), again, smoke, saved, keep, only_smoke)
    if dry_run:
        found = briefs(session, branch, chosen)
        tasks = [{"kind": t.kind, "ids": t.ids, "path": t.path, "brief": b} for t, b in found]
        text = "\n".join(brief for _, brief in found) or "There is nothing to ask a model."
        show_as(text, {"dry_run": True, "tasks": tasks})
        return int(bool(found))
    keep([])
    with asking(session) as model:
        report = assist(session, branch, model, chosen)
    return max(emit(session, report, "brief"), fault_status(model.used.fault))
