"""Print a Report in the chosen format."""

import os
import shutil
import sys

import click

from ifu.model.report import Report
from ifu.report.text import Detail, render_text
from ifu.session import Session


def emit(session: Session, report: Report, output_format: str, detail: Detail = "normal") -> int:
    """Returns the exit status. History is read only for what this output shows."""
    is_page = output_format in ("markdown", "html")
    if is_page or (output_format == "json" and detail == "full"):
        from ifu.report.explain import explain

        report = explain(session, report)
    elif detail != "brief" and report.open_conflicts:
        from ifu.report.contexts import with_contexts

        report = with_contexts(session, report)
    if output_format == "text":
        output = render_text(report, detail, *_screen())
    elif output_format == "json":
        from ifu.report.data import render_json

        output = render_json(report)
    else:
        from ifu.forge.location import find_links
        from ifu.report.render import render

        output = render(report, output_format, find_links(session))
    # As bytes, so that a locale other than UTF-8 can neither fail on a name nor garble a page.
    click.echo(output.encode(), nl=False)
    return int(report.needs_person)


def _screen() -> tuple[bool, int]:
    """Whether to use colour, and the width to wrap at."""
    if not sys.stdout.isatty():
        return False, 0
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain, shutil.get_terminal_size().columns
