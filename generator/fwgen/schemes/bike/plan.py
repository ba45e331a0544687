"""BIKE, around its decoder."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from fwgen.arithmetic import ceil_div
from fwgen.params.decoder import PUBLISHED_LINES, default_decoder
from fwgen.params.sampler import implied_sampler
from fwgen.plan import KemPlanner, Plan
from fwgen.plan.decoder.choose import DecoderReport
from fwgen.plan.explain import UNPUBLISHED, Choice
from fwgen.plan.samplers.assemble import analyse
from fwgen.plan.samplers.model import SamplerPlan
from fwgen.plan.sparse import explain_walks

SECRET_BYTES = 32  # of a seed, of m, of sigma and of the shared secret


@dataclass(frozen=True)
class BikePlan:
    revision: str
    published: bool
    key: SamplerPlan  # d of r, as indices
    error: SamplerPlan  # t of 2r, as bits
    products: tuple[Choice, ...] = field(compare=False)  # only explains the ring's choices

    def as_json(self) -> dict[str, Any]:
        return {}

    def explain(self) -> Iterator[Choice]:
        standing = "The sizes and the decoder are those of a published set."
        yield Choice(
            "KEM",
            f"BIKE v{self.revision}",
            f"{standing if self.published else UNPUBLISHED} It samples as BIKE does, whatever the "
            "samplers key and error are set to.",
        )
        yield from self.products


def public_key_size(r: int) -> int:
    return ceil_div(r, 8)


def ciphertext_size(r: int) -> int:
    return ceil_div(r, 8) + SECRET_BYTES


def is_published(decoder: DecoderReport) -> bool:
    """Whether these are the sizes and the decoder of one of BIKE's own sets."""
    sizes = decoder.plan.r, decoder.plan.d, decoder.t
    return sizes in PUBLISHED_LINES and decoder.pinned.answers == default_decoder(*sizes).answers


def _plan(plan: Plan) -> BikePlan:
    revision, decoder = plan.scheme.revision, plan.decoder_report
    assert revision
    assert decoder
    sizes = decoder.plan.r, decoder.plan.d, decoder.t
    key, error = (analyse(implied_sampler(name, *sizes)).plan for name in ("key", "error"))
    products = tuple(explain_walks(plan.ring, {"e1": error.weight}))
    return BikePlan(revision, is_published(decoder), key, error, products)


PLANNER = KemPlanner(_plan)
