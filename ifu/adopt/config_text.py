"""The text of a new `ifu.yaml`."""

import json
from collections import Counter
from collections.abc import Iterator

from ifu.config.settings import Config
from ifu.model.value import Value
from ifu.profile.header_habit import HeaderHabit


class Survey(Value, frozen=True):
    preset: str
    upstream_url: str
    upstream_ref: str
    remote: str
    branch: str
    guards: dict[str, Counter[str]]
    headers: HeaderHabit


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
{"".join(_guards(survey.guards, preset))}{"".join(_headers(survey.headers, preset))}
# The first rule that matches a path wins, and these come before the preset's.
# `ifu learn` suggests rules from the fork's own merges.
rules:
#  - paths: ["docs/**"]
#    use: [take-upstream]
"""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _guards(guards: dict[str, Counter[str]], preset: Config) -> Iterator[str]:
    heading = (
        "\n# Names that this fork tests besides the preset's. Each must be true on ROCm only.\n"
    )
    heading += "guards:\n"
    for language, uses in guards.items():
        known = getattr(preset.guards, language)
        if new := [name for name, _ in uses.most_common() if name not in known.hip + known.cuda]:
            yield f"{heading}  {language}:\n    hip: [{', '.join(new)}]\n"
            heading = ""


def _headers(habit: HeaderHabit, preset: Config) -> Iterator[str]:
    if not preset.headers.enabled:
        return
    yield "\nheaders:\n"
    if not habit.marked_shared and not habit.marked_own:
        yield "  enabled: false  # no file has an AMD copyright line yet\n"
        return
    yield f"""\
  enabled: true
  # Each run reads these from the fork's files. Set one only to overrule them.
  # notice: {_quoted(habit.shared_notice)}
  # marker: {_quoted(habit.marker)}
  # position: {"below" if habit.below else "above"}
"""
