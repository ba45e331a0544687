"""The targets that a test can run here."""

import pytest

from fwgen.lab.audit.cpu import lacking, runnable_targets


def best_target():
    return runnable_targets()[-1]


def require_target(target):
    if lacking(target):
        pytest.skip(f"not run: {target} needs {', '.join(lacking(target))}, which this CPU lacks")
