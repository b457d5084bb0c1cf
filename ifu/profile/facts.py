"""A profile as statements with their evidence, for a person to read and confirm."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

from msgspec import field

from ifu.model.value import Value, decode
from ifu.profile.conditions import GuardLanguage, conditions_in
from ifu.profile.guards import meaning_of
from ifu.profile.profile import Profile
from ifu.profile.substitutions import substitutions_across
from ifu.text.phrases import count
from ifu.text.quoting import shown

Topic = Literal[
    "guards", "widenings", "substitutions", "translation", "own names", "twins", "builds", "headers"
]

_MEANINGS = {"hip": "is true on ROCm", "cuda": "is true on CUDA", "skip": "skips a test on ROCm"}
_LANGUAGES = {"c": "C", "python": "Python", "cmake": "CMake"}
_WAYS = {
    "build": "hipify translates CUDA's names at build time",
    "in-place": "the fork translates CUDA's names in place",
    "aliases": "a header gives CUDA's names HIP's meaning",
    "none": "nothing translates CUDA's names",
}
_BUILD_ROLES = {
    "built": "is built on ROCm",
    "not_built": "is not built on ROCm",
    "templates": "is a template",
    "generated": "is generated",
}


class Fact(Value, frozen=True):
    topic: Topic
    text: str
    evidence: str
    setting: str  # the key in ifu.yaml that overrides it
    is_configured: bool = False
    # What ifu is unsure of is not relied on until the config has these settings.
    confirm: dict[str, Any] = field(default_factory=dict)


def facts_of(profile: Profile) -> list[Fact]:
    parts = (
        _guards,
        _widenings,
        _substitutions,
        _translation,
        _own_names,
        _twins,
        _builds,
        _headers,
    )
    return [fact for part in parts for fact in part(profile)]


def _guards(profile: Profile) -> Iterator[Fact]:
    for language in get_args(GuardLanguage):
        known = profile.overrides.guards.of(language)
        places: dict[str, list[str]] = {}
        for condition in conditions_in(profile.difference):
            for name in condition.switches if condition.language == language else ():
                places.setdefault(name, []).append(condition.place)
        for name, tests in sorted(places.items()):
            if meaning := meaning_of(name, known):
                text = f"in {_LANGUAGES[language]}, `{name}` {_MEANINGS[meaning]}"
                evidence = f"tested {count(len(tests), 'time')}, first at {tests[0]}"
                yield Fact("guards", text, evidence, f"guards.{language}.{meaning}", True)
    for guard in profile.learned_guards:
        text = f"in {_LANGUAGES[guard.language]}, `{guard.name}` {_MEANINGS[guard.meaning]}"
        if guard.is_sure:
            yield Fact("guards", text, guard.evidence, "profile.not_guards")
        else:
            confirm = {"guards": {guard.language: {guard.meaning: [guard.name]}}}
            setting = f"guards.{guard.language}.{guard.meaning}"
            yield Fact("guards", text, guard.evidence, setting, confirm=confirm)


def _widenings(profile: Profile) -> Iterator[Fact]:
    for each in profile.widenings:
        text = f"in {_LANGUAGES[each.language]}, `{each.narrow}` is widened with `{each.added}`"
        if not each.example:
            yield Fact("widenings", text, "", "profile.widenings", True)
            continue
        evidence = f"{count(each.times, 'time')}, as at {each.example}; left alone {each.left:,}"
        setting = {"language": each.language, "switch": each.narrow, "add": each.added}
        confirm = {} if each.is_habit else {"profile": {"widenings": [setting]}}
        yield Fact("widenings", text, evidence, "profile.widenings", confirm=confirm)


def _substitutions(profile: Profile) -> Iterator[Fact]:
    for language in ("c", "python"):
        for each in sorted(
            substitutions_across(profile.difference, language), key=lambda e: -e.times
        ):
            old, new = (shown(each.phrase(middle)) for middle in (b" ".join(each.old), each.new))
            evidence = f"{each.times} times in {len(each.paths)} files, as in {each.paths[0]}"
            yield Fact("substitutions", f"`{old}` becomes `{new}`", evidence, "audit.waivers")


def _translation(profile: Profile) -> Iterator[Fact]:
    translation, settings = profile.translation, profile.overrides.profile
    way, is_set = _WAYS[translation.way], bool(settings.translation)
    yield Fact("translation", way, translation.evidence, "profile.translation", is_set)
    for header in translation.alias_headers:
        text, evidence = f"{header.path} holds aliases", count(len(header.aliases), "name")
        is_set = bool(settings.alias_headers)
        yield Fact("translation", text, evidence, "profile.alias_headers", is_set)
    for path in translation.map_paths:
        is_set = path in profile.overrides.hipify_maps
        yield Fact("translation", f"{path} is a hipify map", "", "audit.hipify_maps", is_set)
    seen = {each.old: each for each in translation.replacements}
    for old, new in translation.own_spellings.items():
        is_set = decode(old) in settings.spellings
        evidence = "" if is_set else f"{count(seen[old].times, 'time')}, as in {seen[old].paths[0]}"
        text = f"`{decode(old)}` becomes `{decode(new)}`"
        yield Fact("translation", text, evidence, "profile.spellings", is_set)


def _own_names(profile: Profile) -> Iterator[Fact]:
    is_set = profile.overrides.profile.own_names is not None
    for each in profile.own_names:
        text = f"`{each.pattern}` are the project's names, not CUDA's"
        yield Fact("own names", text, each.evidence, "profile.own_names", is_set)


def _twins(profile: Profile) -> Iterator[Fact]:
    for twin in profile.twins:
        text = f"{twin.path} follows {'' if twin.is_whole else 'parts of '}{twin.original}"
        pair = {"twin": twin.path, "original": twin.original}
        confirm = {} if twin.is_sure else {"profile": {"twins": {"add": [pair]}}}
        yield Fact("twins", text, twin.evidence, "profile.twins", not twin.evidence, confirm)
    for each in profile.wrappers:
        text, evidence = f"{each.path} wraps {each.source}", f"it only includes {each.written}"
        yield Fact("twins", text, evidence, "profile.wrappers")


def _builds(profile: Profile) -> Iterator[Fact]:
    builds = profile.builds

    def fact(key: str, text: str, evidence: str = "") -> Fact:
        return Fact("builds", text, evidence, f"profile.builds.{key}", not evidence)

    for path in builds.lists.own:
        if given := {each.text for each in builds.lists.listing(path).items if "hip" in each.on}:
            yield fact("built", f"{path} lists files for ROCm", count(len(given), "name"))
    for path, evidence in builds.left_out().items():
        yield fact("not_built", f"ROCm does not build {path}", evidence)
    for key, sign in (("templates", builds.template), ("generated", builds.generated)):
        for path in builds.tree.own_files():
            if why := sign(path):
                yield fact(key, f"{path} {_BUILD_ROLES[key]}", why)
    for key, role in _BUILD_ROLES.items():
        yield from (
            fact(key, f"`{each}` {role}") for each in getattr(profile.overrides.builds, key)
        )


def _headers(profile: Profile) -> Iterator[Fact]:
    habit, settings = profile.headers, profile.overrides.headers
    if not (habit.marked_shared or habit.marked_own or settings.notice):
        yield Fact("headers", f"no file has a line of {habit.holder}", "", "headers.enabled")
        return
    seen = f"{habit.marked_shared:,} of upstream's files and {habit.marked_own:,} of the fork's"
    texts = {
        "notice": f"the notice is `{habit.shared_notice}`",
        "marker": f"the marker is `{habit.marker}`" if habit.marker else "there is no marker line",
        "position": f"the lines go {'below' if habit.below else 'above'} other holders'",
    }
    for key, text in texts.items():
        is_set = getattr(settings, key) is not None
        yield Fact("headers", text, seen if key == "notice" else "", f"headers.{key}", is_set)
