"""The whole of `ifu.yaml`."""

from typing import Annotated, Literal

from msgspec.structs import replace

from ifu.config.assist import AssistSettings
from ifu.config.audit import AuditSettings
from ifu.config.fields import ADDITIVE, INTERNAL, Name, Pattern, doc
from ifu.config.forge import FinishSettings, PullRequestSettings
from ifu.config.guards import GuardSettings
from ifu.config.profile import ProfileSettings
from ifu.config.rules import FixRule, Formatter, Rule
from ifu.config.smoke import SmokeSettings
from ifu.model.value import Value

CONFIG_NAME = "ifu.yaml"


class UpstreamSettings(Value, frozen=True):
    url: Annotated[str, doc("Upstream's URL or path, or the name of a remote.")] = ""
    ref: Annotated[
        str, doc("A branch, tag or commit, or a pattern such as `v2.*` for the newest such tag.")
    ] = "HEAD"


class ForkSettings(Value, frozen=True):
    remote: Annotated[Name, doc("The remote that holds the fork.")] = "origin"
    branch: Annotated[str, doc("The branch to merge into. Default: the checked-out one.")] = ""


class Target(Value, frozen=True):
    branch: Annotated[Name, doc("A branch of the fork.")]
    upstream: Annotated[Name, doc("The upstream ref that it follows, like `upstream.ref`.")]


class HeaderSettings(Value, frozen=True):
    enabled: Annotated[bool, doc("Stamp headers as a stage of `merge` and `resolve`.")] = False
    # Each of these four that is left out is read from the fork's own files.
    marker: Annotated[
        str | None, doc("The line that marks a file which upstream also has; empty for none.")
    ] = None
    notice: Annotated[Name | None, doc("The copyright line, with `{year}` for the year.")] = None
    holder: Annotated[Name | None, doc("The copyright holder. Default: AMD.")] = None
    position: Annotated[
        Literal["above", "below"] | None, doc("Where the lines go, beside other holders'.")
    ] = None
    upstream_holder: Annotated[
        Name, doc("Upstream's holder. A fork-only file under any other is left alone.")
    ] = "NVIDIA"
    extend_years: Annotated[
        bool, doc("End the holder's years at the current one when a merge touches the file.")
    ] = True
    skip: Annotated[tuple[Pattern, ...], ADDITIVE, doc("Paths that never get a header.")] = ()


class CommitSettings(Value, frozen=True):
    sign: Annotated[bool, doc("Sign ifu's commits with the key that git is set up to use.")] = False


class Config(Value, frozen=True):
    version: Annotated[Literal[1], doc("The version of this format.")] = 1
    extends: Annotated[
        tuple[Name, ...], doc("Presets or paths to inherit from. Later ones win. Default: `rocm`.")
    ] = ()
    upstream: UpstreamSettings = UpstreamSettings()
    fork: ForkSettings = ForkSettings()
    targets: Annotated[
        tuple[Target, ...], doc("Several branches to keep up to date, instead of `fork.branch`.")
    ] = ()
    rules: Annotated[
        tuple[Rule, ...], ADDITIVE, doc("The first match wins; own rules come before inherited.")
    ] = ()
    fixes: Annotated[
        tuple[FixRule, ...], ADDITIVE, doc("The first that matches and names the kind wins.")
    ] = ()
    withhold: Annotated[
        tuple[Pattern, ...], doc("Paths that keep the fork's version even if they merge cleanly.")
    ] = (".github/workflows/**", ".gitea/workflows/**")
    guards: GuardSettings = GuardSettings()
    profile: ProfileSettings = ProfileSettings()
    formatters: Annotated[tuple[Formatter, ...], doc("Upstream's formatters, for `reformat`.")] = ()
    headers: HeaderSettings = HeaderSettings()
    commits: CommitSettings = CommitSettings()
    audit: AuditSettings = AuditSettings()
    smoke: SmokeSettings = SmokeSettings()
    assist: AssistSettings = AssistSettings()
    pr: PullRequestSettings = PullRequestSettings()
    finish: FinishSettings = FinishSettings()
    # The repository's files that this config was read from. Upstream may never change them.
    files: Annotated[tuple[str, ...], INTERNAL] = ()
    # Where on this machine it was read from. An agent may never write there.
    disk_files: Annotated[tuple[str, ...], INTERNAL] = ()


def bare_config(config: Config) -> Config:
    """Without what people edit as they work, and what would so spoil every cached result."""
    of_merging = ("extends", "disk_files", "rules", "fixes", "commits")
    unread = (*of_merging, "assist", "smoke", "pr", "finish")
    audit = replace(config.audit, enabled=True, waivers=())
    return replace(config, audit=audit, **{name: getattr(Config(), name) for name in unread})
