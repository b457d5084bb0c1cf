"""YAML nodes to typed settings. The expected type decides what a scalar means."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any, TypeVar

import msgspec
import yaml
from msgspec import inspect as types

from ifu.config.document import mistake, place
from ifu.config.paths import matcher
from ifu.model.errors import did_you_mean

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SYNTAX: dict[str, Callable[[str], object]] = {
    "regex": re.compile,
    "gitignore": lambda pattern: matcher((pattern,)),
}

_type_info = cache(types.type_info)

Settings = TypeVar("Settings", bound=msgspec.Struct)


def overlay(inherited: Settings, name: str, node: yaml.Node, trusted: bool = False) -> Settings:
    """`inherited`, with what the file `name` sets laid over it.

    A `trusted` file's patterns are not compiled just to see whether they are valid.
    """
    settings: Settings = _NodeReader(name, trusted).value(
        node, _type_info(type(inherited)), "", inherited
    )
    return settings


class _NodeReader:
    def __init__(self, name: str, trusted: bool) -> None:
        self.name, self.trusted, self._mistake = name, trusted, partial(mistake, name)

    def value(self, node: yaml.Node, kind: types.Type, key: str, inherited: Any = None) -> Any:
        kind, extra = _unwrap(kind)
        if not node.tag.startswith("tag:yaml.org,"):
            raise self._mistake(
                node, f"YAML reads `{node.tag}` in `{key}` as a tag.", "Put it in quotes."
            )
        if isinstance(kind, types.StructType):
            return self._struct(node, kind, key, inherited)
        if isinstance(kind, types.DictType):
            return (inherited or {}) | {
                self.value(label, kind.key_type, key): self.value(
                    value, kind.value_type, f"{key}.{name}"
                )
                for name, (label, value) in self._pairs(node, key).items()
            }
        if isinstance(kind, types.VarTupleType):
            nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
            items = tuple(
                self.value(item, kind.item_type, f"{key}[{index}]")
                for index, item in enumerate(nodes)
            )
            return items + (inherited or ()) if extra.get("additive") else items
        if not isinstance(node, yaml.ScalarNode):
            raise self._mistake(
                node,
                f"`{key}` takes a single value.",
                "If it is text that holds `: ` or starts with a bracket, put it in quotes.",
            )
        if not self.trusted and (syntax := extra.get("syntax")):
            try:
                _SYNTAX[syntax](node.value)
            except (ValueError, re.error) as error:
                cause = f"`{key}` is not a valid {syntax} pattern: {error}."
                raise self._mistake(node, cause, "Correct or remove it.") from None
        return self._scalar(node, kind, key)

    def _scalar(self, node: yaml.ScalarNode, kind: types.Type, key: str) -> Any:
        text: str = node.value
        if isinstance(kind, types.StrType):
            if kind.min_length and not text:
                raise self._mistake(node, f"`{key}` is empty.", "Give it a value.")
            if "\0" in text:
                raise self._mistake(node, f"`{key}` holds a NUL character.", "Remove it.")
            return text
        if isinstance(kind, types.LiteralType | types.BoolType):
            is_flag = isinstance(kind, types.BoolType)
            choices: dict[str, Any] = (
                {str(choice): choice for choice in kind.values}
                if isinstance(kind, types.LiteralType)
                else _BOOLEANS
            )
            if (word := text.lower() if is_flag else text) in choices:
                return choices[word]
            cause = f"`{key}` cannot be `{text}`."
            raise self._mistake(node, cause, did_you_mean(text, list(choices)))
        assert isinstance(kind, types.IntType | types.FloatType)
        whole = isinstance(kind, types.IntType)
        bounds = msgspec.Meta(**{name: getattr(kind, name) for name in ("gt", "ge", "lt", "le")})
        try:
            number_type: Any = Annotated[int if whole else float, bounds]
            return msgspec.convert(text.replace("_", ""), number_type, strict=False)
        except msgspec.ValidationError as error:
            wanted = str(error).partition(", got")[0].replace("`int`", "a whole number")
            cause = f"`{key}` cannot be `{text}`."
            raise self._mistake(node, cause, wanted.replace("`float`", "a number")) from None

    def _struct(self, node: yaml.Node, kind: types.StructType, key: str, inherited: Any) -> Any:
        fields = {f.encode_name: f for f in kind.fields if not _unwrap(f.type)[1].get("internal")}
        within = f" in `{key}`" if key else ""
        values = msgspec.structs.asdict(inherited) if inherited is not None else {}
        for name, (label, value) in self._pairs(node, key).items():
            if (field := fields.get(name)) is None:
                cause = f"unknown key `{name}`{within}."
                raise self._mistake(label, cause, did_you_mean(name, list(fields)))
            # `rules:` with every entry commented out says nothing.
            if not value.tag.endswith(":null"):
                path = f"{key}.{name}" if key else name
                values[field.name] = self.value(value, field.type, path, values.get(field.name))
        for name, field in fields.items():
            if field.required and field.name not in values:
                raise self._mistake(node, f"`{name}` is missing{within}.", "Add that key.")
        if any(field.name == "origin" for field in kind.fields):
            values["origin"] = place(self.name, node)
        try:
            return kind.cls(**values)
        except ValueError as error:
            raise self._mistake(node, f"`{key}`: {error}.") from None

    def _pairs(self, node: yaml.Node, key: str) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            what = f"`{key}`" if key else "the file"
            raise self._mistake(
                node, f"{what} must hold `key: value` pairs.", "`ifu rules schema` lists the keys."
            )
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for label, value in node.value:
            name = str(label.value)
            if label.tag.endswith(":merge"):
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._pairs(other, key) | merged
            elif name in own:
                first = own[name][0].start_mark.line + 1
                cause = f"duplicate key `{name}`; it is already on line {first}."
                raise self._mistake(label, cause, "Join the two into one.")
            else:
                own[name] = (label, value)
        return merged | own


def _unwrap(kind: types.Type) -> tuple[types.Type, dict[str, Any]]:
    """The type behind annotations and `| None`, and what the annotations add."""
    if isinstance(kind, types.Metadata):
        inner, extra = _unwrap(kind.type)
        return inner, extra | (kind.extra or {})
    if isinstance(kind, types.UnionType):
        return _unwrap(next(t for t in kind.types if not isinstance(t, types.NoneType)))
    return kind, {}
