"""Building blocks for settings. The loader and the JSON Schema both read these annotations."""

from typing import Annotated

from msgspec import Meta

# A list whose entries come before the inherited ones. Any other list replaces them.
ADDITIVE = Meta(extra={"additive": True})
# Filled in by ifu, not by YAML.
INTERNAL = Meta(extra={"internal": True}, extra_json_schema={"internal": True})

# "file:line" of the mapping, when a field named `origin` has this type.
Origin = Annotated[str, INTERNAL]
Pattern = Annotated[str, Meta(min_length=1, extra={"syntax": "gitignore"})]
Regex = Annotated[str, Meta(min_length=1, extra={"syntax": "regex"})]
Name = Annotated[str, Meta(min_length=1)]
Positive = Annotated[int, Meta(gt=0)]


def doc(description: str) -> Meta:
    return Meta(description=description)
