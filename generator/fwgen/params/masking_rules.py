"""What can be masked, and the rules that join masking_order to the other keys."""

from collections.abc import Iterator

from fwgen.errors import Problem
from fwgen.params.layers import Layer, value_of
from fwgen.params.sampler import Sampler
from fwgen.params.sampler_tables import build_sampler, sampler_tables
from fwgen.params.scheme import CORTEX_M4, Scheme


def why_no_twin(sampler: Sampler) -> str | None:
    if sampler.q:
        return "uniform sampling is for public values"
    if sampler.standard == "ml-dsa":
        return "ML-DSA's challenge is computed from public values"
    return None


def masking_problems(layer: Layer, *, may_be_incomplete: bool) -> Iterator[Problem]:
    """The layer's samplers must be valid. With `may_be_incomplete`, nothing counts as missing."""
    if may_be_incomplete:
        return
    order = value_of(layer, "masking_order")
    if not order and CORTEX_M4 in (value_of(layer, "targets") or ()):
        yield Problem(
            layer["targets"].place,
            f"the target {CORTEX_M4} has masked functions only, and the masking order is 0",
            f"Give --order 1 or above, or remove {CORTEX_M4}: portable runs on that processor.",
        )
    samplers = (build_sampler(name, table) for name, table in sampler_tables(layer).items())
    if order and all(map(why_no_twin, samplers)):
        yield Problem(
            layer["masking_order"].place,
            f"masking_order = {order}, but there is nothing to mask",
            "Only fixed-weight samplers are masked, and not ML-DSA's. "
            "Add one, with L and W, or remove the order.",
        )


def masking_warnings(scheme: Scheme) -> Iterator[str]:
    for sampler in scheme.samplers if scheme.masking_order else ():
        if reason := why_no_twin(sampler):
            yield (
                f"{scheme.origins['masking_order']}: warning: the sampler {sampler.name} gets no "
                f"masked twin\n  It is generated unmasked only, because {reason}."
            )
