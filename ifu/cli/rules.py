from pathlib import Path
from typing import TYPE_CHECKING

import click

from ifu.cli import options
from ifu.cli.options import path_in
from ifu.cli.terminal import show_as

if TYPE_CHECKING:
    from ifu.config.settings import Config
    from ifu.git.repo import Repo


@click.group("rules")
def command() -> None:
    """Check and explain rules.

    \b
    Examples:
      ifu rules check
      ifu rules explain src/kernel.cu
      ifu rules schema > ifu.schema.json
    """


def _open() -> tuple["Repo | None", "Config"]:
    """These commands work outside a repository too."""
    from ifu.config.load import ConfigSource, load, load_preset, read_file
    from ifu.config.settings import CONFIG_NAME
    from ifu.git.process import is_repository

    given = options.shared()
    if is_repository(given.repo):
        from ifu.cli.opening import open_repo
        from ifu.history.find_config import find_config

        repo = open_repo()
        return repo, find_config(repo, given.config, given.fork)
    usual = (folder / CONFIG_NAME for folder in (given.repo, Path()))
    if file := given.config or next(filter(Path.exists, usual), None):
        return None, load(str(file), ConfigSource(read_file))
    return None, load_preset("rocm")


@command.command()
@options.repo_and_config
@options.sides
@click.option("--strict", is_flag=True, help="Exit 1 if a rule can never take effect.")
@options.output_format
def check(strict: bool) -> int:
    """Validate the config, and name rules that match no file or are shadowed."""
    from ifu.config.lint import idle_rules
    from ifu.text.phrases import count

    opened, settings = _open()
    files, fork, upstream = None, options.shared().fork, options.shared().upstream
    if opened and (fork or opened.find("HEAD")):
        commits = [opened.commit(ref) for ref in (fork or "HEAD", upstream) if ref]
        files = [path for commit in commits for path in opened.store.files(commit)]
    warnings = [
        f"{rule.origin}: the rule for {', '.join(rule.paths)} {problem}."
        for rule, problem in idle_rules(settings.rules, files)
    ]
    inherited = sum(rule.origin.startswith("preset ") for rule in settings.rules)
    summary = (
        f"The config is valid: {count(len(settings.rules) - inherited, 'rule')} of its own, "
        f"{inherited} from presets, {count(len(warnings), 'warning')}."
    )
    if files is None:
        summary += " With no repository, patterns were not tried on files."
    show_as("\n".join([*warnings, summary]), {"warnings": warnings})
    return int(strict and bool(warnings))


@command.command()
@click.argument("path")
@options.repo_and_config
@options.fork
@click.option("--upstream", metavar="REF", expose_value=False, hidden=True)
@options.output_format
def explain(path: str) -> None:
    """Show which rule settles conflicts in PATH, and which others it hides."""
    from ifu.config.paths import matches
    from ifu.config.rules import NO_RULE
    from ifu.config.withheld import withheld_test

    opened, settings = _open()
    path = path_in(opened.work_tree if opened else None, path)
    rule, *hidden = [rule for rule in settings.rules if matches(rule.paths, path)] or [NO_RULE]
    withheld = withheld_test(settings)(path)
    lines = [path]
    if withheld:
        lines.append("  withheld: upstream's changes are kept out, so no rule is ever asked")
    lines.append(f"  rule:     {rule.origin} ({', '.join(rule.paths)})")
    lines.append(f"  use:      {', '.join(rule.use) or 'nothing'}")
    lines.append(f"  propose:  {', '.join(rule.propose) or 'nothing'}")
    if rule.run:
        lines.append(f"  run:      {rule.run}")
    if rule.drop_guards:
        lines.append("  take-upstream may delete guarded ROCm code")
    lines += [f"  hides:    {other.origin} ({', '.join(other.paths)})" for other in hidden]
    data = {
        "path": path,
        "withheld": withheld,
        "rule": rule.origin,
        "use": rule.use,
        "propose": rule.propose,
        "hides": [other.origin for other in hidden],
    }
    show_as("\n".join(lines), data)


@command.command()
@options.repo_and_config
@click.option("--format", type=click.Choice(("json",)), expose_value=False, hidden=True)
def schema() -> None:
    """Print the JSON Schema of ifu.yaml, for an editor. It is the same for every fork."""
    import json

    from ifu.config.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
