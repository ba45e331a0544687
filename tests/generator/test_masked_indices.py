"""The masked index methods and conversions give what the word kernels give, within their ANDs."""

import io
import random
from dataclasses import replace

import pytest
from masked_harness import NARROW, WIDTHS, Masked, unmasked

from fwgen.kernels.registry import Status
from fwgen.plan.samplers.model import Draw, SamplerPlan

LONG = pytest.mark.long
ORDERS_AND_WIDTHS = list(zip((1, 3, 0, 2), WIDTHS, strict=True))
every_width = pytest.mark.parametrize(
    ("order", "target"), ORDERS_AND_WIDTHS, ids=[target.name for target in WIDTHS]
)


def shuffling(length, weight, output="indices", **keys):
    return SamplerPlan("v", length, weight, output, "fisher-yates", **keys)


def rejecting(method, length, weight, bound, widen=1, **keys):
    draw = Draw(2 if method == "mceliece" else 4, (widen * length - 1).bit_length(), widen * length)
    return replace(
        SamplerPlan("v", length, weight, "indices", method, bound=bound, draw=draw), **keys
    )


def hqc_key(method, length, weight, bound):
    return rejecting(method, length, weight, bound, draw=Draw(3, 24, 2**24 // length * length))


def name_of(plan):
    return f"{plan.method}-{plan.form}-{plan.weight}-of-{plan.length}"


def masked(plan, order=0, target=NARROW):
    return Masked(plan, "sample_v_masked", order, target)


def packed(numbers, size=4):
    return b"".join(number.to_bytes(size, "little") for number in numbers)


def unpacked(data):
    return [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)]


def stream_of(numbers, size=4):
    return io.BytesIO(packed(numbers, size)).read


def string_of(indices, length):
    return sum(1 << index for index in indices).to_bytes((length + 7) // 8, "little")


def seeded():
    return random.Random(3).randbytes


STREAMS = (seeded, lambda: bytes, lambda: lambda size: b"\xff" * size)
EACH_METHOD = [
    shuffling(47, 10, standard="bike"),
    rejecting("rejection", 21, 10, 40),
    rejecting("bounded-rejection", 21, 10, 24),
    rejecting("bounded-rejection", 600, 3, 9, form="coefficient"),
    rejecting("mceliece", 29, 3, 3),
]
EDGES = [
    shuffling(1, 1),
    shuffling(34, 34),
    shuffling(64, 5, "bits"),
    shuffling(2**19, 3),
    shuffling(9, 6, complement=True),
    shuffling(9, 9, complement=True),
    rejecting("rejection", 1, 1, 2, widen=3),
    rejecting("rejection", 4, 4, 30),
    rejecting("rejection", 11, 5, 3),
    rejecting("rejection", 37, 4, 9, widen=5, output="ternary"),
    hqc_key("rejection", 17669, 3, 5),
    rejecting("bounded-rejection", 1, 1, 1),
    rejecting("bounded-rejection", 8, 8, 40, widen=3),
    rejecting("bounded-rejection", 2**19, 2, 3),
    hqc_key("bounded-rejection", 2**19 - 1, 2, 3),
    rejecting("bounded-rejection", 1, 1, 2, form="coefficient"),
    rejecting("bounded-rejection", 4, 4, 20, form="coefficient"),
    rejecting("mceliece", 16, 4, 4),
]


@pytest.mark.parametrize("plan", EACH_METHOD, ids=name_of)
@every_width
def test_the_shares_add_up_to_the_unmasked_sample(plan, order, target):
    expected = unmasked(plan, seeded())
    assert expected.status == Status.OK
    assert masked(plan, order, target)(seeded()) == expected


@pytest.mark.parametrize("plan", EACH_METHOD + EDGES, ids=name_of)
@pytest.mark.parametrize(
    ("order", "target"), [(0, NARROW), *(pytest.param(1, x, marks=LONG) for x in WIDTHS)]
)
def test_extreme_sizes_and_streams_give_the_unmasked_outcome(plan, order, target):
    sampler = masked(plan, order, target)
    for stream in STREAMS:
        assert sampler(stream()) == unmasked(plan, stream())


def drawing(length, positions):
    """The least words that make Fisher-Yates draw these positions."""
    return [-((i - position << 32) // (length - i)) for i, position in enumerate(positions)]


def test_a_collision_can_cause_the_next():
    positions = [*range(1, 35), 40, 40]
    sample = masked(shuffling(50, 36))(stream_of(drawing(50, positions)))
    assert unpacked(sample.out) == [*range(35), 40]


def test_fisher_yates_reaches_both_ends_and_past_16_bits():
    length, positions = 81946, [0, 81945, 65536, 65535]
    words = drawing(length, positions)
    sampler = masked(shuffling(length, 4), 1)
    assert unpacked(sampler(stream_of(words)).out) == positions
    just_under = [0, *(word - 1 for word in words[1:])]
    assert unpacked(sampler(stream_of(just_under)).out) == [0, 81944, 65535, 65534]


REJECTIONS = pytest.mark.parametrize(
    ("method", "form"),
    [("rejection", "index"), ("bounded-rejection", "index"), ("bounded-rejection", "coefficient")],
)


@REJECTIONS
def test_only_new_candidates_in_range_are_kept(method, form):
    candidates = [21, 31, 0, 0, 7, 31, 0, 7, 20]
    sampler = masked(rejecting(method, 21, 3, len(candidates), form=form), 1)
    assert unpacked(sampler(stream_of(candidates)).out) == [0, 7, 20]
    assert sampler(stream_of([*candidates[:-1], 21])).status == Status.EXHAUSTED


@REJECTIONS
def test_spare_candidates_overwrite_no_slot(method, form):
    sampler = masked(rejecting(method, 64, 8, 36, form=form))
    assert unpacked(sampler(stream_of(range(36))).out) == [*range(8)]


def test_mceliece_fails_on_a_repeat_or_a_shortfall_but_not_on_a_spare_repeat():
    repeat, shortfall, good = [5, 6, 5, 7, 8, 9], [5, 31, 30, 29, 29, 6], [28, 31, 31, 0, 6, 6]
    sample = masked(rejecting("mceliece", 29, 3, 3), 1)(stream_of(repeat + shortfall + good, 2))
    assert (unpacked(sample.out), sample.requests) == ([28, 0, 6], [12, 12, 12])


@pytest.mark.parametrize("plan", EACH_METHOD, ids=name_of)
def test_a_generator_may_fail_at_any_time(plan):
    sampler = masked(replace(plan, bound=2**31 - 1) if plan.method == "rejection" else plan, 1)
    assert sampler(lambda _: None).status == Status.RNG
    for good in (0, 1):
        answers = iter([seeded()] * good + [lambda _: None])
        outcome = sampler(seeded(), masks=lambda size, answers=answers: next(answers)(size))
        assert outcome.status == Status.RNG or next(answers, None)


def conversions(length, weight, order=0, target=NARROW):
    names = "v_indices_to_bits_masked", "v_bits_to_indices_masked"
    return (Masked(shuffling(length, weight), name, order, target) for name in names)


def check_conversions(length, indices, order=0, target=NARROW):
    to_bits, to_indices = conversions(length, len(indices), order, target)
    assert to_bits(packed(indices)).out == string_of(indices, length)
    assert unpacked(to_indices(string_of(indices, length)).out) == sorted(indices)
    assert not to_bits.calls["open_shares"] + to_indices.calls["open_shares"]


@every_width
def test_conversions_go_both_ways(order, target):
    check_conversions(1100, [1099, 31, 0, 1024, 32, 1030], order, target)


@pytest.mark.parametrize(
    ("length", "indices"),
    [
        (1, [0]),
        (5, [4, 2, 0, 1, 3]),
        (64, [63, 32]),
        pytest.param(2**19, [2**19 - 1, 2**16], marks=LONG),
    ],
)
def test_conversions_at_extreme_sizes(length, indices):
    check_conversions(length, indices)


def test_an_index_out_of_range_sets_no_bit_past_the_length():
    to_bits, _ = conversions(37, 1)
    assert to_bits(packed([38])).out == bytes(5)


@pytest.mark.parametrize(
    ("plan", "ceiling"),
    [
        (shuffling(24646, 134), 5668),
        (shuffling(17669, 75), 2261),
        (rejecting("rejection", 12323, 71, 300), 1530),
        pytest.param(rejecting("bounded-rejection", 24646, 134, 327), 39860, marks=LONG),
        pytest.param(rejecting("bounded-rejection", 17669, 75, 364), 30369, marks=LONG),
    ],
    ids=lambda x: x if isinstance(x, int) else name_of(x),
)
def test_samplers_keep_under_their_ceilings_of_ands(plan, ceiling):
    sampler = masked(plan)
    assert sampler(seeded()) == unmasked(plan, seeded())
    assert plan.weight < sampler.ands <= ceiling


@pytest.mark.parametrize(
    ("length", "weight", "ceiling"), [(24646, 134, 103716), (17669, 75, 41700)]
)
def test_each_index_takes_about_one_and_for_each_word(length, weight, ceiling):
    to_bits, to_indices = conversions(length, 1)
    to_bits(packed([length - 1]))
    to_indices(string_of([length - 1], length))
    assert length // 32 < to_bits.ands <= ceiling // weight
    assert to_indices.ands < 3 * to_bits.ands
