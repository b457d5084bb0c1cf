"""Messages for the person at the terminal."""

from contextlib import suppress

import click

from ifu.model.errors import IfuError
from ifu.report.escape import code_block, for_script, for_terminal
from ifu.system.environment import redact


def say(message: str) -> None:
    """Progress, logs and errors go to stderr."""
    click.echo(for_terminal(redact(message)), err=True)


def show(result: str) -> None:
    """A result that is not a Report goes to stdout."""
    click.echo(for_terminal(redact(result)))


def show_error(error: IfuError) -> None:
    """For a script that asked for JSON. A person has read it on stderr."""
    with suppress(OSError):
        click.echo(
            for_script({"error": {"message": redact(error.cause), "hint": redact(error.next_step)}})
        )


def show_as(output_format: str, text: str, data: dict[str, object]) -> None:
    """A result that has no page of its own: Markdown and HTML quote its text."""
    if output_format == "json":
        click.echo(for_script({"version": 1, **data}))
    elif output_format == "markdown":
        show(code_block(text, "text"))
    elif output_format == "html":
        from html import escape

        show(f'<!doctype html><meta charset="utf-8"><pre>{escape(text)}</pre>')
    else:
        show(text)
