"""Print a Report in the chosen format."""

import json

import click
import msgspec

from ifu.report.model import Report
from ifu.stages.session import Session
from ifu.value import decode


def emit(session: Session, report: Report, output_format: str) -> int:
    """Returns the exit status."""
    click.echo(json.dumps(msgspec.to_builtins(report, builtin_types=(bytes,)), default=decode))
    return int(report.needs_person)
