import fcntl
import os
import platform
import sys
from functools import cache
from pathlib import Path

import pytest

from objects.builds import Workshop
from objects.bundles import Bundle
from objects.tools import run

_FILES = Path(__file__).parent / "schemes"
# 523 is small, but has block transposes and a subfield.
_SCHEMES = {
    "small": "--r 523 --name small",
    "twin": "--r 523 --name small --prefix acme",
    "toom": "--r 1019 --name toom --set ring.toom=3",
    "tiny": "--r 7 --name tiny",
    "even": "--r 128 --name even",
    "unrolled": "--r 1019 --name unrolled --unroll full",
    "portable-only": "--r 67 --name portable-only --target portable",
    **{name: f"--scheme {name}" for name in ("bike-l1", "bike-l3", "bike-l5")},
    **{name: f"--scheme {name}.toml" for name in ("samplers", "symmetric", "mixed")},
}


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the long sweeps of objects")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long", default=False):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("not run: the checks of objects need x86-64 Linux")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "objects"
    folder.mkdir(exist_ok=True)
    return Workshop(folder)


@pytest.fixture(scope="session")
def generate(workshop):
    @cache
    def bundle_named(name):
        path = workshop.folder / name
        with (workshop.folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                run(sys.executable, "-m", "fwgen", *_SCHEMES[name].split(), "-o", path, cwd=_FILES)
        return Bundle(path)

    return bundle_named


@pytest.fixture
def bundle(request, generate):
    """The small bundle, or each one that the test names with marks.on_bundles."""
    return generate(getattr(request, "param", "small"))
