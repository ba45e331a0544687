"""Rules that join several keys."""

from collections.abc import Iterator

from fwgen.errors import Problem
from fwgen.params.keys import MAX_R
from fwgen.params.layers import Layer, value_of


def contradictions(layer: Layer, *, may_be_incomplete: bool) -> Iterator[Problem]:
    r, d, t, kem = (value_of(layer, key) for key in ("r", "d", "t", "kem"))
    for key in ("d", "t"):
        if value_of(layer, key) and "r" not in layer and not may_be_incomplete:
            yield Problem(
                layer[key].place,
                f"{'the row weight' if key == 'd' else 't'} needs r, which is not given",
                "Give r too. A sampler's weight is W, in capitals, and goes with L.",
            )
    tuning = next((entry for key, entry in layer.items() if key.startswith("ring.")), None)
    if tuning and "r" not in layer and not may_be_incomplete:
        yield Problem(tuning.place, "[ring] needs r, which is not given", "Give r, or remove it.")
    if r and d and d > r:
        yield Problem(
            layer["d"].place,
            f"a block of r = {r} bits cannot have weight d = {d} (w = {2 * d})",
            f"Lower d to at most {r}, or raise r ({layer['r'].place}).",
        )
    if r and t and t > 2 * r:
        yield Problem(
            layer["t"].place,
            f"an error of 2r = {2 * r} bits cannot have weight t = {t}",
            f"Lower t to at most {2 * r}, or raise r ({layer['r'].place}).",
        )
    if r and kem == "bike" and (reason := _why_unfit_for_bike(r)):
        yield Problem(
            layer["r"].place,
            f'r = {r} cannot be used with kem = "bike"',
            f"{reason}\n  {_nearest_fit_for_bike(r)}",
        )


def _why_unfit_for_bike(r: int) -> str | None:
    from sympy import isprime, n_order, primefactors  # slow to import

    if r == 2:
        return "The KEM needs r to be an odd prime."
    if not isprime(r):
        return f"The KEM needs r to be prime; {r} is divisible by {primefactors(r)[0]}."
    if (order := n_order(2, r)) != r - 1:
        return f"The KEM needs 2 to have order r - 1 = {r - 1} modulo r; its order is {order}."
    return None


def _nearest_fit_for_bike(r: int) -> str:
    below, above = (
        next((each for each in candidates if not _why_unfit_for_bike(each)), None)
        for candidates in (range(r - 1, 2, -1), range(r + 1, MAX_R + 1))
    )
    if below and above:
        return f"The nearest values that work are {below} and {above}."
    return f"The nearest value that works is {below or above}."
