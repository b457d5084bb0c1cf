"""The entry point: the list of commands, and the one place where errors become exit statuses."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from itertools import pairwise

import click

from ifu import __version__
from ifu.model.errors import IfuError, UsageError

# Here and not in each module, so that `ifu --help` imports none of them.
COMMANDS = {
    "init": "Read a fork and write its ifu.yaml and its scheduled workflow.",
    "doctor": "Check what the first scheduled run needs.",
    "profile": "Show how this fork ports, with the evidence.",
    "report": "Dry run: show what `merge` would do.",
    "merge": "Merge upstream into a new IFU branch.",
    "status": "List what is still open on an IFU branch.",
    "show": "Show one conflict, fix or finding, with all that is needed to answer it.",
    "resolve": "Settle the conflicts that are left.",
    "assist": "Have a model answer what is left.",
    "fix": "Commit the fixes that port a merge to ROCm.",
    "audit": "Find what a merge broke without a conflict.",
    "waive": "Accept one finding, with a reason.",
    "headers": "Add or check AMD copyright headers.",
    "smoke": "Hipify, build and test one commit.",
    "pr": "Push the IFU branch, and open or update its pull request.",
    "run": "The scheduled job: from fetch to pull request.",
    "finish": "After the pull request lands: tags, and what is not upstream yet.",
    "rules": "Check and explain rules.",
    "replay": "Score today's rules on the fork's past merges.",
    "learn": "Suggest rules from the fork's past merges.",
    "demo": "Do the whole job on a generated fork.",
}

_EPILOG = """\b
Examples:
  ifu demo
  ifu report --fork dev --upstream upstream/main
  ifu merge && ifu resolve

Exit status: 0 nothing needs a person, 1 something does, 2 bad usage or config,
3 git, the network, a runner, the forge or ifu failed.
"""


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"ifu.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_LazyGroup, epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="ifu")
def ifu() -> None:
    """Integrate From Upstream: merge, audit and test upstream changes in a ROCm fork."""


def main(args: list[str] | None = None) -> None:
    # Nearly all objects live to the end, so looking for garbage among them is wasted time.
    gc.set_threshold(500_000)
    status = invoke(args)
    # Taking Python's modules and objects apart would only delay the end.
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


def invoke(args: list[str] | None) -> int:
    words = sys.argv[1:] if args is None else args
    try:
        _refuse_empty(words)
        return ifu.main(words, prog_name="ifu", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        context = getattr(error, "ctx", None)
        hint = f"See `{context.command_path if context else 'ifu'} --help`."
        status, failure = 2, IfuError(error.format_message(), hint)
    except click.Abort:
        status, failure = 130, IfuError("Interrupted.")
        _complain(failure.cause)
    except Exception as error:
        if not isinstance(error, IfuError | OSError) and os.environ.get("IFU_DEBUG"):
            raise
        failure = _as_ifu_error(error)
        status = failure.exit_status
        _complain(f"error: {failure.cause}", failure.next_step)
    if _wants_json(words):
        from ifu.cli.terminal import show_error

        show_error(failure)
    return status


def _as_ifu_error(error: Exception) -> IfuError:
    if isinstance(error, IfuError):
        return error
    if isinstance(error, OSError):
        return IfuError(str(error))
    return IfuError(
        f"ifu failed: {type(error).__name__}: {error}",
        "This is a bug. Run again with IFU_DEBUG=1, and report the traceback.",
    )


def _wants_json(words: list[str]) -> bool:
    """From the words themselves, since the failure may be that they cannot be parsed."""
    parts = (
        part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])
    )
    return [value for option, value in pairwise(parts) if option == "--format"][-1:] == ["json"]


def _refuse_empty(args: list[str]) -> None:
    """An unset shell variable must not pass for a default, or for the current folder."""
    for before, word in pairwise(["ifu", *args]):
        option, equals, value = word.partition("=")
        if not word.strip():
            where = f"The argument after `{before}`"
        elif word.startswith("--") and equals and not value.strip():
            where = f"The value of `{option}`"
        else:
            continue
        raise UsageError(f"{where} is empty.", "Give it a value, or leave it out.")


def _complain(*lines: str) -> None:
    from ifu.cli.terminal import say

    say("\n".join(filter(None, lines)))
