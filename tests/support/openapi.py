"""Check the fake GitHub's requests and replies against GitHub's OpenAPI description."""

import json
from functools import cache
from pathlib import Path

DESCRIPTION = Path(__file__).parents[2] / ".services/openapi/api.github.com.json"

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


@cache
def _description():
    return json.loads(DESCRIPTION.read_bytes())


def _resolved(node):
    while "$ref" in node:
        _, *steps = node["$ref"].split("/")
        node = _description()
        for step in steps:
            node = node[step]
    return node


def _validate(value, schema):
    from openapi_schema_validator import OAS30Validator

    OAS30Validator(schema | {"components": _description()["components"]}).validate(value)


def _variants(schema):
    schema = _resolved(schema)
    nested = [part for key in ("oneOf", "anyOf", "allOf") for part in schema.get(key, ())]
    return [schema, *(variant for part in nested for variant in _variants(part))]


def _properties(schema):
    return {n: p for part in _variants(schema) for n, p in part.get("properties", {}).items()}


def _operation(method, template):
    operation = _description()["paths"].get(template, {}).get(method.lower())
    assert operation, f"GitHub has no {method} {template}"
    return operation


def check_request(method, template, query, body):
    """Stricter than the description: a parameter or field that it does not name is an error."""
    operation = _operation(method, template)
    parameters = [_resolved(parameter) for parameter in operation.get("parameters", ())]
    known = {p["name"]: _resolved(p["schema"]) for p in parameters if p["in"] == "query"}
    for name, text in query.items():
        assert name in known, f"{template} has no parameter {name}"
        is_text = known[name].get("type") not in ("integer", "boolean")
        _validate(text if is_text else json.loads(text), known[name])
    wanted = _resolved(operation.get("requestBody", {}))
    if body is None:
        assert not wanted.get("required"), f"{template} needs a body"
        return
    schema = wanted["content"]["application/json"]["schema"]
    _validate(body, schema)
    assert set(body) <= set(_properties(schema)), f"{template} lacks a field of {list(body)}"


def checked_reply(method, template, status, value):
    """The reply, with blanks in the required fields that the fake has no use for."""
    responses = _operation(method, template)["responses"]
    if status >= 400:
        # The description lists few of the errors that GitHub sends.
        _validate(value, {"$ref": "#/components/schemas/basic-error"})
        return value
    assert str(status) in responses, f"{method} {template} never answers {status}"
    content = _resolved(responses[str(status)]).get("content")
    if not content:
        assert value is None, f"{method} {template} answers {status} with no body"
        return None
    schema = content["application/json"]["schema"]
    value = _completed(value, schema)
    _validate(value, schema)
    return value


def _completed(value, schema):
    if isinstance(value, list):
        items = next(part["items"] for part in _variants(schema) if "items" in part)
        return [_completed(item, items) for item in value]
    properties = _properties(schema)
    if not isinstance(value, dict) or not properties:
        return value
    unknown = set(value) - set(properties)
    assert not unknown, f"GitHub's reply has no {unknown}"
    required = [name for part in _variants(schema) for name in part.get("required", ())]
    blanks = {name: _blank(properties.get(name)) for name in required if name not in value}
    return blanks | {name: _completed(item, properties[name]) for name, item in value.items()}


def _blank(schema):
    # The description requires a few fields that it does not describe.
    if schema is None or all(part.get("nullable") for part in _variants(schema)):
        return None
    typed = next(part for part in _variants(schema) if "type" in part)
    return typed["enum"][0] if "enum" in typed else _completed(_BLANKS[typed["type"]], typed)
