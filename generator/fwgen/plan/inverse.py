"""Plans inversion for a prime r.

1/a = a(1/x) / N, where the norm N = a(x) a(1/x) is a palindrome, so half its coefficients say all.
The kernel scales N by (x + 1/x)^2, which makes it one product of palindromes and a square.
If `order` squarings bring every palindrome back, and q = 2^unit with order = (n + 1) unit, then
T = N^(q + q^2 + ... + q^n) takes an addition chain for n (Itoh and Tsujii), and T N is in
GF(2^unit). With a unit of 1, T is 1/N; otherwise 1/N = T / (T N), by a one-word inversion.
"""

from dataclasses import dataclass
from itertools import count, pairwise

from fwgen.plan.chains import Chain, short_chains
from fwgen.plan.frobenius import Route, Window, route
from fwgen.plan.subfield import LARGEST_DEGREE, Subfield, describe_subfield

# Inverting in the subfield costs about this many cycles, and a product this many per bit^1.585.
_SUBFIELD_FIXED, _SUBFIELD_PER_DEGREE, _SUBFIELD_PER_BIT = 100, 18, 0.04
_PRODUCT_SCALE = 0.0017
_MOST_WITNESSES = 8  # each costs a pass over the element, and its code


@dataclass(frozen=True)
class Step:
    """With f(i) = N^(1 + q + ... + q^(i-1)): f(raised + other) = f(raised)^(q^other) f(other)."""

    raised: int
    other: int
    route: Route


@dataclass(frozen=True)
class InversePlan:
    """An empty chain means that every norm is 1, as for r = 2 and r = 3."""

    window: Window
    order: int
    unit: int
    chain: Chain
    steps: tuple[Step, ...]
    last: Route  # from f(n) to T
    subfield: Subfield | None

    @property
    def products(self) -> int:
        """Of palindromes. The first makes the norm."""
        return 1 + len(self.steps) + 2 * (self.subfield is not None)

    @property
    def witnesses(self) -> tuple[int, ...]:
        """An exponent of each orbit under doubling and negation, or none if they are too many.

        For any a, the result times a is a palindrome and its own square, and so is constant on
        each orbit. It is 1 if a has odd weight and it is zero at these exponents.
        """
        r, least = self.window.r, dict[int, int]()
        if (orbits := (r - 1) // 2 // self.order) <= _MOST_WITNESSES:
            exponents = count(1)
            while len(least) < orbits:
                exponent = next(exponents)
                least.setdefault(pow(exponent, 2 * self.order, r), exponent)
        return tuple(least.values())

    def routes(self) -> list[Route]:
        return [*(step.route for step in self.steps), self.last]


def plan_inverse(r: int, order_of_two: int) -> InversePlan:
    from sympy import divisors  # slow to import

    half = (r - 1) // 2
    window = Window(r, half + 1, half)
    # If a power of 2 is -1, that many squarings mirror an element, and a palindrome stays itself.
    order = order_of_two // 2 if order_of_two % 2 == 0 else order_of_two
    if order == 1:
        return InversePlan(window, order, 1, (), (), route(window, 0), None)
    units = [1]
    if order == half:  # the palindromes of even weight are then one field
        units += [int(d) for d in divisors(order)[1:-1] if d <= LARGEST_DEGREE][-2:]
    options = [(unit, chain) for unit in units for chain in short_chains(order // unit - 1)]
    unit, chain = min(options, key=lambda option: _cycles(window, *option))
    subfield = describe_subfield(r, unit) if unit > 1 else None
    steps = _steps(window, unit, chain)
    return InversePlan(window, order, unit, chain, steps, route(window, unit), subfield)


def _steps(window: Window, unit: int, chain: Chain) -> tuple[Step, ...]:
    """Either term of a sum may be the one that is raised; take the cheaper."""
    return tuple(
        min(
            (
                Step(total - other, other, route(window, other * unit))
                for other in (total - top, top)
            ),
            key=lambda step: step.route.cycles,
        )
        for top, total in pairwise(chain)
    )


def _cycles(window: Window, unit: int, chain: Chain) -> int:
    product = 150 + _PRODUCT_SCALE * window.bits**1.585
    cycles = sum(step.route.cycles + product for step in _steps(window, unit, chain))
    cycles += route(window, unit).cycles
    if unit > 1:
        cycles += 2 * product + _SUBFIELD_FIXED
        cycles += _SUBFIELD_PER_DEGREE * unit + _SUBFIELD_PER_BIT * window.bits
    return round(cycles)
