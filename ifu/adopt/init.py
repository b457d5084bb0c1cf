"""Read a fork, and word its new `ifu.yaml`. It uses no network."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ifu.config.load import load_preset
from ifu.config.settings import Config
from ifu.git.repo import Repo
from ifu.history.profiles import profile_between
from ifu.model.errors import UsageError
from ifu.model.value import Value, decode
from ifu.profile.facts import facts_of
from ifu.profile.header_habit import HeaderHabit
from ifu.profile.profile import Overrides, Profile
from ifu.report.escape import one_line

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
# A preset, a path that only its project has, and that project's repository.
_PROJECTS = (
    ("transformer-engine", "transformer_engine/common", "NVIDIA/TransformerEngine"),
    ("pytorch", "aten/src/ATen", "pytorch/pytorch"),
)


class Survey(Value, frozen=True):
    preset: str
    upstream_url: str
    upstream_ref: str
    remote: str
    branch: str
    profile: Profile
    has_upstream: bool  # without it, the profile takes all files for the fork's own


def survey(repo: Repo, fork: str | None, upstream: str | None, url: str | None) -> Survey:
    own = [name for name in repo.remotes if name != "upstream"]
    remote = own[0] if own and "origin" not in own else "origin"
    branch = fork or repo.current_branch() or _default_branch(repo, remote)
    branch = branch.removeprefix(f"{remote}/")
    commit = repo.commit(fork or "HEAD")
    if not branch:
        raise UsageError("No branch is checked out.", "Name the fork's branch with --fork.")
    preset, home = next(
        ((name, home) for name, path, home in _PROJECTS if repo.store.entry(commit, path)),
        ("rocm", ""),
    )
    others = [name for name in repo.remotes if name != remote]
    named = [name for name in others if (upstream or "").startswith(f"{name}/")]
    source = next(iter(named or [n for n in others if n == "upstream" or len(others) == 1]), "")
    url = url or repo.remotes.get(source, "")
    ref = (upstream or _default_branch(repo, source)).removeprefix(f"{source}/")
    if not url and not (upstream and repo.find(upstream)):
        if repo.find("refs/heads/upstream"):
            ref = "upstream"
        elif home:
            url = f"https://github.com/{home}.git"
        else:
            raise UsageError(
                "ifu cannot tell where upstream is.",
                "Pass --upstream-url URL, or run `git remote add upstream URL` first.",
            )
    if url.startswith("-") or not url.isprintable():
        raise UsageError(f"`{url}` is not a URL or a path.", "Correct --upstream-url.")
    if ref.startswith("-") or " " in ref or not ref.isprintable():
        raise UsageError(f"`{ref}` cannot be a branch, a tag or a pattern.", "Correct --upstream.")
    # The file will be committed, so a token in a remote's URL must not reach it.
    url = re.sub(r"^(https?://)[^/]*@", r"\1", url)
    fetched = repo.find(f"refs/remotes/{source}/{ref}") or repo.find(upstream or "upstream")
    bases = repo.store.merge_bases(commit, fetched) if fetched else []
    # Until upstream is fetched, every file counts as the fork's own.
    base = bases[0] if bases else _EMPTY_TREE
    profile = profile_between(repo.store, base, commit, Overrides.of(load_preset(preset)))
    return Survey(preset, url, ref or "HEAD", remote, branch, profile, bool(bases))


def _default_branch(repo: Repo, remote: str) -> str:
    prefix = f"refs/remotes/{remote}/"
    head = decode(repo.attempt("symbolic-ref", "-q", f"{prefix}HEAD").stdout).strip()
    usual = (name for name in ("main", "master") if remote and repo.find(prefix + name))
    return head.removeprefix(prefix) or next(usual, "")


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
