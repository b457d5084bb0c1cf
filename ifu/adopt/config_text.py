"""The text of a new `ifu.yaml`."""

import json
import math
from collections.abc import Iterator
from typing import Any

import yaml

from ifu.config.settings import Config
from ifu.model.value import Value
from ifu.profile.facts import facts_of
from ifu.profile.header_habit import HeaderHabit
from ifu.profile.profile import Profile
from ifu.report.escape import one_line


class Survey(Value, frozen=True):
    preset: str
    upstream_url: str
    upstream_ref: str
    remote: str
    branch: str
    profile: Profile
    has_upstream: bool  # without it, the profile takes all files for the fork's own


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
{"".join(_doubts(survey))}{"".join(_headers(survey.profile.headers, preset))}
# The first rule that matches a path wins, and these come before the preset's.
# `ifu learn` suggests rules from the fork's own merges.
rules:
#  - paths: ["docs/**"]
#    use: [take-upstream]
"""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _doubts(survey: Survey) -> Iterator[str]:
    """As comments: what is sure is read again on each run, and so keeps up with the fork."""
    yield "\n# ifu reads how this fork ports from its files. `ifu profile` shows what it found.\n"
    if not survey.has_upstream:
        return
    unsure = [fact for fact in facts_of(survey.profile) if fact.confirm]
    if unsure:
        yield "# It is unsure of these, and uses none. To confirm one, uncomment its setting.\n"
    settings: dict[str, Any] = {}
    for fact in unsure:
        yield f"#   {one_line(fact.text)}: {one_line(fact.evidence)}\n"
        _add(settings, fact.confirm)
    if settings:
        lines = yaml.safe_dump(settings, default_flow_style=None, width=math.inf).splitlines()
        yield from (f"# {line}\n" for line in lines)


def _add(settings: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, dict):
            _add(settings.setdefault(key, {}), value)
        else:
            settings.setdefault(key, []).extend(value)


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
