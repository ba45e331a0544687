"""The random class opens what the fixed class does, and still gives every position."""

from io import BytesIO

import numpy as np
import pytest

from fwgen.lab.cortex_m4.emulator import Emulator, Noise
from fwgen.lab.leakage.classes import classes_of
from fwgen.lab.leakage.scaling import scaled_down
from fwgen.lab.leakage.streams import random_bytes
from fwgen.lab.leakage.subjects import build, plan_for, subjects_of
from fwgen.lab.leakage.tracer import DivergenceError, Tracer
from fwgen.params.sampler import Sampler
from fwgen.plan.samplers.choose import plan_sampler

SIGNS = {"output": "ternary", "plus": 1}
AWKWARD = (
    Sampler("shuffled", 11, 4, method="fisher-yates", **SIGNS),
    Sampler("widened", 11, 5, method="rejection", widen=2, **SIGNS),
    Sampler("attempts", 11, 3, standard="mceliece", **SIGNS),
)
RARER = (
    Sampler("reversed", 11, 4, standard="bike", **SIGNS),
    Sampler("zeros", 11, 8, method="bounded-rejection", **SIGNS),
    Sampler("signed", 11, 3, standard="hqc-key", output="ternary"),
)


def named(samplers, *marks):
    return [pytest.param(sampler, id=sampler.name, marks=marks) for sampler in samplers]


@pytest.mark.parametrize("sampler", named(AWKWARD) + named(RARER, pytest.mark.long))
def test_streams_open_the_same_and_sample_anything(cross_compiler, sampler):
    plan, random = plan_for([sampler], 1), np.random.default_rng(0)
    subject = subjects_of(plan)[0]
    program = build(plan, [subject])
    classes = classes_of(subject, program, random)
    tracer = Tracer(program, subject.symbol, subject.kernel.arguments, classes.example)
    [streams] = classes.random(random, 100)
    tracer.record([streams], random)

    core, out, seen = Emulator(program), bytearray(2 * sampler.length), set()
    for stream in streams:
        assert core.call(subject.symbol, out, [BytesIO(stream).read, Noise(None)], Noise(1)) == 0
        seen |= {(i, out[i] ^ out[sampler.length + i]) for i in range(sampler.length)}
    assert seen == {(i, value) for i in range(sampler.length) for value in (0, 1, 255)}

    unrelated = random_bytes(random, 100, 10 * streams.shape[1])
    with pytest.raises(DivergenceError, match="opened different values"):
        tracer.record([unrelated], random)


@pytest.mark.parametrize(
    "sampler",
    named(
        [
            Sampler("automatic", 700, 650, output="packed-ternary", plus=100),
            Sampler("power", 8192, 128, standard="mceliece"),
            Sampler("hps", 821, 510, standard="ntru-hps", output="ternary"),
            Sampler("secret", 17669, 66, standard="hqc-key", secret_seed=True),
            Sampler("tiny", 3, 3, method="comparison"),
        ]
    ),
)
def test_scaling_keeps_the_kind_of_sampler(sampler):
    large = plan_sampler(sampler).plan
    small = plan_sampler(scaled_down(sampler, large)).plan

    def kind(plan):
        shape = plan.complement, plan.sign_halving is None, plan.length.bit_count() == 1
        return plan.method, plan.standard, plan.output, plan.seeding, shape

    assert kind(small) == kind(large)
    assert small.length <= min(64, large.length)
