"""Samplers that are small enough to trace many times, and otherwise like the user's."""

from dataclasses import replace

from fwgen.params.sampler import Sampler
from fwgen.plan.samplers.model import SamplerPlan

_LENGTH = 53  # a whole word and part of another; some candidates are out of range
_SORTED_LENGTH = 7
_WEIGHT = 4
_FAILURE_BITS = 32


def scaled_down(sampler: Sampler, plan: SamplerPlan) -> Sampler:
    """It keeps the method, standard, output, signs and complement, and a power of two stays one."""
    small = _SORTED_LENGTH if plan.method == "sort" else _LENGTH
    if sampler.length.bit_count() == 1:
        small = 1 << small.bit_length()
    length, picks = min(sampler.length, small), min(plan.picks, _WEIGHT)
    weight = length - picks if plan.complement else picks
    plus = sampler.plus
    if plus and weight != sampler.weight:
        plus = weight if plus == sampler.weight else weight // 2
    return replace(
        sampler,
        length=length,
        weight=weight,
        plus=plus,
        method=sampler.method if sampler.standard else plan.method,
        failure_bits=_FAILURE_BITS,
        bound=None,
        compare_bits=None,
        compare_threshold=None,
    )
