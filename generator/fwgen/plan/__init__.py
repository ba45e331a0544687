"""All the mathematics: from a Scheme to a Plan, which is plain data with reasons."""

from dataclasses import asdict, dataclass
from typing import Any

from fwgen.params.scheme import RingChoices, Scheme
from fwgen.plan.explain import Choice, explain_ring
from fwgen.plan.ring import RingPlan, plan_ring

__all__ = ["Choice", "Plan", "make_plan"]


@dataclass(frozen=True)
class Plan:
    """Every decision that the kernels follow."""

    scheme: Scheme
    ring: RingPlan
    choices: tuple[Choice, ...]

    @property
    def ring_choices(self) -> dict[str, RingChoices]:
        """Settings that give this same plan, by target."""
        return {target: product.choices for target, product in self.ring.products.items()}

    def as_json(self) -> dict[str, Any]:
        inverse = self.ring.inverse
        return {
            "r": self.ring.r,
            "r_is_prime": inverse is not None,
            "two_is_primitive": self.ring.two_is_primitive,
            "multiplication": {name: asdict(chosen) for name, chosen in self.ring_choices.items()},
            "inversion": inverse
            and {"chain": list(inverse.chain), "subfield_degree": inverse.unit},
            "choices": [asdict(choice) for choice in self.choices],
        }


def make_plan(scheme: Scheme) -> Plan:
    ring = plan_ring(scheme)
    return Plan(scheme, ring, tuple(explain_ring(ring, scheme)))
