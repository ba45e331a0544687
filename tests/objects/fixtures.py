"""The bundles under test, and the folder in which they are built."""

import os
import platform
import sys
from functools import cache
from pathlib import Path

import pytest

from objects.builds import Workshop
from objects.bundles import Bundle
from objects.cpu import ARM_TARGETS, native_targets
from objects.hqc_presets import HQC_PRESETS

_FILES = Path(__file__).parent / "schemes"
_EXCHANGE, _SHORT = "--only keypair,encaps,decaps", "secret_key_to_short,secret_key_from_short"
_ARM = " ".join(f"--target {target}" for target in ARM_TARGETS)
# A bare bundle has just enough for an exchange, on this CPU and under QEMU.
_BARE = f"{{native}} {_ARM} {_EXCHANGE}"
# 523 is small, but has block transposes and a subfield.
_SCHEMES = {
    "small": "--r 523 --name small",
    "twin": "--r 523 --name small --prefix acme",
    "toom": "--r 1019 --name toom --set ring.toom=3",
    "tiny": "--r 7 --name tiny",
    "even": "--r 128 --name even",
    "unrolled": "--r 1019 --name unrolled --unroll full",
    "portable-only": "--r 67 --name portable-only --target portable",
    "ring-l1": "--r 12323 --name ring-l1",
    "ring-l3": "--r 24659 --name ring-l3",
    "ring-l5": "--r 40973 --name ring-l5",
    **{name: f"--scheme {name}" for name in ("bike-l1", "bike-l3", "bike-l5", *HQC_PRESETS)},
    **{
        f"portable-{name}": f"--scheme {name} --target portable {_EXCHANGE},keypair_seeded"
        for name in ("bike-l1", "hqc-1")
    },
    **{f"bare-{name}": f"--scheme {name} {_BARE}" for name in HQC_PRESETS},
    **{f"bare-{name}": f"--scheme {name} {_BARE},{_SHORT}" for name in ("bike-l3", "bike-l5")},
    **{file.stem: f"--scheme {file.name}" for file in _FILES.glob("*.toml")},
}
_SCHEMES |= {
    f"arm-{name}": f"{arguments} {_ARM}".replace("{native}", "")
    for name, arguments in (_SCHEMES | {"bare-bike-l1": f"--scheme bike-l1 {_BARE}"}).items()
}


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
        arguments = _SCHEMES[name].format(native=native_targets())
        return Bundle(workshop.generated(name, arguments, _FILES))

    return bundle_named


@pytest.fixture
def bundle(request, generate):
    """The small bundle, or each one that the test names with marks.on_bundles."""
    return generate(getattr(request, "param", "small"))
