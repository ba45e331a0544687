"""Compares the methods of fixed-weight samplers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from fwgen.errors import InputError, Problem
from fwgen.lab.bench import time_schemes
from fwgen.lab.explore.candidates import refuse_too_many_to_measure
from fwgen.lab.explore.front import Costs, unbeaten
from fwgen.lab.progress import Progress
from fwgen.params.sampler import Sampler
from fwgen.params.sampler_rules import FIXED_TIME_METHODS
from fwgen.params.scheme import Scheme
from fwgen.plan.masked.choose import masked_cost, why_unsuited
from fwgen.plan.samplers.assemble import analyse
from fwgen.plan.samplers.choose import BIASED_METHODS, untuned_rivals
from fwgen.plan.samplers.rounding import log2

_SECONDS_A_METHOD = 0.1


@dataclass(frozen=True)
class MethodRow:
    """Unmasked, a row has `cycles`; masked, it has `ands`."""

    sampler: str
    L: int
    W: int
    order: int
    method: str
    fixed_time: bool
    bias_log2: float | None
    random_bytes: int  # on average, with all the coins and masks
    cycles: int | None
    ands: int | None
    ns: float | None = None
    best: bool = False

    @property
    def cost(self) -> float:
        return self.ns or self.ands or self.cycles or 0


def compare_methods(
    schemes: Sequence[Scheme], measure: bool, progress: Progress
) -> tuple[MethodRow, ...]:
    groups = [
        list(_methods(scheme, sampler))
        for scheme in schemes
        for sampler in scheme.samplers
        if not sampler.q
    ]
    if not groups:
        fact = "there is no fixed-weight sampler to compare methods for"
        raise InputError(Problem("command line", fact, "Give --L and --W, or --r, --w and --t."))
    times: Iterator[float] = iter(())
    if measure:
        alone = [scheme for group in groups for _, scheme in group]
        refuse_too_many_to_measure(len(alone))
        timed = time_schemes(alone, (), 1 + _SECONDS_A_METHOD * len(alone), progress)
        times = (timing.nanoseconds for own in timed for timing in own.values())
    rows: list[MethodRow] = []
    for group in groups:
        own = [replace(row, ns=next(times, None)) for row, _ in group]
        marks = unbeaten(list(map(_costs, own)))
        rows += (replace(row, best=best) for row, best in zip(own, marks, strict=True))
    return tuple(rows)


def _methods(scheme: Scheme, sampler: Sampler) -> Iterator[tuple[MethodRow, Scheme]]:
    """Each method that suits, with a scheme that has only the function to time."""
    order = scheme.masking_order
    for rival in untuned_rivals(sampler):
        analysis = analyse(rival)
        if why_unsuited(analysis, masked=order > 0):
            continue
        plan, twin = analysis.plan, masked_cost(analysis, order) if order else None
        row = MethodRow(
            plan.name,
            plan.length,
            plan.weight,
            order,
            plan.method,
            fixed_time=plan.method in FIXED_TIME_METHODS
            and (plan.secret_seed or plan.method != "pool-halving"),
            bias_log2=round(float(log2(analysis.bias)), 1) if analysis.bias else None,
            random_bytes=twin.coin_bytes + 4 * twin.mask_words
            if twin
            else round(analysis.stream_bytes),
            cycles=None if twin else round(analysis.cycles),
            ands=twin.ands if twin else None,
        )
        function = f"sample_{plan.name}_{'masked' if order else 'seeded'}"
        label = f"{plan.length}-{plan.weight}-{plan.method}"
        yield (
            row,
            Scheme(
                label,
                "explored",
                None,
                targets=scheme.targets,
                samplers=(rival,),
                masking_order=order,
                only=(function,),
            ),
        )


def _costs(row: MethodRow) -> Costs:
    biased = row.method in BIASED_METHODS and row.bias_log2 is not None
    return row.cost, row.random_bytes, not row.fixed_time, row.bias_log2 or 0 if biased else -inf


def method_notes(measure: bool) -> tuple[str, ...]:
    timed = "Times are of the seeded function, or of the masked one with a cheap generator."
    return (
        "Cycles are a rough model of avx512. ANDs are 32-bit gadgets. Both are means.",
        *[timed] * measure,
        "* No other method is as good in cost, bytes, fixed time and bias, and better in one.",
    )
