"""What a step's result is a result of, apart from the commit."""

from msgspec.structs import replace

from ifu.config.settings import Config
from ifu.config.smoke import Step
from ifu.smoke.cache import digest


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
