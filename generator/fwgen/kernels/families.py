"""The families of kernels that a plan asks for."""

from collections.abc import Iterator

from fwgen.kernels.registry import Family
from fwgen.kernels.ring import ring_family
from fwgen.kernels.sample import sample_family
from fwgen.kernels.symmetric import symmetric_family
from fwgen.plan import Plan


def families(plan: Plan) -> Iterator[Family]:
    if plan.ring:
        yield ring_family(plan.ring)
    if plan.samplers:
        yield sample_family(plan.samplers)
    if plan.scheme.symmetric:
        yield symmetric_family(plan.scheme.symmetric)
