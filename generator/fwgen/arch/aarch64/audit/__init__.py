"""What each target may use, and what its instructions do, stated apart from the generator."""

from fwgen.lab.audit.targets import EMULATED_CHECKS, AuditedTarget, Emulation

_FORMS = ("assembly", "intrinsics")
_CHECKS = EMULATED_CHECKS | {"taint": "fwgen.arch.aarch64.audit.machine:check_taint"}
_NEON = frozenset({"asimd", "aes", "pmull"})
_AES_BIT, _SHA3_BIT = 1 << 24, 1 << 25

NEON = AuditedTarget("neon", _FORMS, _CHECKS, _NEON, emulation=Emulation("aarch64", _AES_BIT))
NEON_SHA3 = AuditedTarget(
    "neon-sha3",
    _FORMS,
    _CHECKS,
    _NEON | {"sha3"},
    emulation=Emulation("aarch64", _AES_BIT | _SHA3_BIT),
)
