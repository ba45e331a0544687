"""A subroutine's buffer is as aligned as the worst that it is called with."""

import pytest

from fwgen.ir.builder import ModuleBuilder, Out
from fwgen.passes.alignment import parameter_alignments
from fwgen.targets import target_named

# From 1,024 bytes of scratch, a caller's buffer, a counter that goes up by 8, and any number.
PLACES = {
    "scratch": (64, lambda own, _given, _i, _n: [own]),
    "two calls": (16, lambda own, _given, _i, _n: [own.part(48), own.part(32)]),
    "odd offset": (1, lambda own, _given, _i, _n: [own, own.part(33)]),
    "the caller's": (1, lambda own, given, _i, _n: [given, own]),
    "counter": (8, lambda own, _given, i, _n: [own.part(i, 8)]),
    "scaled counter": (16, lambda own, _given, i, _n: [own.part(i, 8, 2)]),
    "product": (32, lambda own, _given, i, _n: [own.part(i * 12, 8)]),
    "sum": (4, lambda own, _given, i, n: [own.part((n << 2) + i, 8)]),
    "halved counter": (1, lambda own, _given, i, _n: [own.part(i >> 1, 8)]),
    "variable": (1, lambda own, _given, i, _n: [own.part(varying(i), 8)]),
}


def varying(i):
    place = i.builder.variable("place", 1, secret=False)
    with i.builder.when(i, "!=", 0):
        place.set(i)
    return place.get()


def inner(k, word):
    word.store_word(0, k.number(0), 4)


def outer(k, span):
    k.subroutine("inner", "", inner, word=Out(span.part(4)))


@pytest.mark.parametrize("case", PLACES)
def test_each_kind_of_place(case):
    expected, places = PLACES[case]
    builder = ModuleBuilder(target_named("portable"))
    with builder.function("entry", "", exported=True) as k:
        given, n = k.buffer("given", 8, writable=True), k.word("n", secret=False)
        own = k.scratch("own", 1024)
        with k.loop("i", 32, 8) as i:
            for place in places(own, given, i, n):
                k.subroutine("outer", "", outer, span=Out(place.part(0, 8)))
    found = {buffer.name: size for buffer, size in parameter_alignments(builder.finish()).items()}
    assert found == {"given": 1, "span": expected, "word": min(expected, 4)}
