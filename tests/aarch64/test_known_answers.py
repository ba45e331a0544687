"""Each level of BIKE, and each level and revision of HQC, gives its records under QEMU."""

import pytest
from interop.ours import our_kem
from objects.hqc_presets import HQC_PRESETS, gives_the_known_answers
from objects.kem import Kem, known_answer_digest
from objects.marks import each_form, sampled
from objects.test_portability import BIKE_L1_DIGESTS

from aarch64.emulation import GCC, cross, driver, each_target

# Of the first record, and of all 100.
_BIKE = {
    "bike-l1": BIKE_L1_DIGESTS,
    "bike-l3": {
        1: "b393f15a2ba851fa55caaa1792b844d7ee7d7b358e7c450973df680c01c4db9a",
        100: "2b331fa24654efcd91b58df082e91f62835a378bd5fd92af5e0811445abbb8ca",
    },
    "bike-l5": {
        1: "885fbb436472d61c4eaac3a616272ebee29accc0cf60dc7205bee06477d13905",
        100: "a94692ee958a57c0de7f098a5b7d982abb590a9e613d221836558df0e9e36e2a",
    },
}
# The first has no SHA-3, so such an instruction in neon's code would stop it.
_CPUS = {"neon": "cortex-a53", "neon-sha3": "max"}


def emulated(workshop, bundle, target, form="assembly"):
    build = cross(GCC, "-O0" if form == "assembly" else "-O2").in_form(form)
    return Kem(driver(workshop, bundle, build, _CPUS[target]), bundle, target)


@each_target
@pytest.mark.parametrize("preset", _BIKE)
def test_bikes_first_record(workshop, generate, preset, target):
    kem = emulated(workshop, generate(f"arm-bare-{preset}"), target)
    assert known_answer_digest(kem, 1) == _BIKE[preset][1]


@pytest.mark.long
@each_target
@each_form
@pytest.mark.parametrize("preset", _BIKE)
def test_all_of_bikes(workshop, generate, preset, form, target):
    kem = emulated(workshop, generate(f"arm-bare-{preset}"), target, form)
    assert known_answer_digest(kem, 100) == _BIKE[preset][100]


@each_target
@pytest.mark.parametrize("preset", HQC_PRESETS)
def test_hqcs_first_record(workshop, generate, preset, target):
    """Only all 100 have a digest, to which tests/interop holds this same build for x86."""
    bundle = generate(f"bare-{preset}")
    wanted = known_answer_digest(our_kem(workshop, bundle, "portable"), 1)
    assert known_answer_digest(emulated(workshop, bundle, target), 1) == wanted


@each_target
@sampled(("preset", "form"), HQC_PRESETS, ("assembly", "intrinsics"), quick=[("hqc-1", "assembly")])
def test_all_of_hqcs(workshop, generate, preset, form, target):
    kem = emulated(workshop, generate(f"bare-{preset}"), target, form)
    assert gives_the_known_answers(kem, preset)


def test_a_wrong_instruction_changes_the_first_record(workshop, generate, tmp_path):
    bundle = generate("bare-hqc-1")
    faulty = bundle.edited(tmp_path, "_kem_neon_asm.S", r"\teor v", "\torr v")
    keys = [emulated(workshop, each, "neon").keypairs([bytes(32)]) for each in (bundle, faulty)]
    assert keys[0] != keys[1]
