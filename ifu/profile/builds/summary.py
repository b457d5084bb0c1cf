"""The builds as `ifu profile` shows them: what the fork's own build files and edits tell."""

from typing import Literal

from ifu.model.value import Value
from ifu.profile.builds.verdicts import Builds


class BuildFact(Value, frozen=True):
    kind: Literal["list", "not built", "generated", "template"]
    path: str  # a folder's ends in a slash
    evidence: str
    is_sure: bool = True


def build_facts(builds: Builds) -> tuple[BuildFact, ...]:
    facts: list[BuildFact] = []
    named: dict[str, None] = {}
    for path in builds.lists.own:
        items = builds.lists.listing(path).items
        named |= dict.fromkeys(item.text for item in items if item.is_exact and item.is_literal)
        if count := len({item.text for item in items if "hip" in item.on}):
            facts.append(BuildFact("list", path, f"names and patterns given to ROCm: {count}"))
        for added in builds.lists.listing(path).subfolders:
            if added.is_exact and "hip" not in builds.lists.reaching(f"{added.text}/_"):
                facts.append(
                    BuildFact("not built", f"{added.text}/", f"{path} adds it on CUDA alone")
                )
    for path in filter(builds.tree.has, named):
        if (found := builds.configured(path) or builds.listed(path)) and found.state == "not built":
            facts.append(BuildFact("not built", path, found.evidence, found.is_sure))
    for folder, twin in builds.replaced_folders.items():
        evidence = f"the fork has {twin}/ in its place, and has not edited it"
        facts.append(BuildFact("not built", f"{folder}/", evidence, False))
    for path in builds.tree.own_files():
        if sign := builds.template(path):
            facts.append(BuildFact("template", path, sign))
        elif sign := builds.generated(path):
            facts.append(BuildFact("generated", path, sign))
    return tuple(dict.fromkeys(facts))
