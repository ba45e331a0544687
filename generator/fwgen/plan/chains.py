"""Short addition chains, in which each step adds an earlier term to the latest one."""

from functools import cache

Chain = tuple[int, ...]

_SEARCH_STEPS = 150_000  # a count and not a time, so that the result is the same everywhere
_CHAINS_WANTED = 60


def short_chains(n: int) -> list[Chain]:
    """Chains for n, all of the least length that a bounded search finds."""
    best = [_by_factors(n)]
    while shorter := _Search(n, len(best[0]) - 1).found:
        best = shorter
    return _Search(n, len(best[0])).found or best


@cache
def _by_factors(n: int) -> Chain:
    """The better of adding one and of multiplying by a prime factor, at each step."""
    from sympy import primefactors  # slow to import

    if n == 1:
        return (1,)
    options = [(*_by_factors(n - 1), n)] if n % 2 or n == 2 else []
    for prime in (int(factor) for factor in primefactors(n) if factor < n):
        base = _by_factors(n // prime)
        options.append(base + tuple(base[-1] * term for term in _by_factors(prime)[1:]))
    return min(options, key=len)


class _Search:
    """Depth first, for chains of exactly `terms` terms."""

    def __init__(self, n: int, terms: int) -> None:
        self.n, self.budget = n, _SEARCH_STEPS
        self.found: list[Chain] = []
        if terms > 0:
            self._extend((1,), terms - 1)

    def _extend(self, chain: Chain, steps: int) -> None:
        self.budget -= 1
        top = chain[-1]
        if steps == 0:
            self.found += [chain] if top == self.n else []
            return
        for term in reversed(chain):
            new, rest = top + term, steps - 1
            if new << rest < self.n or self.budget < 0 or len(self.found) == _CHAINS_WANTED:
                return
            # Unless only doublings follow, one step gains no more than the term before it.
            if new << rest == self.n or (new < self.n <= (new + top) << rest >> 1 and rest):
                self._extend((*chain, new), rest)
