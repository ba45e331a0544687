"""What each method of a sampler costs when masked, and which is cheapest. It changes no plan."""

from dataclasses import dataclass
from math import comb

from fwgen.params.sampler_rules import FIXED_TIME_METHODS
from fwgen.plan.masked.gadgets import sample_gadgets, varies
from fwgen.plan.masked.rules import why_no_circuit
from fwgen.plan.samplers.analysis import Analysis
from fwgen.plan.samplers.choose import MOST_CYCLES, SamplerReport
from fwgen.plan.samplers.model import SamplerPlan
from fwgen.plan.samplers.rounding import upward


@dataclass(frozen=True)
class MaskedCost:
    """Of one call, with 32-bit gadgets. If `is_expected`, these are rounded means."""

    plan: SamplerPlan
    ands: int
    openings: int
    mask_words: int
    coin_bytes: int  # of all the shares
    is_expected: bool


@dataclass(frozen=True)
class MaskedReport:
    """A sampler's twin as planned, and by every method as it would be untuned."""

    chosen: MaskedCost
    rivals: tuple[MaskedCost, ...]  # those that suit the sampler
    unsuited: dict[str, str]  # the other methods, and why

    @property
    def rows(self) -> tuple[MaskedCost, ...]:
        return self.rivals if self.chosen in self.rivals else (self.chosen, *self.rivals)

    @property
    def cheapest(self) -> MaskedCost:
        """Of equals, the one in use, as a change would cost the sampler its answers."""
        return min((self.chosen, *self.rivals), key=lambda cost: cost.ands)


def masked_cost(analysis: Analysis, order: int) -> MaskedCost:
    shares = order + 1
    with upward():
        gadgets = sample_gadgets(analysis)
        ands, openings = round(gadgets.ands), round(gadgets.openings)
        coin_bytes = round(analysis.stream_bytes * shares)
    mask_words = (ands + openings) * comb(shares, 2)
    return MaskedCost(analysis.plan, ands, openings, mask_words, coin_bytes, varies(analysis.plan))


def plan_twin(report: SamplerReport, order: int) -> MaskedReport:
    reasons = {each: why_unsuited(each, masked=True) for each in report.rivals}
    return MaskedReport(
        masked_cost(report.chosen, order),
        tuple(masked_cost(each, order) for each, reason in reasons.items() if not reason),
        {each.plan.method: reason for each, reason in reasons.items() if reason},
    )


def why_unsuited(analysis: Analysis, *, masked: bool) -> str | None:
    plan = analysis.plan
    if plan.secret_seed and plan.method not in FIXED_TIME_METHODS:
        return "variable time"
    if analysis.cycles > MOST_CYCLES:
        return "too slow even unmasked"
    return why_no_circuit(plan) if masked else None
