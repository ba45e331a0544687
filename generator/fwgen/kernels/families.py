"""The families of kernels that a plan asks for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fwgen import catalog
from fwgen.errors import InputError, Problem
from fwgen.kernels.decode import decoder_family
from fwgen.kernels.masked import masked_family
from fwgen.kernels.registry import Family
from fwgen.kernels.ring import ring_family
from fwgen.kernels.sample import sample_family
from fwgen.kernels.symmetric import symmetric_family
from fwgen.params.scheme import Scheme
from fwgen.params.settings import suggest
from fwgen.plan import Plan

_EXCHANGE = {"keypair", "encaps", "decaps"}  # behind NIST's interface, and the self-test


@dataclass(frozen=True)
class SchemeKernels:
    """What a KEM's kernels.py holds.

    `families` is given those of the ring, decoder and samplers, and gives what stands in their
    place. It is also called for the KEM's table with kem = "none", and then the plan has no KEM.
    """

    families: Callable[[Plan, list[Family]], list[Family]]


def families(plan: Plan) -> Iterator[Family]:
    """Those with a function to emit. A name in `only` that none of them has is an InputError."""
    every = list(_families(plan))
    if not plan.scheme.only:
        return iter(every)
    wanted = _kernels_named(plan.scheme, every)
    if plan.scheme.api == "nist":
        wanted |= _EXCHANGE
    limited = (family.limited_to(wanted) for family in every)
    return (family for family in limited if any(member.kernels for member in family.members))


def _kernels_named(scheme: Scheme, every: list[Family]) -> set[str]:
    kernels_of = {
        f"{kernel.name}{suffix}": {kernel.name}
        for family in every
        for member in family.members
        for kernel in member.kernels
        for suffix in ("", "_ws")[: 1 + kernel.lends_workspace]
    }
    if scheme.kem:
        kernels_of["self_test"] = _EXCHANGE
    if unknown := [name for name in scheme.only if name not in kernels_of]:
        place = scheme.origins.get("only", "--only")
        raise InputError(
            *(
                Problem(
                    place,
                    f"this scheme has no function {name}",
                    suggest(name, kernels_of, "functions"),
                )
                for name in unknown
            )
        )
    return {kernel for name in scheme.only for kernel in kernels_of[name]}


def _families(plan: Plan) -> Iterator[Family]:
    ring, decoder, scheme = plan.ring, plan.decoder, plan.scheme
    parts = [ring_family(ring)] if ring else []
    if ring and decoder:
        parts = [decoder_family(ring, decoder, scheme.t or 0, tuple(parts))]
    if plan.samplers:
        parts.append(sample_family(plan.samplers))
    if scheme.owner:
        parts = catalog.scheme_part(scheme.owner, "kernels", SchemeKernels).families(plan, parts)
    yield from parts
    if scheme.masking_order:
        yield masked_family(plan.masked, scheme.masking_order)
    if scheme.symmetric:
        yield symmetric_family(scheme.symmetric)
