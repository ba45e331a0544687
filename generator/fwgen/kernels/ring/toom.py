"""One level of Toom-Cook in each lane, in the layout of `leaves`.

A factor has a vector for each word, and a product one for every two words. The even coefficients
of the result come to lie in place, and the odd ones are then added across them.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import comb

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.kernels.vectors import Vectors, total
from fwgen.plan.splits import toom_sizes

Multiply = Callable[[Vectors], None]
Sum = Sequence[tuple[Vectors, int]]  # each times that power of a point


def toom(ways: int, multiply: Multiply, k: Builder, data: Vectors) -> None:
    part, last, *_, grown = toom_sizes(len(data), ways)
    parts = [data.part(n * part, last if n == ways - 1 else part) for n in range(ways)]
    odd = (_three_ways if ways == 3 else _four_ways)(k, multiply, parts, grown)
    step = part // 2

    def assemble(i: Position) -> None:
        data[i] = total([data[i], *(c[i - (2 * n + 1) * step] for n, c in enumerate(odd))])

    k.note("The even coefficients are in place; add the odd ones across them.")
    k.sweep(range(step, min((2 * ways - 1) * step, len(data))), assemble)


def _terms(terms: Sum, i: Position, step: int = 1, *, plus_one: bool = False) -> Expr:
    """Vector i of the sum, where the point is a shift by `step` vectors, or that plus one."""
    places = Counter(
        (vectors, n)
        for vectors, power in terms
        for n in range(power + 1)
        if n == power or (plus_one and comb(power, n) % 2)
    )
    return total(vectors[i - step * n] for (vectors, n), times in places.items() if times % 2)


def _evaluate(k: Builder, multiply: Multiply, parts: list[Vectors], grown: int) -> list[Vectors]:
    """Give the products at each point p and, times a power of p, at 1/p. Part 1 gets that at 1."""
    lag = grown - len(parts[0])
    step, names = lag // (len(parts) - 1), ["w", "w_plus_1"][: len(parts) - 2]
    points = [
        (parts[0].scratch(f"at_{way}{name}", grown), order, name != "w")
        for name in names
        for way, order in (("", parts), ("inverse_of_", parts[::-1]))
    ]

    def evaluate(i: Position) -> None:
        values = [
            _terms([(part, n) for n, part in enumerate(order)], i, step, plus_one=plus_one)
            for _, order, plus_one in points
        ]
        parts[1][i - lag] = total(part[i - lag] for part in parts)
        for (out, _, _), value in zip(points, values, strict=True):
            out[i] = value

    k.sweep(range(grown), evaluate)
    k.note("Multiply at those points, at 0 and at infinity.")
    products = [out for out, _, _ in points]
    for factors in (parts[0], parts[1], parts[-1], *products):
        multiply(factors)
    return products


def _three_ways(k: Builder, multiply: Multiply, parts: list[Vectors], grown: int) -> list[Vectors]:
    """Without c0 and c4, the products at w and 1/w are F = c1 w + c2 w^2 + c3 w^3 and its mirror
    image G. So (c1 + c3) w = (F + G) / (1 + w^2); the product at 1 then gives c2, and F gives c1.
    """
    k.note("Evaluate the thirds at 1, at w = x^64 and at 1/w.")
    at_w, at_inverse = _evaluate(k, multiply, parts, grown)
    c0, c2, c4 = parts
    c1, c3 = at_w.part(0, len(c0)), at_inverse.part(0, len(c0))
    k.note("Interpolate, from the low end up. To divide by 1 + w^2, add the last quotient.")
    odd_sum_w = k.variable("odd_sum_w", at_w[0] ^ c0[0] ^ at_inverse[0] ^ c4[0])
    c1_w = k.variable("c1_w", at_w[0] ^ c0[0])

    def solve(i: Position) -> None:
        old_sum, old_first = odd_sum_w.get(), c1_w.get()
        shared = (at_w[i + 1] ^ c0[i + 1] ^ c4[i - 1] ^ old_sum).named("shared")
        new_sum = at_inverse[i + 1] ^ c4[i + 1] ^ c0[i - 1] ^ shared
        odd_sum = new_sum.apply("align_bytes", old_sum, 8).named("odd_sum")
        second = (c2[i] ^ c0[i] ^ c4[i] ^ odd_sum).named("c2")
        new_first = shared ^ second ^ old_first
        first = new_first.apply("align_bytes", old_first, 8).named("c1")
        c1[i], c2[i], c3[i] = first, second, first ^ odd_sum
        odd_sum_w.set(new_sum)
        c1_w.set(new_first)

    k.sweep(range(len(c0)), solve)
    return [c1, c3]


def _four_ways(k: Builder, multiply: Multiply, parts: list[Vectors], grown: int) -> list[Vectors]:
    """With s = c1 + c5 and t = c2 + c4, and without c0 and c6, the products at p and 1/p add up to
    p (1 + p^2) (s (1 + p^2) + t p). The product at 1 then gives c3. What is left of the product at
    p has that same form, with c1 and c2 for s and t.
    """
    k.note("Evaluate the quarters at 1, at w = x^128, at w + 1, and at the inverses of those.")
    at_w, at_w_inverse, at_v, at_v_inverse = _evaluate(k, multiply, parts, grown)
    c0, c2, c4, c6 = parts
    c1, s, c5, t = (each.part(0, len(c0)) for each in (at_w, at_w_inverse, at_v, at_v_inverse))
    c3 = c0.scratch("c3", len(c0))

    def keep_sums(i: Position, odd: Expr, even: Expr) -> None:
        s[i], t[i], c3[i] = odd, even, c2[i] ^ c0[i] ^ c6[i] ^ odd ^ even

    def keep_rest(i: Position, odd: Expr, even: Expr) -> None:
        c1[i], c2[i], c4[i], c5[i] = odd, even, even ^ t[i], odd ^ s[i]

    k.note("Interpolate c1 + c5, c2 + c4 and c3, from the low end up.")
    ends = [(c0, 0), (c6, 0), (c0, 6), (c6, 6)]
    both_w, both_v = [(at_w, 0), (at_w_inverse, 0), *ends], [(at_v, 0), (at_v_inverse, 0), *ends]
    _solve_pair(k, c0, both_w, both_v, keep_sums)
    k.note("Interpolate c1 and c2, which give the rest.")
    known = [(c0, 0), (c3, 3), (t, 4), (s, 5), (c6, 6)]
    _solve_pair(k, c0, [(at_w, 0), *known], [(at_v, 0), *known], keep_rest)
    return [c1, c3, c5]


def _solve_pair(
    k: Builder, like: Vectors, at_w: Sum, at_v: Sum, keep: Callable[[Position, Expr, Expr], None]
) -> None:
    """Find s and t from p (1 + p^2) (s (1 + p^2) + t p), at p = w and at p = w + 1.

    Exact division leaves f = s (1 + w^2) + t w and g = s w^2 + t (w + 1), whose sum is s + t.
    """
    names = ("f_back_1", "f_back_2", "g_back_1", "s_back_1", "s_back_2", "t_back_1")
    history = [k.variable(name, k.zero(like.size)) for name in names]

    def solve(i: Position) -> None:
        f_1, f_2, g_1, s_1, s_2, t_1 = (old.get() for old in history)
        f = (_terms(at_w, i + 1) ^ f_2).named("f")
        g = (_terms(at_v, i + 2, plus_one=True) ^ g_1).named("g")
        shared = t_1 ^ s_2
        s, t = (f ^ shared).named("s"), (g ^ shared).named("t")
        keep(i, s, t)
        for old, new in zip(history, (f, f_1, g, s, s_1, t), strict=True):
            old.set(new)

    k.sweep(range(len(like)), solve)
