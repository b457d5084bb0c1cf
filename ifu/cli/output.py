"""Print a Report in the chosen format."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable

import click
from msgspec.structs import replace

from ifu.cli.opening import ids_and_paths
from ifu.cli.options import shared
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
    detail: Detail = "normal",
    more: dict[str, object] | None = None,
) -> int:
    """Returns the exit status. `more` is added to JSON. History is read only for what is shown."""
    output_format, only = shared().output_format, _filter(session)
    # A hunk is ranked and placed among the others of its file, so states are filtered afterwards.
    report = ReportFilter(only.paths)(judged(report))
    is_page = output_format in ("markdown", "html")
    if is_page or (output_format == "json" and detail == "full"):
        from ifu.report.explain import explain

        report = explain(session, report)
    elif detail in ("normal", "full") and report.open_conflicts:
        from ifu.merge.candidates import reviewed
        from ifu.report.contexts import with_contexts

        report = with_contexts(session, reviewed(session, report))
    report = only(report)
    if output_format == "text":
        output = render_text(report, detail, *_screen())
    elif output_format == "json":
        from ifu.report.data import render_json

        output = render_json(report, more)
    elif output_format == "markdown":
        from ifu.forge.address import find_links
        from ifu.report.pull_request import pull_request_body

        output = pull_request_body(report, find_links(session))
    else:
        from ifu.forge.address import find_links
        from ifu.report.page import render_page

        output = render_page(report, find_links(session))
    # As bytes, so that a locale other than UTF-8 can neither fail on a name nor garble a page.
    click.echo(output.encode(), nl=False)
    return int(report.needs_person)


def judged(report: Report) -> Report:
    """The report, with the command's --fail-on."""
    return replace(report, fail_on=shared().fail_on)


def filtered(session: Session, report: Report) -> Report:
    return _filter(session)(judged(report))


def _filter(session: Session) -> ReportFilter:
    given = shared()
    paths = ids_and_paths(session, given.paths)
    try:
        matches(paths, "")
    except ValueError as error:
        raise UsageError(f"--path: {error}", "Write it as in .gitignore.") from None
    return ReportFilter(paths, given.states, given.severities)


def emit_part(
    lines: Callable[[TerminalStyle], Iterable[str]], data: Callable[[], dict[str, object]]
) -> None:
    """For a result that is less than a Report. Nothing in it is cut short."""
    output_format = shared().output_format
    if output_format == "json":
        show_as("", data())
    elif output_format == "text":
        click.echo("\n".join(lines(TerminalStyle(*_screen(), complete=True))).encode())
    else:
        show_as("\n".join(lines(TerminalStyle(complete=True))), {})


def _screen() -> tuple[bool, int]:
    """Whether to use colour, and the width to wrap at."""
    if not sys.stdout.isatty():
        return False, 0
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain, shutil.get_terminal_size().columns
