"""The GitHub Actions workflows that `ifu init --workflow` writes."""

import json
import re
from importlib import metadata
from pathlib import Path

import jinja2

from ifu.config.settings import Config
from ifu.forge.address import locate_if_known
from ifu.model.errors import UsageError

_TEMPLATES = Path(__file__).with_name("templates")
FOLDER = ".github/workflows"
_MINUTES_TO_VERIFY = 30
# Enterprise Server has only the older store of artifacts. These versions run on Node 24 too.
_FOR_ENTERPRISE_SERVER = {
    "upload-artifact@v6": "upload-artifact@v3.2.2",
    "download-artifact@v7": "download-artifact@v3.1.0",
    "          overwrite: true\n": "",
}


def workflow_files(config: Config, remote_url: str = "") -> dict[str, str]:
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
    runners = list(map(config.smoke.runner_of, config.smoke.steps))
    dispatched = {runner.workflow for runner in runners if runner.type == "actions"}
    values = {"source": _own_source(), "remote": config.fork.remote, "dispatches": bool(dispatched)}
    values["collects"] = any(runner.type != "local" for runner in runners)
    assist = config.assist
    values["model_keys"] = assist.key_variables if assist.unattended else ()
    values["assist_minutes"] = assist.max_seconds // 60 + _MINUTES_TO_VERIFY
    files = {
        name: templates.get_template(f"{name}.j2").render(values)
        for name in ("ifu.yml", "ifu-audit.yml", "ifu-finish.yml")
    }
    for name in sorted(dispatched):
        files.setdefault(Path(name).name, (_TEMPLATES / "ifu-smoke.yml").read_text("utf-8"))
    if (address := locate_if_known(config.pr, remote_url)) and address.is_own_server:
        for old, new in _FOR_ENTERPRISE_SERVER.items():
            files = {name: text.replace(old, new) for name, text in files.items()}
    return {f"{FOLDER}/{name}": text for name, text in files.items()}


def _own_source() -> str:
    """The commit that this ifu was installed from, if a runner could install it too."""
    try:
        origin = json.loads(metadata.distribution("rocm-ifu").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    source = f"git+{origin.get('url')}@{origin.get('vcs_info', {}).get('commit_id')}"
    return source if re.fullmatch(r"git\+https://[\w.:/-]+@[0-9a-f]{40}", source) else ""
