"""Messages for the person at the terminal."""

import click

from ifu.environment import redact
from ifu.report.escape import for_terminal


def say(message: str) -> None:
    """Progress, logs and errors go to stderr."""
    click.echo(for_terminal(redact(message)), err=True)


def show(result: str) -> None:
    """A result that is not a Report goes to stdout."""
    click.echo(for_terminal(redact(result)))
