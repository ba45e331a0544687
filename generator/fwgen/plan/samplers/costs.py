"""Rough cycles with 512-bit vectors. `auto` compares them, so within a format they are frozen."""

from decimal import Decimal

from fwgen.arithmetic import ceil_div
from fwgen.plan.samplers.model import Halving, SamplerPlan

# v is the vectors in a string, n the positions picked and B the bound.
STREAM_BYTE = Decimal("0.15")
STRING, STRING_PER_VECTOR = 20, 6  # 20 + 6v
CANDIDATE, CANDIDATE_PAIRS_PER_CYCLE = 25, 24  # 25 + n/24
BOUNDED_CANDIDATE, BOUNDED_PAIRS_PER_CYCLE, BOUNDED_MOVES_PER_CYCLE = 8, 24, 16  # 8B+BB/24+Bn/16
SHUFFLE_SLOT, SHUFFLE_PAIRS_PER_CYCLE = 10, 24  # 10n + nn/24
SORT_STEPS_PER_CYCLE = 40  # L log2(L)^2 / 40
HALVING_STEP, HALVING_PER_VECTOR = 4, 30  # in fixed time: 4 a step, and 30v
TO_BITS, TO_BITS_INDEX, TO_BITS_VECTORS_PER_CYCLE = 100, 8, 10  # 100 + n(8 + v/10)
TO_INDICES_INDEX, TO_INDICES_BITS_PER_CYCLE = 30, 400  # 30n + Ln/400
UNIFORM_CANDIDATES_PER_CYCLE = 4  # only reported: uniform values have one method

_VECTOR_BITS = 512


def method_cycles(plan: SamplerPlan, draws: Decimal) -> Decimal:
    """To pick the positions from so many candidates, words or strings, and give the output."""
    if plan.method == "uniform":
        return draws / UNIFORM_CANDIDATES_PER_CYCLE
    cycles = _picking(plan, draws)
    if plan.picks_a_list and plan.output == "indices" and not plan.complement:
        return cycles
    if plan.picks_a_list:
        cycles += _to_bits(plan.length, plan.picks)
    if plan.output == "indices":
        cycles += plan.weight * (
            TO_INDICES_INDEX + Decimal(plan.length) / TO_INDICES_BITS_PER_CYCLE
        )
    return cycles


def string_cycles(length: int, strings: Decimal, halving: Halving | None = None) -> Decimal:
    vectors = ceil_div(length, _VECTOR_BITS)
    cycles = strings * (STRING + STRING_PER_VECTOR * vectors)
    if halving and halving.steps is not None:
        cycles += HALVING_STEP * halving.steps + HALVING_PER_VECTOR * vectors
    return cycles


def _picking(plan: SamplerPlan, draws: Decimal) -> Decimal:
    picks = Decimal(plan.picks)
    match plan.method:
        case "rejection" | "mceliece" | "ml-dsa":
            return draws * (CANDIDATE + picks / CANDIDATE_PAIRS_PER_CYCLE)
        case "bounded-rejection" if plan.form == "coefficient":
            return string_cycles(plan.length, draws)
        case "bounded-rejection":
            each = draws / BOUNDED_PAIRS_PER_CYCLE + picks / BOUNDED_MOVES_PER_CYCLE
            return draws * (BOUNDED_CANDIDATE + each)
        case "fisher-yates":
            return picks * (SHUFFLE_SLOT + picks / SHUFFLE_PAIRS_PER_CYCLE)
        case "sort":
            return draws * (plan.length - 1).bit_length() ** 2 / SORT_STEPS_PER_CYCLE
        case _:
            return string_cycles(plan.length, draws, plan.halving)


def _to_bits(length: int, count: int) -> Decimal:
    vectors = Decimal(ceil_div(length, _VECTOR_BITS))
    return TO_BITS + count * (TO_BITS_INDEX + vectors / TO_BITS_VECTORS_PER_CYCLE)
