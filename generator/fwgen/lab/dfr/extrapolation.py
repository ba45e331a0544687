"""Carries a curve on as a straight line of log2(rate) against r, as Sendrier and Vasseur do."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, log2

LEAST_FAILURES = 10  # with fewer, a point says little about the slope
CAVEAT = (
    "an extrapolation, not a measurement: it assumes that log2 of the rate stays concave in r, "
    "which an error floor breaks"
)


@dataclass(frozen=True)
class Extrapolation:
    """The line through the rates at two values of r reaches 2^-bits at `r`."""

    bits: int
    r: int
    through: tuple[int, int]
    log2_rates: tuple[float, float]
    caveat: str = CAVEAT


def extrapolate(points: Iterable[tuple[int, int, int]], bits: int) -> Extrapolation | None:
    """From each r, failures and trials. None unless the last two usable points fall."""
    usable = [
        (r, log2(failures / trials))
        for r, failures, trials in sorted(points)
        if LEAST_FAILURES <= failures <= trials / 2
    ]
    if len(usable) < 2 or usable[-1][1] >= usable[-2][1]:
        return None
    (near, high), (far, low) = usable[-2:]
    reach = far + (low + bits) * (far - near) / (high - low)
    return Extrapolation(bits, ceil(reach), (near, far), (high, low))
