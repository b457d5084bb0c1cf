"""The GitHub Actions workflows that `ifu init --workflow` writes."""

import json
import re
from importlib import metadata
from pathlib import Path

import jinja2

from ifu.config.settings import Config
from ifu.model.errors import UsageError

_TEMPLATES = Path(__file__).with_name("templates")
_FOLDER = ".github/workflows"


def workflow_files(config: Config) -> dict[str, str]:
    """The text of each file, by its path in the fork."""
    if config.pr.forge == "gitea":
        raise UsageError(
            "ifu's workflows are for GitHub Actions, and this fork is on Gitea.",
            "Run `ifu finish; ifu run` from cron instead.",
        )
    # Jinja's own brackets are those of Actions' expressions.
    templates = jinja2.Environment(
        *("[%", "%]", "[[", "]]", "[#", "#]"),
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    runners = map(config.smoke.runner_of, config.smoke.steps)
    dispatched = {runner.workflow for runner in runners if runner.type == "actions"}
    values = {"source": _own_source(), "remote": config.fork.remote, "dispatches": bool(dispatched)}
    files = {
        name: templates.get_template(f"{name}.j2").render(values)
        for name in ("ifu.yml", "ifu-audit.yml", "ifu-finish.yml")
    }
    for name in sorted(dispatched):
        files.setdefault(Path(name).name, (_TEMPLATES / "ifu-smoke.yml").read_text("utf-8"))
    return {f"{_FOLDER}/{name}": text for name, text in files.items()}


def _own_source() -> str:
    """The commit that this ifu was installed from, if a runner could install it too."""
    try:
        origin = json.loads(metadata.distribution("rocm-ifu").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    source = f"git+{origin.get('url')}@{origin.get('vcs_info', {}).get('commit_id')}"
    return source if re.fullmatch(r"git\+https://[\w.:/-]+@[0-9a-f]{40}", source) else ""
