"""What BIKE needs of the other keys."""

from collections.abc import Iterator

from fwgen.errors import Problem
from fwgen.params.keys import MAX_R
from fwgen.params.layers import Layer, missing_sizes, value_of
from fwgen.params.sampler_tables import implied_sampler
from fwgen.params.scheme import Scheme

_NO_KEM = 'For the decoder without the KEM, write kem = "none".'


def kem_problems(layer: Layer, *, may_be_incomplete: bool) -> Iterator[Problem]:
    if value_of(layer, "kem") != "bike":
        if "revision" in layer and not may_be_incomplete:
            fact = "revision names the version of a KEM, but there is none"
            yield Problem(layer["revision"].place, fact, 'Write kem = "bike", or remove revision.')
        return
    r, d = value_of(layer, "r"), value_of(layer, "d")
    if r and (reason := _why_unfit_for_bike(r)):
        yield Problem(
            layer["r"].place,
            f'r = {r} cannot be used with kem = "bike"',
            f"{reason}\n  {_nearest_fit_for_bike(r)}\n  {_NO_KEM}",
        )
    if d and (d % 2 == 0 or d == r):
        reason = "of even weight" if d % 2 == 0 else "with all r bits set"
        nearby = (d - 1, d + 1) if d % 2 == 0 else (d - 2,)
        fits = [f"d = {each} (w = {2 * each})" for each in nearby if 0 < each < (r or MAX_R)]
        yield Problem(
            layer["d"].place,
            f'd = {d} (w = {2 * d}) cannot be used with kem = "bike"',
            f"Key generation inverts a block, and one {reason} has no inverse.\n"
            f"  Use {' or '.join(fits) or 'an odd d below r'}.\n  {_NO_KEM}",
        )
    if (missing := missing_sizes(layer)) and not may_be_incomplete:
        yield Problem(
            layer["kem"].place,
            f'kem = "bike" needs r, w and t, but there is no {missing}',
            "Give all three, or start from a preset with base (see `fwgen list`).",
        )


def kem_warnings(scheme: Scheme) -> Iterator[str]:
    r, d, t = scheme.r, scheme.d, scheme.t
    if not (scheme.kem and r and d and t):
        return
    for sampler in scheme.samplers:
        name = sampler.name
        if name in ("key", "error") and sampler != implied_sampler(name, r, d, t):
            keys = (key for key in scheme.origins if key.startswith(f"samplers.{name}."))
            yield (
                f"{scheme.origins[next(keys)]}: warning: the KEM does not use [samplers.{name}]\n"
                f"  It always samples as BIKE does. Only {scheme.prefix}_sample_{name} changes."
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
