"""No check of constant time reads AArch64's objects."""

from fwgen.lab.audit.targets import AuditedTarget

_FORMS = ("assembly", "intrinsics")
_NEON = frozenset({"asimd", "aes", "pmull"})

NEON = AuditedTarget("neon", _FORMS, features=_NEON)
NEON_SHA3 = AuditedTarget("neon-sha3", _FORMS, features=_NEON | {"sha3"})
