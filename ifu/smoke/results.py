"""Which results count for a commit: those of its steps as the config now defines them."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from ifu.config.settings import Config
from ifu.config.smoke import Step
from ifu.model.errors import UsageError
from ifu.model.smoke import SmokeResult
from ifu.model.value import Value
from ifu.session import Session
from ifu.smoke.cache import digest
from ifu.system.json_files import read_untrusted
from ifu.text.phrases import short

_LARGEST = 16 << 20
_MAKE_RESULTS = "Pass the output of `ifu smoke --format json`."


class _SmokeOutput(Value, frozen=True):
    smoke: SmokeResult


def definitions(config: Config) -> dict[str, str]:
    """A digest for each label that must pass. A result counts only under the same one.

    It takes in every earlier step, since any of them may have made what this one uses.
    """
    settings, found = config.smoke, {}
    for arch in settings.arch:
        so_far = digest([arch, settings.submodules])
        for step in settings.steps:
            so_far = found[settings.label(step, arch)] = digest([so_far, _meaning(config, step)])
    return found


def _meaning(config: Config, step: Step) -> list[object]:
    """What defines a step. Its runner and time limit do not, so a pass counts anywhere."""
    settings = config.smoke
    image = settings.image if step.image is None else step.image
    return [
        replace(step, runner="", timeout=1, env={}, image=image),
        sorted((settings.env | step.env).items()),
        image and settings.runner_of(step).engine_options,
        step.gpu and settings.device_check,
        step.hipify and [config.guards, config.audit.cuda_only_paths],
    ]


def read_results(path: Path) -> SmokeResult:
    """Read smoke results. Their job ran upstream's code, so they are text and never more."""

    def parse(data: bytes) -> _SmokeOutput:
        return msgspec.json.decode(data.decode("utf-8-sig", "replace"), type=_SmokeOutput)

    return read_untrusted(path, parse, _LARGEST, "smoke results", _MAKE_RESULTS).smoke


def check_results(session: Session, result: SmokeResult, branch: str, tip: str) -> None:
    if result.commit != tip:
        raise UsageError(
            f"The smoke results are for {short(result.commit)}, but {branch} is at {short(tip)}.",
            "Run `ifu smoke` on the new tip.",
        )
    defined = definitions(session.config)
    if unknown := [step.label for step in result.steps if step.label not in defined]:
        raise UsageError(
            f"The smoke results name a step that the config lacks: `{unknown[0][:80]}`.",
            "Use one config for `ifu smoke` and `ifu pr`.",
        )
    if other := [step.label for step in result.steps if step.definition != defined[step.label]]:
        raise UsageError(
            f"The smoke results are not for `{other[0]}` as the config now defines it: its "
            "command, image, architecture, variables or an earlier step may differ.",
            "Run `ifu smoke` again, with the same config and the same ifu as `ifu pr`.",
        )
