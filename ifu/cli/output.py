"""Print a Report in the chosen format."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable

import click
from msgspec.structs import replace

from ifu.cli.options import FAIL_ON, FILTERS, as_typed
from ifu.cli.terminal import show_as
from ifu.config.paths import matches
from ifu.model.errors import UsageError
from ifu.model.report import Report
from ifu.report.narrowing import ReportFilter
from ifu.report.terminal_style import TerminalStyle
from ifu.report.text import Detail, render_text
from ifu.session import Session


def emit(
    session: Session,
    report: Report,
    output_format: str,
    detail: Detail = "normal",
    more: dict[str, object] | None = None,
) -> int:
    """Returns the exit status. `more` is added to JSON. History is read only for what is shown."""
    report = filtered(session, judged(report))
    is_page = output_format in ("markdown", "html")
    if is_page or (output_format == "json" and detail == "full"):
        from ifu.report.explain import explain

        report = explain(session, report)
    elif detail in ("normal", "full") and report.open_conflicts:
        from ifu.merge.candidates import reviewed
        from ifu.report.contexts import with_contexts

        report = with_contexts(session, reviewed(session, report))
    if output_format == "text":
        output = render_text(report, detail, *_screen())
    elif output_format == "json":
        from ifu.report.data import render_json

        output = render_json(report, more)
    else:
        from ifu.forge.location import find_links
        from ifu.report.render import render

        output = render(report, output_format, find_links(session))
    # As bytes, so that a locale other than UTF-8 can neither fail on a name nor garble a page.
    click.echo(output.encode(), nl=False)
    return int(report.needs_person)


def judged(report: Report) -> Report:
    """The report, with the command's --fail-on."""
    return replace(report, fail_on=click.get_current_context().meta.get(FAIL_ON, "error"))


def filtered(session: Session, report: Report) -> Report:
    """The report, narrowed by the command's --path, --state and --severity."""
    given = click.get_current_context().meta.get(FILTERS, {})
    if not any(given.values()):
        return report
    paths = tuple(as_typed(session.repo.work_tree, name) for name in given["paths"])
    try:
        matches(paths, "")
    except ValueError as error:
        raise UsageError(f"--path: {error}", "Write it as in .gitignore.") from None
    return ReportFilter(paths, given["states"], given["severities"])(report)


def emit_part(
    output_format: str,
    lines: Callable[[TerminalStyle], Iterable[str]],
    data: Callable[[], dict[str, object]],
) -> None:
    """For a result that is less than a Report. Nothing in it is cut short."""
    if output_format == "json":
        show_as(output_format, "", data())
    elif output_format == "text":
        text = "\n".join(lines(TerminalStyle(*_screen(), complete=True)))
        click.echo(text.encode())
    else:
        show_as(output_format, "\n".join(lines(TerminalStyle(complete=True))), {})


def _screen() -> tuple[bool, int]:
    """Whether to use colour, and the width to wrap at."""
    if not sys.stdout.isatty():
        return False, 0
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain, shutil.get_terminal_size().columns
