"""Each level of BIKE, and each level and revision of HQC, gives its records under QEMU."""

import pytest
from objects.hqc_presets import HQC_PRESETS, gives_the_known_answers
from objects.kem import Kem, known_answer_digest
from objects.test_portability import BIKE_L1_DIGESTS
from objects.tools import long

from aarch64.emulation import GCC, cross, driver, each_target

# Of all 100 records.
_BIKE = {
    "bike-l1": BIKE_L1_DIGESTS[100],
    "bike-l3": "2b331fa24654efcd91b58df082e91f62835a378bd5fd92af5e0811445abbb8ca",
    "bike-l5": "a94692ee958a57c0de7f098a5b7d982abb590a9e613d221836558df0e9e36e2a",
}
_each_form = pytest.mark.parametrize("form", ["assembly", long("intrinsics")])
# The first has no SHA-3, so such an instruction in neon's code would stop it.
_CPUS = {"neon": "cortex-a53", "neon-sha3": "max"}


def emulated(workshop, bundle, target, form="assembly"):
    build = cross(GCC, "-O0" if form == "assembly" else "-O2").in_form(form)
    return Kem(driver(workshop, bundle, build, _CPUS[target]), bundle, target)


@each_target
@_each_form
@pytest.mark.parametrize("preset", _BIKE)
def test_all_of_bikes(workshop, generate, preset, form, target):
    kem = emulated(workshop, generate(f"arm-bare-{preset}"), target, form)
    assert known_answer_digest(kem, 100) == _BIKE[preset]


@each_target
@_each_form
@pytest.mark.parametrize("preset", HQC_PRESETS)
def test_all_of_hqcs(workshop, generate, preset, form, target):
    kem = emulated(workshop, generate(f"bare-{preset}"), target, form)
    assert gives_the_known_answers(kem, preset)


def test_a_wrong_instruction_changes_the_first_record(workshop, generate, tmp_path):
    bundle = generate("bare-hqc-1")
    faulty = bundle.edited(tmp_path, "_kem_neon_asm.S", r"\teor v", "\torr v")
    keys = [emulated(workshop, each, "neon").keypairs([bytes(32)]) for each in (bundle, faulty)]
    assert keys[0] != keys[1]
