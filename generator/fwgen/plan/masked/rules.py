"""Which plans have a circuit. Masking never changes a plan, so one without is refused."""

from collections.abc import Iterator

from fwgen.errors import Problem
from fwgen.params.scheme import Scheme
from fwgen.plan.samplers.choose import SamplerReport
from fwgen.plan.samplers.model import Halving, SamplerPlan


def _is_fixed_time(halving: Halving | None) -> bool:
    return halving is not None and halving.steps is not None


def why_no_circuit(plan: SamplerPlan) -> str | None:
    if _is_fixed_time(plan.sign_halving):
        return "its signs cannot be masked in fixed time"
    return "cannot be masked in fixed time" if _is_fixed_time(plan.halving) else None


def circuit_problems(scheme: Scheme, reports: tuple[SamplerReport, ...]) -> Iterator[Problem]:
    for report in reports if scheme.masking_order else ():
        plan, table = report.plan, f"samplers.{report.plan.name}"
        if _is_fixed_time(plan.sign_halving):
            key, use = "plus", "with secret_seed, plus takes its signs by"
            remedy = (
                'Write method = "sort", which places the signs itself, or remove plus and use '
                'Fisher-Yates (method = "fisher-yates").'
            )
        elif _is_fixed_time(plan.halving):
            key = "method"
            use = "auto takes" if report.sampler.method == "auto" else "secret_seed asks for"
            remedy = (
                'Write method = "fisher-yates": Fisher-Yates takes fixed time too, but is slightly '
                'biased.\n  Or write method = "bounded-rejection", which is uniform and slower.'
            )
        else:
            continue
        yield Problem(
            scheme.origins.get(f"{table}.{key}") or scheme.origins.get(table, table),
            f"sampler {plan.name}: {use} fixed-time pool halving, which cannot be masked",
            f"{remedy}\n  That changes the sampler's answers, which the masking order never does.",
        )
