"""Which samplers the target verilog builds, and their sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fwgen.arithmetic import ceil_div
from fwgen.errors import Problem
from fwgen.params.scheme import VERILOG, Scheme
from fwgen.plan.samplers.model import SamplerPlan


@dataclass(frozen=True)
class HardwarePlan:
    sampler: SamplerPlan
    bits: int
    threshold: int
    width: int
    order: int

    @property
    def words(self) -> int:
        return ceil_div(self.sampler.length, self.width)

    @property
    def weight_bits(self) -> int:
        return self.sampler.picks.bit_length()


def plan_hardware(scheme: Scheme, samplers: Sequence[SamplerPlan]) -> list[HardwarePlan]:
    return [
        HardwarePlan(each, *each.compare, scheme.hardware_width, scheme.masking_order)
        for each in samplers
        if scheme.verilog and each.compare
    ]


def hardware_problems(scheme: Scheme, samplers: Sequence[SamplerPlan]) -> Iterator[Problem]:
    if not scheme.verilog:
        return
    compared = [each for each in samplers if each.method == "comparison"]
    if not compared:
        methods = ", ".join(f"{each.name} uses {each.method}" for each in samplers)
        remedy = 'Add a sampler with L, W and method = "comparison"'
        free = [each for each in samplers if not (each.standard or each.secret_seed or each.q)]
        if free:
            remedy = f"Give --set samplers.{free[0].name}.method=comparison"
        yield Problem(
            scheme.origins.get("targets", "--target"),
            f"the target {VERILOG} builds comparison samplers, and this scheme has none"
            + (f": {methods}" if methods else ""),
            f"{remedy}, or remove {VERILOG}.",
        )
    for each in compared:
        key = f"samplers.{each.name}"
        if each.output != "bits":
            yield Problem(
                scheme.origins.get(f"{key}.output", scheme.origins[key]),
                f"the target {VERILOG} gives bits, but the sampler {each.name} gives {each.output}",
                f'Set output = "bits", or remove {VERILOG}.',
            )
        elif not each.picks:
            yield Problem(
                scheme.origins[key],
                f"the sampler {each.name} has one possible sample, so there is no hardware for it",
                f"Make W less than L, or remove {VERILOG}.",
            )
