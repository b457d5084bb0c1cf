import click

from ifu.cli import options


@click.command("waive")
@click.argument("identity", metavar="ID")
@click.option("--reason", required=True, metavar="TEXT", help="Why the finding is acceptable.")
@options.on_branch
@options.output_format
def command(identity: str, reason: str) -> None:
    """Accept one finding, by adding a waiver to the config.

    The rest of the file stays as it is, comments included. Commit it on the IFU branch. Where no
    checkout holds the config, ifu makes that commit.

    \b
    Examples:
      ifu waive 5d41402a-7c1e --reason "ROCm never builds this file"
    """
    from ifu.cli.opening import open_on_branch
    from ifu.cli.terminal import show_as
    from ifu.merge.handoff.waive import waive
    from ifu.text.phrases import place, short

    given = options.shared()
    done = waive(open_on_branch(), identity, reason, given.config, given.branch)
    finding = done.finding
    text = f"Waived {finding.check} at {place(finding.path, finding.line)} in {done.file}. "
    text += f"Committed as {short(done.commit)}." if done.commit else "Commit it with the merge."
    if not done.file:
        text = f"{finding.id} is waived already: {finding.waiver}"
    data = {"id": finding.id, "reason": finding.waiver or reason, "file": done.file}
    show_as(text, {**data, "commit": done.commit})
