from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session


@click.command("doctor")
@options.repo
@options.config
@options.output_format
def command(repo: Path, config: Path | None, output_format: str) -> int:
    """Check what the first scheduled run needs, within a minute.

    It tries git, both remotes, the token, the workflows, each runner and the model. It changes
    nothing. Run it with the token and the account that the schedule will have.

    \b
    Examples:
      ifu doctor
      ifu doctor --format json
    """
    from msgspec import to_builtins

    from ifu.adopt.doctor import examine
    from ifu.cli.terminal import show_as
    from ifu.report.escape import one_line

    found = examine(open_session(repo, config))
    lines = []
    for each in found:
        lines.append(f"{each.state:<8}{each.name}: {' '.join(each.text.split())}")
        if each.fix:
            lines.append(f"{'':8}{each.fix}")
    show_as(output_format, "\n".join(map(one_line, lines)), {"checks": to_builtins(found)})
    return int(any(each.state == "failed" for each in found))
