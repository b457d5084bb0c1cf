import click

from ifu.cli import options


@click.command("doctor")
@options.repo_and_config
@options.output_format
def command() -> int:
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
    from ifu.cli.opening import open_session
    from ifu.cli.terminal import show_as
    from ifu.report.escape import one_line

    found = examine(open_session())
    lines = []
    for each in found:
        lines.append(f"{each.state:<8}{each.name}: {' '.join(each.text.split())}")
        if each.fix:
            lines.append(f"{'':8}{each.fix}")
    show_as("\n".join(map(one_line, lines)), {"checks": to_builtins(found)})
    return int(any(each.state == "failed" for each in found))
