"""Numbers, offsets and 64-bit idioms mean on Thumb-2 what they mean to the interpreter."""

import random
import struct
from dataclasses import replace

import pytest

from cortex_m4.boards import emulator
from fwgen.backends.aapcs import print_thumb
from fwgen.ir.builder import ModuleBuilder
from fwgen.ir.interpreter import interpret
from fwgen.ir.layout import Tables
from fwgen.ir.values import KernelError
from fwgen.passes import assign_registers, optimize
from fwgen.targets import TARGETS

TARGET = replace(TARGETS["cortex-m4"], separates_shares=False)
NUMBERS = (
    *(0, 1, 255, 256, 257, 4095, 4096, 4097, 0xFF00, 0x10001, 0xAB00AB00, 0x7F7F7F7F, 0x12345678),
    *(2**31 - 1, -1, -2, -256, -257, -4096, -0x12345678, -(2**31)),
)
OFFSETS = (0, 4, 4092, 4096, 8188, 0x12344, 0x101000)


def built(body):
    module = ModuleBuilder(TARGET)
    with module.function("main", "A test.", exported=True) as k:
        out = k.buffer("out", 4096, writable=True, secret=False)
        body(k, out, k.buffer("source", OFFSETS[-1] + 64, secret=False))
    return module.finish()


def results(k, source):
    word, index = source.load_word(0, 4), source.load_word(4, 1) & 7
    for number in NUMBERS:
        yield from (word + number, word - number, word * number, k.number(number) - word)
        yield from (word & number, word | number, word ^ number)
        yield from (word.apply("and_not", number), k.number(number).apply("and_not", word))
        below = k.variable("below", 0)
        with k.when(word >> 1, "<", number):
            below.set(1)
        yield below.get()
    for offset in OFFSETS:
        yield from (source.load_word(offset, size) for size in (1, 2, 4))
        yield from (source.part(offset).load_word(index, 4, scale) for scale in (1, 8))
    yield from ((index - 4) >> 63, word << index, word >> index, (index & 1).apply("mask_of"))
    yield from (source.broadcast(1, 4, lane) for lane in (8, 16, 32))
    yield k.table("table", bytes(range(100, 140))).load_word(index, 4, 4)


def test_thumb_agrees_with_the_interpreter():
    def body(k, out, source):
        out.store_word(0, (source.load_word(4, 1) & 7) - 4, 8)
        for at, result in enumerate(results(k, source), 2):
            out.store_word(4 * at, result, 4)

    module = built(body)
    tables = Tables([module])
    text = print_thumb(assign_registers(optimize(module, TARGET), TARGET), TARGET, tables, "t", "t")
    core = emulator({"src/main.S": f".syntax unified\n.thumb\n{text}".encode()})
    rest = random.Random(1).randbytes(OFFSETS[-1] + 56)
    for index, word in enumerate((0, 1, 513, 8194, 2**31 - 1, 2**31, 0xDEADBEEF, 2**32 - 1)):
        source, expected, found = (
            struct.pack("<II", word, index) + rest,
            *map(bytearray, [4096] * 2),
        )
        interpret(module, "main", expected, source)
        core.call("t_main", found, source, bytes(4096), tables.data)
        assert found == expected


@pytest.mark.parametrize(
    "formula",
    [lambda x: x + 2**32, lambda x: x >> 40, lambda x: x << 32, lambda x: x.apply("popcount")],
)
def test_what_needs_more_than_32_bits_is_refused(formula):
    module = built(lambda _, out, source: out.store_word(0, formula(source.load_word(0, 4)), 4))
    with pytest.raises(KernelError):
        assign_registers(module, TARGET)
