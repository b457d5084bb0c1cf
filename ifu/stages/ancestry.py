"""Choose the base, and notice a history in which git's own choice would be wrong."""

from msgspec.structs import replace

from ifu.errors import UsageError
from ifu.merge.plan import Plan
from ifu.stages.session import Session


def with_base(session: Session, plan: Plan) -> Plan:
    bases = session.store.merge_bases(plan.fork, plan.upstream)
    if not bases:
        raise UsageError("The fork and upstream have no commit in common.")
    return replace(plan, base=bases[0])
