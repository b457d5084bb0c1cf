"""Audit a merge's result."""

from collections.abc import Container

from ifu.audit.checks import markers
from ifu.audit.run import Checked, findings_of
from ifu.audit.trees import TreeReader
from ifu.audit.view import AuditedMerge
from ifu.config.settings import Config, bare_config
from ifu.history.profiles import profile_of
from ifu.merge.audit_parts import checked_in_parts
from ifu.merge.stored_trees import StoredTrees
from ifu.model.findings import AuditResult
from ifu.model.plan import Plan
from ifu.session import Session


def audit(
    session: Session,
    plan: Plan,
    tree: str,
    marked: frozenset[str],
    is_by_hand: bool = False,
    lists_markers: bool = False,
) -> AuditResult:
    """`marked` are the paths with open conflicts. Only `lists_markers` makes those findings."""
    config = session.config
    if not config.audit.enabled:
        return AuditResult()
    bare = bare_config(config)
    setting = (plan.commits, plan.chosen_base, bare, is_by_hand)
    subject = (session.store.tree_of(tree), sorted(marked), config.rules)

    def run() -> AuditResult:
        trees, profile = StoredTrees(session, plan, tree), profile_of(session, plan)

        def view(trees: TreeReader, marked: Container[str], config: Config = bare) -> AuditedMerge:
            return AuditedMerge(trees, config, profile, marked, is_by_hand)

        merged = view(trees, marked, config)
        trees.prefetch(merged.likely_reads())
        checked = checked_in_parts(session, merged, (setting, subject), view)
        if lists_markers:
            unmarked = view(trees, ())
            hits = (hit for path in marked for hit in markers.check(unmarked, unmarked.file(path)))
            checked.append(Checked([("markers", hit) for hit in hits], set()))
        return findings_of(merged, checked, trees.blame)

    key = ("audit", setting, subject, config.audit.waivers, lists_markers)
    return session.results.get(key, AuditResult, run)
