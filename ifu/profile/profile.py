"""How one fork ports: the value that the resolver, the port, the audit and the headers share."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec.structs import replace

from ifu.config.guards import GuardSettings
from ifu.config.profile import BuildSettings, ProfileSettings
from ifu.config.settings import Config, HeaderSettings
from ifu.model.caching import cached_on_first
from ifu.model.value import Value, decode
from ifu.profile.builds.tree import ForkTree
from ifu.profile.builds.verdicts import Builds
from ifu.profile.difference import Difference
from ifu.profile.guards import LearnedGuard, learn_guards, with_learned
from ifu.profile.header_habit import HeaderHabit, read_habit
from ifu.profile.own_names import OwnNames, learn_own_names
from ifu.profile.translation import Translation
from ifu.profile.twins import Twin, find_twins, inherited_twins
from ifu.profile.widenings import Widening, learn_widenings
from ifu.profile.wrappers import Wrapper, find_wrappers


class Overrides(Value, frozen=True):
    """The parts of the config that a profile depends on."""

    guards: GuardSettings
    profile: ProfileSettings
    hipify_maps: tuple[str, ...]
    headers: HeaderSettings
    builds: BuildSettings

    @classmethod
    def of(cls, config: Config) -> "Overrides":
        # Whether and when headers are stamped says nothing of how they read.
        headers = replace(config.headers, enabled=True, extend_years=True)
        audit, builds = config.audit, config.profile.builds
        builds = replace(builds, not_built=(*audit.cuda_only_paths, *builds.not_built))
        return cls(config.guards, config.profile, audit.hipify_maps, headers, builds)


class Profile:
    """How a fork ports. Each part is worked out on first use, and the config overrides it."""

    def __init__(self, difference: Difference, overrides: Overrides) -> None:
        self.difference, self.overrides = difference, overrides

    @cached_property
    def learned_guards(self) -> list[LearnedGuard]:
        return learn_guards(
            self.difference, self.overrides.guards, self.overrides.profile.not_guards
        )

    @cached_property
    def guards(self) -> GuardSettings:
        """The config's, and those that are sure."""
        return with_learned(self.overrides.guards, self.learned_guards)

    @cached_property
    def widenings(self) -> list[Widening]:
        """Only those with `is_habit` are asked of upstream's new code."""
        found = {(w.language, w.narrow): w for w in learn_widenings(self.difference, self.guards)}
        for each in reversed(self.overrides.profile.widenings):
            found[each.language, each.switch] = Widening(each.language, each.switch, each.add)
        return [each for each in found.values() if each.added]

    @cached_property
    def translation(self) -> Translation:
        maps, settings = self.overrides.hipify_maps, self.overrides.profile
        return Translation(self.difference, self.guards, settings, maps, self.is_own_name)

    @cached_property
    def twins(self) -> tuple[Twin, ...]:
        """The twins of the upstream files that names, includes and the fork's edits suggest."""
        return find_twins(self.difference, self.overrides.profile.twins)

    def twins_of(self, originals: Iterable[str]) -> tuple[Twin, ...]:
        return self._twins_of(tuple(originals))

    @cached_on_first
    def _twins_of(self, originals: tuple[str, ...]) -> tuple[Twin, ...]:
        return find_twins(self.difference, self.overrides.profile.twins, originals)

    def inherited_twins(self, original: str) -> Iterator[Twin]:
        return inherited_twins(self.difference, self.overrides.profile.twins, original)

    @cached_property
    def wrappers(self) -> tuple[Wrapper, ...]:
        return find_wrappers(self.difference) if self.overrides.profile.wrappers else ()

    @cached_property
    def builds(self) -> Builds:
        return Builds(ForkTree(self.difference), self.guards, self.overrides.builds)

    @cached_property
    def own_names(self) -> list[OwnNames]:
        if (patterns := self.overrides.profile.own_names) is None:
            return learn_own_names(self.difference)
        return [OwnNames(pattern, "the config says so") for pattern in patterns]

    @cached_property
    def headers(self) -> HeaderHabit:
        return read_habit(self.difference, self.overrides.headers)

    def is_own_name(self, name: bytes) -> bool:
        return any(fnmatchcase(decode(name), each.pattern) for each in self.own_names)
