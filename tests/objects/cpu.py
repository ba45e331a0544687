"""The targets that a test can run here."""

import pytest

from fwgen import catalog
from fwgen.lab.audit.targets import AuditedTarget, lacking
from fwgen.targets import FALLBACK, targets_of

X86_TARGETS = [each.name for each in catalog.parts(["fwgen.arch.x86"], "audit", AuditedTarget)]
TARGETS = [FALLBACK, *X86_TARGETS]
ARM_TARGETS = list(targets_of("fwgen.arch.aarch64"))


def native_targets():
    """As fwgen's options. Only Linux can say, so this waits until a test needs it."""
    return " ".join(f"--target {target}" for target in TARGETS if not lacking(target))


def best_target():
    return next(target for target in reversed(TARGETS) if not lacking(target))


def require_target(target):
    if lacking(target):
        pytest.skip(f"not run: {target} needs {', '.join(lacking(target))}, which this CPU lacks")
