"""The families of kernels that a plan asks for."""

from collections.abc import Iterator

from fwgen.kernels.decode import decoder_family
from fwgen.kernels.kem import kem_family
from fwgen.kernels.kem.bike import Bike
from fwgen.kernels.masked import masked_family
from fwgen.kernels.registry import Family
from fwgen.kernels.ring import ring_family
from fwgen.kernels.sample import sample_family
from fwgen.kernels.symmetric import symmetric_family
from fwgen.plan import Plan


def families(plan: Plan) -> Iterator[Family]:
    ring, decoder, scheme = plan.ring, plan.decoder, plan.scheme
    sampling = [sample_family(plan.samplers)] if plan.samplers else []
    if ring and decoder:
        decoding = decoder_family(ring, decoder, scheme.t or 0, (ring_family(ring),))
        if plan.kem:
            bike = Bike(plan.kem, ring, decoder, scheme.targets)
            yield kem_family(bike, (decoding, *sampling))
        else:
            yield from (decoding, *sampling)
    else:
        yield from [ring_family(ring)] if ring else []
        yield from sampling
    if scheme.masking_order:
        yield masked_family(plan.masked, scheme.masking_order)
    if scheme.symmetric:
        yield symmetric_family(scheme.symmetric)
