"""Every operation, in every lane and form, does under QEMU what the IR defines."""

import random
from dataclasses import replace
from functools import partial

import pytest
from generator.random_programs import random_data, random_module
from objects.marks import each_form, levels_with_quick

from aarch64.emulation import GCC, cross, each_target
from aarch64.modules import emulated, interpreted, main_of, printed
from fwgen.arch.aarch64 import instructions as arm
from fwgen.arch.aarch64 import listing
from fwgen.ir.builder import ModuleBuilder
from fwgen.ir.program import ops
from fwgen.ir.truth import NUMBER
from fwgen.ir.values import Kind
from fwgen.kernels.vectors import lane_numbers
from fwgen.targets import target_named

# The operands after the first. v: a vector; s: counts below the lane's bits, and k: constant ones;
# z: counts of any size; p: picks of bytes; c: a count; n: one that is not 0; b: bytes; h: halves.
_OPERANDS = {
    **dict.fromkeys(("copy", "popcount"), ("",)),
    **dict.fromkeys(("select_bits", "xor_three", "xor_and_not"), ("vv",)),
    **dict.fromkeys(("shl", "shr", "sar", "rotate_right"), ("c",)),
    **dict.fromkeys(("shl_by", "shr_by"), ("s", "k")),
    **dict.fromkeys(("shl_or_zero", "shr_or_zero"), ("s", "z", "k")),
    **dict.fromkeys(("funnel", "rotate_xor"), ("vc",)),
    "shr_into": ("vn",),
    "shuffle_bytes": ("p",),
    "align_bytes": ("vb",),
    "clmul": ("vh",),
}
_LOWERED_LANES = {
    **dict.fromkeys(("shl_by", "shr_by", "rotate_right"), (32, 64)),
    **dict.fromkeys(("shl_or_zero", "shr_or_zero", "permute_lanes"), (32,)),
    "mul_high": (16,),
}
_NUMBERS = (
    *(0, 1, -1, 2, 3, 255, 4095, 4096, 4097, -4095, -4097, 0xFFF000, 2**24, 0xFFFF, 0x10001),
    *(2**32 - 1, 2**32, -(2**31), 2**63, 0x5555555555555555, 0x0123456789ABCDEF, -0x123400005678),
)
_SIZE = 1 << 14


def _choices(letter, vector):
    k, lane = vector.builder, vector.lane
    match letter:
        case "v" | "z":
            return [vector]
        case "s":
            return [vector & lane - 1]
        case "k":
            return [lane_numbers(k, "counts", [0, lane - 1, 5, 9][: 128 // lane], lane)]
        case "p":
            return [vector.view(8) & 0x8F]
    counts = [1, 7, lane - 1]
    return {"c": [0, *counts], "n": counts, "b": [0, 1, 8, 15], "h": [0, 1, 0x10, 0x11]}[letter]


def _on_vectors(target, fresh):
    rows = {name: row.lanes for name, row in arm.VECTOR_INSTRUCTIONS.items()}
    rows |= {name: _LOWERED_LANES.get(name, (64,)) for name in sorted(arm.LOWERED)}
    for name, lanes in rows.items():
        if name in ("load", "store", "broadcast", "word") or not target.has(name):
            continue
        for lane in lanes:
            for shape in _OPERANDS.get(name, ("v",)):
                lists = [[fresh(lane)]]
                for letter in shape:
                    lists = [[*x, y] for x in lists for y in _choices(letter, fresh(lane))]
                yield from (first.apply(name, *others) for first, *others in lists)
    yield lane_numbers(fresh(32).builder, "picks", [3, 0, 6, 1], 32).apply(
        "permute_lanes", fresh(32)
    )
    # Each of its operands may be the one that ends.
    for ending in range(4):
        three = [fresh(8) for _ in range(3)]
        yield three[0].apply("select_bits", *three[1:])
        yield from (each for at, each in enumerate(three) if at != ending)


def _on_words(k, fresh):
    for name in ("xor", "and", "or", "add", "sub", "mul", "and_not"):
        yield from (
            fresh().apply(name, other) for other in (fresh(), *_NUMBERS * (name != "and_not"))
        )
    # Neither factor may end, or either, or they may be one.
    for first, second, kept in (
        (0, 1, (0, 1)),
        (0, 1, (0,)),
        (0, 1, (1,)),
        (0, 0, ()),
        (0, 0, (0,)),
    ):
        two = fresh(), fresh()
        yield two[first].apply("mul_by_halves", two[second])
        yield from (two[at] for at in kept)
    yield fresh().apply("mul_by_halves", 0x0123456789ABCDEF)
    for name in ("shl", "shr", "rotate_right"):
        yield from (fresh().apply(name, count) for count in (1, 32, 63))
    yield from (fresh().apply(name, fresh() & 63) for name in ("shl_by", "shr_by"))
    yield from (fresh().apply(name) for name in ("copy", "byte_swap", "popcount"))
    yield from ((fresh() & 1).apply("mask_of"), k.declassify(fresh(), "It is a test."))
    yield from map(k.number, _NUMBERS)


def every_operation(target):
    module, rng = ModuleBuilder(target), random.Random(1)
    with main_of(module, _SIZE) as (k, out, data):
        place = partial(rng.randrange, _SIZE - 16)

        def results():
            yield from _on_vectors(target, lambda lane: data.load(place(), 16).view(lane))
            yield from _on_words(k, lambda: data.load_word(place()))
            yield from (data.broadcast(place(), 16, lane) for lane in (8, 16, 32, 64, 128))
            yield from (k.op("word", data.load(0, 16), n, kind=Kind.WORD) for n in (0, 1))
            yield from (k.splat(byte, 16, 8) for byte in (0, 0x81, 0xFF))

        for at, result in enumerate(results()):
            out.store(16 * at, replace(result, truth=NUMBER))
            k.note("Nothing moves across this.")
    return module.finish()


def every_address(target):
    """Near and far, alone and in pairs, in loops that count and in those that need the count."""
    module, rng = ModuleBuilder(target), random.Random(2)
    with main_of(module, 8 * _SIZE) as (k, out, data):
        scratch = [k.scratch(name, 5 * _SIZE) for name in ("near", "x0")]
        for span in scratch:
            with k.loop("at", span.size, 16) as at:
                span.store(at, data.load(at, 16))
        offsets = (0, 1, 16, 240, 255, 256, 257, 992, 1008, 1024, 4095, 4096, 32768, 65520, 65536)

        def moves(index, count):
            for _ in range(count):
                source, to = (
                    span.part(rng.choice(offsets), 1 << 13).part(index, 64, rng.choice((1, 2, 8)))
                    for span in (rng.choice([data, *scratch]), rng.choice([out, out, *scratch]))
                )
                size = rng.choice((1, 2, 4, 8, 16, 16))
                for at in rng.choice(([0], [0, size], [size, 0], [0, size, 2 * size])):
                    if size == 16:
                        to.store(at, source.load(at, size) ^ to.load(at, size))
                    elif rng.randrange(2):
                        to.store_word(at, source.load_word(at, size), size)
                    else:
                        to.store(2 * at, source.broadcast(at, 16, 8 * size))

        for step in (1, 4, 8, 16, 32, 48, 256, 272) * 5:
            moves(0, 4)
            with k.loop(
                "i", rng.choice((step, 3 * step - step // 2, k.number(2 * step))), step
            ) as i:
                moves(i, rng.choice((1, 1, 2, 12)))
                moves(rng.choice((0, i ^ 5)), rng.randrange(3))
        for span in scratch:
            with k.loop("at", span.size, 16) as at:
                out.store(at, out.load(at, 16) + span.load(at, 16))
    return module.finish()


def agrees(workshop, module, target, form, size, compiler=GCC):
    # Few distinct bytes, so that some lanes are equal.
    data = random.Random(3).randbytes(size // 2)
    data += bytes(random.Random(4).choices(b"\0\0\0\0\0\0\x01\x80\xff", k=size // 2))
    found = emulated(workshop, module, target, form, cross(compiler, "-O1"), data)
    return found == interpreted(module, data)


def test_the_sweep_leaves_out_no_row():
    swept = {
        op.name for op in ops(every_operation(target_named("neon-sha3")).functions["main"].body)
    }
    # A call passes an address, and a masked kernel finds its generators.
    elsewhere = {"address", "nth_generator"}
    assert swept | elsewhere >= {*arm.VECTOR_INSTRUCTIONS, *arm.LOWERED, *arm.WORD_INSTRUCTIONS}


@each_form
@each_target
@pytest.mark.parametrize(
    "compiler", levels_with_quick([GCC, "clang-14"], (GCC, "clang-14", "clang-22"))
)
def test_every_operation(workshop, compiler, target, form):
    target = target_named(target)
    assert agrees(workshop, every_operation(target), target, form, _SIZE, compiler)


@pytest.mark.parametrize("compiler", [GCC, "clang-14"])
def test_every_kind_of_address(workshop, compiler):
    target = target_named("neon")
    assert agrees(workshop, every_address(target), target, "assembly", 8 * _SIZE, compiler)


@each_form
@pytest.mark.parametrize("seed", levels_with_quick([0, 1, 2, 3], range(24)))
def test_random_programs(workshop, seed, form):
    target = target_named(("neon", "neon-sha3")[seed % 2])
    module, data = random_module(seed, target), random_data(seed)
    found = emulated(workshop, module, target, form, cross(GCC, "-O1"), data)
    assert found == interpreted(module, data)


def test_branches_beyond_the_reach_of_a_condition(workshop, monkeypatch):
    monkeypatch.setattr(listing, "_BRANCH_REACH", 1)
    target = target_named("neon")
    module, data = random_module(2, target), random_data(2)
    assert ".+8" in printed(module, target, "assembly")[0]
    assert emulated(workshop, module, target, "assembly", cross(), data) == interpreted(
        module, data
    )


def test_a_loop_moves_pairs_and_steps_its_pointers():
    target = target_named("neon")
    module = ModuleBuilder(target)
    with main_of(module, 1024) as (k, out, data), k.loop("at", 1024, 32) as at:
        source, to = data.part(at, 32), out.part(at, 32)
        for half, vector in [(half, source.load(half, 16)) for half in (0, 16)]:
            to.store(half, vector)
    loop = printed(module.finish(), target, "assembly")[0].split("):\n")[1].split("b.ne")[0]
    assert [line.split()[0] for line in loop.strip().splitlines()] == ["ldp", "stp", "subs"]


@each_form
def test_a_planted_wrong_instruction_is_caught(workshop, monkeypatch, form):
    monkeypatch.setitem(arm.VECTOR_INSTRUCTIONS, "min", arm.VECTOR_INSTRUCTIONS["max"])
    target = target_named("neon")
    assert not agrees(workshop, every_operation(target), target, form, _SIZE)
