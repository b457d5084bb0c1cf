"""Messages for the person at the terminal."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import click

from ifu.cli.options import shared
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


def fault_status(fault: str) -> int:
    """The exit status after a runner's or a model's failure, which the report outlives."""
    if fault:
        say(f"error: {fault}")
    return IfuError.exit_status if fault else 0


def show_with_markdown(text: Callable[[bool], str], data: Mapping[str, object]) -> None:
    """For a result whose `text` can be Markdown, if it is given True."""
    if shared().output_format == "markdown":
        show(text(True))
    else:
        show_as(text(False), data)


def show_as(text: str, data: Mapping[str, object]) -> None:
    """A result that has no page of its own: Markdown and HTML quote its text."""
    output_format = shared().output_format
    if output_format == "json":
        click.echo(for_script({"version": 1, **data}))
    elif output_format == "markdown":
        show(code_block(text, "text"))
    elif output_format == "html":
        from html import escape

        show(f'<!doctype html><meta charset="utf-8"><pre>{escape(text)}</pre>')
    else:
        show(text)
