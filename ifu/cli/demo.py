from pathlib import Path

import click

from ifu.cli import options


@click.command("demo")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@options.output_format
def command(folder: Path | None) -> None:
    """Do the whole job on a generated fork: no network, token or GPU.

    It leaves the fork, the pull request's text and the HTML report in FOLDER, by default a new
    temporary one.

    \b
    Examples:
      ifu demo
      ifu demo ./try-ifu
    """
    import shlex
    import tempfile

    from msgspec.structs import replace

    from ifu.cli.opening import open_session
    from ifu.cli.output import emit
    from ifu.cli.terminal import say
    from ifu.demo.fork import generate
    from ifu.history.planning.plan import Request, make_plan
    from ifu.merge.merge import MergeOptions, merge
    from ifu.model.errors import UsageError
    from ifu.report.explain import explain
    from ifu.report.links import Links
    from ifu.report.page import render_page
    from ifu.report.pull_request import pull_request_body
    from ifu.smoke.run import SmokeOptions, smoke
    from ifu.system.files import replace_file

    if folder and folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty.", "Name a new folder.")
    folder = (folder or Path(tempfile.mkdtemp(prefix="ifu-demo-"))).resolve()
    say(f"Generating a small CUDA project and its ROCm fork in {folder}")
    options.shared().repo = generate(folder)
    session = open_session()
    report = merge(session, make_plan(session, Request()), MergeOptions())
    report = explain(session, replace(report, smoke=smoke(session, report, SmokeOptions())))
    session.repo.git("switch", "--quiet", report.branch)
    replace_file(folder / "pull-request.md", pull_request_body(report, Links()).encode())
    replace_file(folder / "report.html", render_page(report, Links()).encode())
    emit(session, report)
    say(
        f"\nThe fork, on its IFU branch:  {session.repo.path}\n"
        f"The pull request's text:      {folder / 'pull-request.md'}\n"
        f"The report as a page:         {folder / 'report.html'}\n"
        f"Settle the rest:              ifu resolve --repo {shlex.quote(str(session.repo.path))}"
    )
