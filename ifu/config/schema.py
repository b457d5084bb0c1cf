"""The JSON Schema of `ifu.yaml`, from the same types that the loader reads."""

from typing import Any

import msgspec

from ifu.config.settings import Config


def json_schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(Config)["$defs"]
    for definition in definitions.values():
        definition["additionalProperties"] = False
        definition["properties"] = {
            name: _as_loaded(field, required=name in definition["required"])
            for name, field in definition["properties"].items()
            if not field.get("internal")
        }
    root = definitions.pop("Config") | {"title": "ifu.yaml"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}


def _as_loaded(field: dict[str, Any], required: bool) -> dict[str, Any]:
    """The loader also takes one item for a list, a bare number for text, and an empty key."""
    notes = {key: field.pop(key) for key in ("description", "default") if key in field}
    if "$ref" in field:
        notes.pop("default", None)
    forms = [field]
    if field.get("type") == "array":
        forms.append(field["items"])
    if forms[-1].get("type") == "string":
        forms.append({"type": ["number", "boolean"]})
    return notes | {"anyOf": forms if required else [*forms, {"type": "null"}]}
