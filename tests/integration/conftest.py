import os
import shutil
import sys
from pathlib import Path

import pytest
from objects.fixtures import bundle, generate, workshop  # noqa: F401

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def this_fwgen_is_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture(scope="session")
def bundle_of(workshop):  # noqa: F811
    return lambda name, arguments: workshop.generated(f"integration-{name}", arguments)


@pytest.fixture
def bike(bundle_of):
    """As much of bike-l1 as the examples use."""
    return bundle_of("bike", "--scheme bike-l1 --only keypair,encaps,decaps --target avx2")


@pytest.fixture
def examples(tmp_path):
    unwanted = shutil.ignore_patterns("build", "subprojects", "target")
    return shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=unwanted)
