from pathlib import Path

import click

from ifu.cli import options
from ifu.model.errors import UsageError


@click.command("init")
@options.repo
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to write it. Default: ifu.yaml in the work tree.",
)
@click.option("--fork", metavar="BRANCH", help="The fork's branch. Default: the checked-out one.")
@options.upstream
@click.option("--upstream-url", metavar="URL", help="Default: that of the remote `upstream`.")
@click.option("--workflow", is_flag=True, help="Also write the GitHub Actions workflows.")
@click.option(
    "--force", is_flag=True, help="Replace files that exist. With --workflow, not the config."
)
def command(
    config: Path | None, fork: str | None, upstream_url: str | None, workflow: bool, force: bool
) -> None:
    """Read a fork and write its ifu.yaml and its scheduled workflow.

    \b
    Examples:
      ifu init
      ifu init --upstream-url ../upstream.git --upstream 'v2.*'
      ifu init --workflow
    """
    from ifu.adopt.init import config_text, survey
    from ifu.cli.opening import open_repo
    from ifu.cli.terminal import show
    from ifu.config.load import load_preset
    from ifu.config.settings import CONFIG_NAME
    from ifu.history.find_config import find_config

    given, repo = options.shared(), open_repo()
    root = repo.work_tree
    if root is None and (workflow or config is None):
        raise UsageError(
            f"{given.repo} has no work tree.", "Run it in a clone, or pass --config FILE."
        )
    path = config or (root or given.repo) / CONFIG_NAME
    if not (workflow and path.exists()):
        found = survey(repo, fork, given.upstream, upstream_url)
        _write({path: config_text(found, load_preset(found.preset))}, force)
        source = f"{found.upstream_ref} of {found.upstream_url or 'this repository'}"
        show(f"It merges {source} into {found.branch}, with the {found.preset} preset.")
    if workflow and root:
        from ifu.adopt.workflows import workflow_files

        settings = find_config(repo, path)
        files = workflow_files(settings, repo.remotes.get(settings.fork.remote, ""))
        _write({root / name: text for name, text in files.items()}, force)
    show("Next: `ifu report` shows what a merge would do. Then commit the new files.")


def _write(files: dict[Path, str], force: bool) -> None:
    from ifu.cli.terminal import show
    from ifu.model.value import encode
    from ifu.system.files import replace_file

    for path, text in files.items():
        if path.exists() and path.read_bytes() != encode(text) and not force:
            raise UsageError(
                f"{path} exists, and was left as it is.", "Pass --force to replace it."
            )
    for path, text in files.items():
        replace_file(path, encode(text))
        show(f"Wrote {path}")
