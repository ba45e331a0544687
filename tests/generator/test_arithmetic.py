"""The runtime's arithmetic agrees with the IR, in the form that each kind of processor gets."""

import ctypes
import random
import re
import subprocess
from itertools import product

import pytest
from toolchain import require

from fwgen.ir.semantics import DEFINITIONS, join
from fwgen.resources import RUNTIME

HALVES = (0, 1, 2**31 - 1, 2**31, 2**32 - 1)
SEEDED = random.Random(1)
WORDS = [
    *(high << 32 | low for high, low in product(HALVES, HALVES)),
    *(SEEDED.getrandbits(64) for _ in range(15)),
]
PAIRS, SHIFTS = [*product(WORDS, WORDS)], [*product(WORDS, range(64))]
# Each function's operation, and its operands.
FUNCTIONS = {
    "add": ("add", PAIRS),
    "subtract": ("sub", PAIRS),
    "multiply": ("mul", PAIRS),
    "multiply_by_public": ("mul", PAIRS),
    "shift_left": ("shl_by", SHIFTS),
    "shift_right": ("shr_by", SHIFTS),
    "shl_by_secret": ("shl_by_secret", SHIFTS),
    "shr_by_secret": ("shr_by_secret", SHIFTS),
    "rotate_right": ("rotate_right", SHIFTS),
    "times_power": ("times_power", [(word, 1 << n, n) for word, n in SHIFTS if n < 32]),
    "mask_of": ("mask_of", [(0,), (1,)]),
}


@pytest.mark.parametrize("multiplier", [0, 32, 64])
@pytest.mark.parametrize(
    ("selects", "in_halves", "carries"), [(1, 0, 1), (0, 0, 1), (0, 1, 1), (0, 1, 0)]
)
def test_each_form(tmp_path, selects, in_halves, carries, multiplier):
    text = "".join(
        (RUNTIME / f"{name}.h").read_text() for name in ("core", "arithmetic", "product")
    )
    text = re.sub('static inline|#include ".*"', "", text)
    for name, value in {"SELECTS": selects, "IN_HALVES": in_halves, "CARRIES": carries}.items():
        text, count = re.subn(rf"(#define FWRT_{name}) \d", rf"\1 {value}", text)
        assert count == 2
    path = tmp_path / "arithmetic.so"
    command = ["cc", f"-DFW_MULTIPLIER={multiplier}", "-shared", "-fPIC", "-xc", "-", "-o", path]
    subprocess.run(command, input=text, text=True, check=True)
    library = ctypes.CDLL(str(path))
    for name, (operation, inputs) in FUNCTIONS.items():
        function = getattr(library, f"fwrt_{name}")
        function.restype, function.argtypes = ctypes.c_uint64, [ctypes.c_uint64] * len(inputs[0])
        for operands in inputs:
            wanted = DEFINITIONS[operation](8, 64, *operands) % 2**64
            assert function(*operands) == wanted, (name, operands)


VECTOR_CALLS = """
#include "lanes.h"
int has_unit(void) { return FWRT_VECTOR_UNIT; }
void shift_wide(uint8_t *v, unsigned half) {
    fwrt_vstore(v, fwrt_vshift_wide(fwrt_vload(v), fwrt_vload(v + 16), fwrt_vload(v + 32), half));
}
void clmul(uint8_t *v) { fwrt_vstore(v, fwrt_vclmul(fwrt_vload(v))); }
"""


@pytest.mark.parametrize(
    ("unit", "in_halves", "multiplier"), [(1, 0, 32), (0, 1, 32), (0, 0, 0), (0, 1, 0)]
)
def test_each_form_of_the_vectors_products(tmp_path, unit, in_halves, multiplier):
    for header in RUNTIME.glob("*.h"):
        text = re.sub(r"(#define FWRT_IN_HALVES) \d", rf"\1 {in_halves}", header.read_text())
        if not unit:
            text = re.sub(r"defined\((__SSE2__|__ARM_NEON)\)", "0", text)
        (tmp_path / header.name).write_text(text)
    path = tmp_path / "vectors.so"
    flags = [f"-DFW_MULTIPLIER={multiplier}", f"-I{tmp_path}", "-shared", "-fPIC"]
    subprocess.run(
        ["cc", *flags, "-xc", "-", "-o", path], input=VECTOR_CALLS, text=True, check=True
    )
    library = ctypes.CDLL(str(path))
    assert library.has_unit() == unit

    def call(function, vectors, *numbers):
        memory = ctypes.create_string_buffer(join(vectors, 128).to_bytes(48, "little"))
        function(memory, *numbers)
        return int.from_bytes(memory.raw[:16], "little")

    vectors = [high << 64 | low for high, low in PAIRS]
    for pair in vectors:
        assert call(library.clmul, [pair]) == DEFINITIONS["clmul"](16, 64, pair, pair, 0x10)
    for a, count, real, half in product(vectors[::53], range(32), (0, 1), (0, 1)):
        masks = [-(count >> digit & 1) for digit in range(5)] + [-real]
        operands = a, join([real << count] * 4, 32), join(masks, 8)
        wanted = DEFINITIONS["shift_wide"](16, 64, *operands, half)
        assert call(library.shift_wide, operands, half) == wanted, (a, count, real, half)


def preprocess(flags):
    command = [require("clang-22"), *flags.split(), "-ffreestanding", "-E", "-P", "-xc", "-"]
    text = f'#include "{RUNTIME}/core.h"\nFWRT_MULTIPLIER'
    return subprocess.run(command, input=text, text=True, capture_output=True, check=False)


@pytest.mark.parametrize(
    ("flags", "bits"),
    [
        ("--target=x86_64-linux-gnu", 64),
        ("--target=i686-linux-gnu", 32),
        ("--target=aarch64-linux-gnu", 32),
        ("--target=armv7a-none-eabi", 32),
        ("--target=arm-none-eabi -mcpu=cortex-m4", 32),
        ("--target=arm-none-eabi -mcpu=cortex-m3", 0),
        ("--target=arm-none-eabi -mcpu=cortex-m0", 0),
        ("--target=arm-none-eabi -mcpu=arm7tdmi", 0),
        ("--target=arm-none-eabi -mcpu=arm926ej-s", 0),
        ("--target=arm-none-eabi -mcpu=arm1176jzf-s -mthumb", 0),
        ("--target=riscv32 -march=rv32im", 0),
        ("--target=riscv32 -march=rv32i_zkt", 0),
        ("--target=riscv32 -march=rv32im_zkt", 32),
        ("--target=riscv64 -march=rv64im_zkt", 64),
        ("--target=powerpc-linux-gnu", 0),
        ("--target=riscv32 -march=rv32im -DFW_MULTIPLIER=32", 32),
        ("--target=x86_64-linux-gnu -DFW_MULTIPLIER=0", 0),
    ],
)
def test_only_a_known_multiplier_is_used(flags, bits):
    assert preprocess(flags).stdout.split()[-1] == str(bits)


def test_a_switch_with_no_width_is_refused():
    assert "Define FW_MULTIPLIER as 0, 32 or 64" in preprocess("-DFW_MULTIPLIER").stderr


@pytest.mark.parametrize(("join", "is_product"), [("join", True), ("opaque_join", False)])
def test_equal_halves_are_not_joined_by_a_product(join, is_product):
    """On a Cortex-M3 that would be an instruction, which no comparison of blocks sees."""
    flags = ["--target=thumbv7m-none-eabi", "-ffreestanding", "-O2", "-S", "-emit-llvm", "-o-"]
    text = f"uint64_t twice(uint32_t half) {{ return fwrt_{join}(half, half); }}"
    command = [require("clang-22"), *flags, "-include", RUNTIME / "arithmetic.h", "-xc", "-"]
    assert (" mul " in subprocess.check_output(command, input=text, text=True)) == is_product
