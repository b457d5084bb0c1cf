"""Audit a merge's result."""

from msgspec.structs import replace

from ifu.audit.checks import markers
from ifu.audit.merged import Unread
from ifu.audit.run import findings_of
from ifu.audit.view import AuditedMerge
from ifu.config.settings import bare_config
from ifu.history.profiles import profile_of
from ifu.merge.audit_parts import run_checks
from ifu.merge.stored_trees import StoredTrees
from ifu.model.findings import AuditResult
from ifu.model.plan import Plan
from ifu.model.reads import each_read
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
        # The checks get no rules and no waivers, so that an edit of those leaves their work whole.
        merged = AuditedMerge(trees, bare, profile, marked, is_by_hand)
        trees.prefetch(merged.likely_reads())
        done = run_checks(session, merged, setting)
        found = [(each.check, hit) for each, (hits, _) in done.items() for hit in hits]
        if lists_markers:
            unmarked = AuditedMerge(trees, bare, profile, (), is_by_hand)
            hits = (hit for path in marked for hit in markers.check(unmarked, unmarked.file(path)))
            found += [("markers", hit) for hit in hits]
        result = findings_of(merged, found, config.audit.waivers, trees.blame)
        reads = each_read(*(reads for _, reads in done.values()))
        unread = sorted(read.path for read in reads if isinstance(read, Unread))
        return replace(result, unchecked=tuple(unread))

    key = ("audit", setting, subject, config.audit.waivers, lists_markers)
    return session.results.get(key, AuditResult, run)
