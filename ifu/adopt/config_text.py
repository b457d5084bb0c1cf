"""The text of a new `ifu.yaml`."""

import json
from collections.abc import Iterator

from ifu.adopt.habits import Habits
from ifu.config.settings import Config
from ifu.value import Value


class Survey(Value, frozen=True):
    preset: str
    upstream_url: str
    upstream_ref: str
    remote: str
    branch: str
    habits: Habits


def config_text(survey: Survey, preset: Config) -> str:
    """Only what differs from the preset is written, with examples of the rest as comments."""
    url = f"  url: {_quoted(survey.upstream_url)}\n" if survey.upstream_url else ""
    return f"""\
# `ifu rules check` validates this file, and `ifu report` tries it.
version: 1
extends: {survey.preset}

upstream:
{url}  ref: {_quoted(survey.upstream_ref)}  # a branch, a tag, or a pattern such as "v2.*"

fork:
  remote: {_quoted(survey.remote)}
  branch: {_quoted(survey.branch)}
{"".join(_guards(survey.habits, preset))}{"".join(_headers(survey.habits, preset))}
# The first rule that matches a path wins, and these come before the preset's.
# `ifu learn` suggests rules from the fork's own merges.
rules:
#  - paths: ["docs/**"]
#    use: [take-upstream]
"""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _guards(habits: Habits, preset: Config) -> Iterator[str]:
    heading = (
        "\n# Names that this fork tests besides the preset's. Each must be true on ROCm only.\n"
    )
    heading += "guards:\n"
    for language, uses in habits.guards.items():
        known = getattr(preset.guards, language)
        if new := [name for name, _ in uses.most_common() if name not in known.hip + known.cuda]:
            yield f"{heading}  {language}:\n    hip: [{', '.join(new)}]\n"
            heading = ""


def _headers(habits: Habits, preset: Config) -> Iterator[str]:
    if not preset.headers.enabled:
        return
    yield "\nheaders:\n"
    if not habits.markers and not habits.holders:
        yield "  enabled: false  # no file has an AMD copyright line yet\n"
        return
    yield "  enabled: true\n"
    for key, uses in (("marker", habits.markers), ("holder", habits.holders)):
        for text, _ in uses.most_common(1):
            if text != getattr(preset.headers, key):
                yield f"  {key}: {_quoted(text)}\n"
