"""The portable target gives the same answers on 32-bit and big-endian machines."""

import hashlib

import pytest

from objects.builds import EMULATORS, Build
from objects.cases import cases
from objects.driver import answers, build_driver, expected
from objects.marks import each_foreign_machine, on_bundles


def emulated(workshop, bundle, triple):
    """The build is given every source file, those for x86-64 too, and chooses its own target."""
    program = build_driver(workshop, bundle, Build(f"{triple}-gcc"), link_flags=["-static"])
    return answers([EMULATORS[triple], program], bundle, "portable", forced=False)


def product(a, b, r):
    whole = 0
    for i in range(r):
        whole ^= (b >> i & 1) * a << i
    return whole % 2**r ^ whole >> r


@on_bundles("small", "tiny", "even", "toom", "bike-l1")
def test_the_answers_that_all_builds_are_held_to_agree_with_python(workshop, bundle):
    kernels = [case.function.kernel for case in cases(bundle)]
    at = kernels.index("poly_mul")
    _, a, b = (int.from_bytes(value, "little") for value in cases(bundle)[at].values)
    _, _, out = expected(workshop, bundle)[at].split()
    assert int.from_bytes(bytes.fromhex(out), "little") == product(a, b, bundle.r) != 0


@on_bundles("symmetric")
def test_so_do_those_of_a_hash(workshop, bundle):
    pairs = zip(cases(bundle), expected(workshop, bundle), strict=True)
    found = {case.values[1]: line.split()[2] for case, line in pairs if "sha3_256 " in line}
    assert found == {message: hashlib.sha3_256(message).hexdigest() for message in found} != {}


@on_bundles("samplers")
def test_the_cases_reach_each_result_of_a_sampler(workshop, bundle):
    rows = [line.split() for line in expected(workshop, bundle)]
    for sampler in bundle.manifest["samplers"]:
        assert {"0", "-1"} <= {row[1] for row in rows if row[0] == f"sample_{sampler['name']}"}
    assert "-3" in {row[1] for row in rows if row[0] == "sample_rejection"}


@each_foreign_machine
@on_bundles(
    "small",
    "tiny",
    "bike-l1",
    "samplers",
    "symmetric",
    long=["even", "toom", "unrolled", "bike-l3", "bike-l5"],
)
def test_other_machines_agree(workshop, bundle, triple):
    assert emulated(workshop, bundle, triple) == expected(workshop, bundle)


@pytest.mark.parametrize(
    ("bundle", "ending", "pattern", "replacement"),
    [
        ("tiny", "_word.h", "__ORDER_LITTLE_ENDIAN__", "__BYTE_ORDER__"),
        ("mixed", "_sample.c", r".*_to_host_order32.*", ""),
        ("mixed", "_sample.c", r"\w+_write_little_endian32", "__builtin_memcpy"),
    ],
    indirect=["bundle"],
)
def test_a_planted_assumption_of_byte_order_is_caught(
    workshop, bundle, tmp_path, ending, pattern, replacement
):
    faulty = bundle.edited(tmp_path, ending, pattern, replacement)
    assert emulated(workshop, faulty, "s390x-linux-gnu") != expected(workshop, bundle)
