"""Which fixes one run of the port applies."""

from collections.abc import Sequence

from ifu.model.errors import UsageError, did_you_mean
from ifu.model.fixes import Fix
from ifu.model.value import Value
from ifu.port.drafts import FixDraft


class FixChoice(Value, frozen=True):
    by_rules: bool = False  # those that the rules apply
    proposals: bool = False  # and those that they propose
    names: tuple[str, ...] = ()  # ids of fixes or of their findings, files and folders

    @property
    def is_a_persons(self) -> bool:
        return self.proposals or bool(self.names)

    def takes(self, draft: FixDraft) -> bool:
        fix = draft.fix
        if fix.state == "open":
            return not draft.is_blocked and fix.id in self.names
        if fix.optional:
            # A person must pick each one, so a folder does not name it.
            return not {fix.id, *fix.findings, *draft.paths}.isdisjoint(self.names)
        is_wanted = self.proposals or any(_is_named(name, fix, draft.paths) for name in self.names)
        return is_wanted or (self.by_rules and fix.state == "applied")

    def takes_to_mend(self, draft: FixDraft) -> bool:
        """For the fix of an error that another fix of this run brought."""
        return FixChoice(by_rules=True, proposals=self.is_a_persons).takes(draft)

    def among(self, fixes: Sequence[tuple[Fix, Sequence[str]]]) -> list[Fix]:
        """The named ones, of fixes with their paths. Each name must name one."""
        for name in self.names:
            if not any(_is_named(name, *each) for each in fixes):
                raise UsageError(
                    f"No fix has the id or path `{name}`.",
                    did_you_mean(
                        name,
                        [word for f, _ in fixes for word in (f.id, f.path)],
                        "`ifu fix --dry-run` lists them.",
                    ),
                )
        return [fix for fix, paths in fixes if any(_is_named(n, fix, paths) for n in self.names)]


def _is_named(name: str, fix: Fix, paths: Sequence[str]) -> bool:
    is_above = name == "." or any(f"{path}/".startswith(f"{name}/") for path in paths)
    return is_above or name in (fix.id, *fix.findings)
