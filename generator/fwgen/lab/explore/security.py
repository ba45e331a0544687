"""Stern's attack on a QC-MDPC key and on a message, as cryptographic-estimators counts it."""

from functools import cache
from math import isfinite, log2
from typing import Any

_SEARCHED_EXACTLY = 1 << 11
_SIGNIFICANT_BITS = 3


def key_attack_bits(r: int, w: int) -> float | None:
    """Any of the r rotations of a row will do."""
    return _less(_stern(r, w), log2(r))


def message_attack_bits(r: int, t: int) -> float | None:
    """Decoding one of r rotated syndromes saves a factor of sqrt(r)."""
    return _less(_stern(r, t), log2(r) / 2)


def _less(bits: float, speed_up: float) -> float | None:
    return round(max(bits - speed_up, 0), 1) if isfinite(bits) else None


@cache
def _stern(r: int, weight: int) -> float:
    """A search for the attack's settings takes seconds, so large r that are close share one."""
    spare = r.bit_length() - _SIGNIFICANT_BITS if r > max(_SEARCHED_EXACTLY, 4 * weight) else 0
    try:
        settings = _best_settings(r >> spare << spare, weight)
        return float(_attack(r, weight).time_complexity(**settings))
    except ValueError:  # the weight is too great for the estimator
        return float("nan")


@cache
def _best_settings(r: int, weight: int) -> dict[str, int]:
    return dict(_attack(r, weight).optimal_parameters())


def _attack(r: int, weight: int) -> Any:  # noqa: ANN401 (the package has no types)
    from cryptographic_estimators.SDEstimator import SDProblem
    from cryptographic_estimators.SDEstimator.SDAlgorithms import Stern

    return Stern(SDProblem(2 * r, r, weight))
