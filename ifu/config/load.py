"""Read a config and all that it extends."""

import os
from collections.abc import Callable
from pathlib import Path

import yaml
from msgspec.structs import replace

from ifu.config.convert import overlay
from ifu.config.document import MAX_BYTES, compose, mistake
from ifu.config.settings import Config
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.value import Value

PRESETS = ("rocm", "transformer-engine", "pytorch")
_PRESET_FOLDER = Path(__file__).with_name("presets")


class ConfigSource(Value, frozen=True):
    """Where config files come from: a disk, a commit, or the presets."""

    read: Callable[[str], bytes | None]
    # The repository's paths that hold this file, so that they can be withheld.
    tracked_as: Callable[[str], tuple[str, ...]] = lambda path: ()
    prefix: str = ""


def read_file(path: str | Path) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.", "Name a YAML file.") from None


_PRESET_SOURCE = ConfigSource(lambda path: read_file(_PRESET_FOLDER / path), prefix="preset ")


def load_preset(name: str) -> Config:
    return load(f"{name}.yaml", _PRESET_SOURCE)


def load(path: str, source: ConfigSource) -> Config:
    data = source.read(path)
    if data is None:
        raise UsageError(f"There is no config at {path}.", "`ifu init` writes one.")
    layers = _Layers()
    layers.add(path, data, source, chain=())
    return replace(layers.config, files=tuple(layers.tracked))


class _Layers:
    """Files laid over each other, the inherited ones first, each once."""

    def __init__(self) -> None:
        self.config = Config()
        self.tracked: list[str] = []
        self.seen: set[str] = set()

    def add(self, path: str, data: bytes, source: ConfigSource, chain: tuple[str, ...]) -> None:
        name = source.prefix + path
        if name in self.seen:
            return
        self.seen.add(name)
        self.tracked += source.tracked_as(path)
        root = compose(name, data)
        parents = _extends(root)
        if parents is None and not chain and source is not _PRESET_SOURCE:
            parents = [yaml.ScalarNode("", "rocm")]
        for node in parents or ():
            self._inherit(node, path, source, (*chain, name))
        if root is not None and not root.tag.endswith(":null"):
            self.config = overlay(self.config, name, root, trusted=source is _PRESET_SOURCE)

    def _inherit(
        self, node: yaml.Node, path: str, source: ConfigSource, chain: tuple[str, ...]
    ) -> None:
        if node.value in PRESETS:
            source, parent = _PRESET_SOURCE, f"{node.value}.yaml"
        else:
            parent = os.path.normpath(os.path.join(os.path.dirname(path), node.value))
        if source.prefix + parent in chain:
            cause = f"`extends` goes in a circle: {' -> '.join(chain)} -> {parent}."
            raise mistake(chain[-1], node, cause, "Remove one of these links.")
        data = source.read(parent)
        if data is None:
            cause = f"`extends` names `{node.value}`, which is neither a preset nor a file."
            raise mistake(chain[-1], node, cause, did_you_mean(node.value, list(PRESETS)))
        self.add(parent, data, source, chain)


def _extends(root: yaml.Node | None) -> list[yaml.Node] | None:
    """The entries of `extends`. Malformed ones are left for `overlay` to report."""
    for label, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if label.value == "extends" and not value.tag.endswith(":null"):
            nodes = value.value if isinstance(value, yaml.SequenceNode) else [value]
            scalars = (node for node in nodes if isinstance(node, yaml.ScalarNode))
            return [node for node in scalars if node.value and "\0" not in node.value]
    return None
