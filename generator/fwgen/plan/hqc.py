"""HQC with every choice made."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from fwgen.arithmetic import ceil_div
from fwgen.params.hqc import Hqc
from fwgen.params.sampler_tables import implied_sampler
from fwgen.plan.code import CodePlan
from fwgen.plan.explain import UNPUBLISHED, Choice
from fwgen.plan.samplers.assemble import analyse
from fwgen.plan.samplers.model import SamplerPlan

SEED_BYTES, SALT_BYTES = 32, 16
# n, w, wr, n1, k and the copies, in the specification of 2025-08-22
_PUBLISHED = {
    (17669, 66, 75, 46, 16, 3),
    (35851, 100, 114, 56, 24, 5),
    (57637, 131, 149, 90, 32, 5),
}


@dataclass(frozen=True)
class HqcPlan:
    revision: str
    r: int
    code: CodePlan
    key: SamplerPlan  # of x, and of y
    error: SamplerPlan  # of r1, r2 and e
    failure_bits: int

    @property
    def published(self) -> bool:
        code, weights = self.code, (self.key.weight, self.error.weight)
        return (self.r, *weights, code.length, code.dimension, code.copies) in _PUBLISHED

    @property
    def standing(self) -> str:
        if self.published:
            return "This set has the known answers that liboqs publishes. It is no final standard."
        return UNPUBLISHED

    @property
    def public_key_size(self) -> int:
        return SEED_BYTES + ceil_div(self.r, 8)

    @property
    def ciphertext_size(self) -> int:
        return ceil_div(self.r, 8) + self.code.size + SALT_BYTES

    def as_json(self) -> dict[str, Any]:
        return {
            "name": "hqc",
            "revision": self.revision,
            "published": self.published,
            "delta": self.code.delta,
            "generator": self.code.generator,
            "key_candidates": self.key.bound,
        }

    def explain(self) -> Iterator[Choice]:
        code = self.code
        yield Choice(
            "KEM",
            f"HQC {self.revision}",
            f"{self.standing} It samples as HQC does, whatever the samplers key and error are "
            "set to.",
        )
        yield Choice(
            "KEM: outer code",
            f"Reed-Solomon [{code.length}, {code.dimension}]",
            f"It corrects {code.delta} symbols. Its generator's roots are alpha to "
            f"alpha^{code.checks}.",
        )
        yield Choice(
            "KEM: inner code",
            f"RM(1, 7), {code.copies} times",
            f"Together they fill {8 * code.size} of the ring's {self.r} bits.",
        )
        yield Choice(
            "KEM: key candidates",
            str(self.key.bound),
            "For each of x and y, so that sampling takes a fixed time. Either runs out with "
            f"probability below 2^-{self.failure_bits}.",
        )


def plan_hqc(revision: str, r: int, given: Hqc, code: CodePlan) -> HqcPlan:
    key, error = (implied_sampler(name, r, None, None, given) for name in ("key", "error"))
    key = replace(key, failure_bits=given.failure_bits + 1)  # a key is two samples
    return HqcPlan(revision, r, code, analyse(key).plan, analyse(error).plan, given.failure_bits)
