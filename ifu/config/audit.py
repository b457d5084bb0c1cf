"""Settings of the audit."""

from ifu.value import Value


class AuditSettings(Value, frozen=True):
    enabled: bool = True
