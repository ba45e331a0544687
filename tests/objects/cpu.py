"""The targets that a test can run here."""

import pytest

from fwgen.lab.audit.cpu import TARGETS, lacking


def best_target():
    return next(target for target in reversed(TARGETS) if not lacking(target))


def require_target(target):
    if lacking(target):
        pytest.skip(f"not run: {target} needs {', '.join(lacking(target))}, which this CPU lacks")
