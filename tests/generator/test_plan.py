"""The planner's mathematics."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Poly, symbols

from fwgen.errors import InputError
from fwgen.params.scheme import RingChoices, Scheme
from fwgen.plan import make_plan
from fwgen.plan.chains import short_chains
from fwgen.plan.frobenius import COLUMNS, ROWS, Window, route
from fwgen.plan.subfield import describe_subfield


def explained(r, **options):
    return {c.topic: c for c in make_plan(Scheme("x", "x", r, **options)).choices}


@settings(max_examples=30)
@given(st.integers(1, 2**17))
def test_chains_are_chains_and_no_longer_than_the_binary_one(n):
    for chain in short_chains(n):
        assert (chain[0], chain[-1]) == (1, n)
        assert all(new - top in chain[: i + 1] for i, (top, new) in enumerate(pairwise(chain)))
        assert len(chain) < n.bit_length() + n.bit_count()


# The least numbers that need each length (OEIS A003064), and BIKE's own.
@pytest.mark.parametrize(
    ("n", "steps"), [(7, 4), (29, 7), (127, 10), (379, 12), (1087, 14), (12328, 16), (20485, 16)]
)
def test_chains_are_shortest(n, steps):
    assert len(short_chains(n)[0]) == steps + 1


@settings(max_examples=60)
@given(half=st.integers(128, 20000), k=st.integers(0, 5000), upper=st.booleans())
def test_a_route_puts_every_coefficient_in_its_place(half, k, upper):
    r = 2 * half + 1
    window = Window(r, half + 1, half) if upper else Window(r, 0, r)
    found = route(window, k)
    assert sum(p.k for p in found.permutations) + found.squarings == k
    for permutation in found.permutations:
        rows, sources = permutation.rows(), {}
        for piece in permutation.pieces():
            block, column = divmod(piece.column, COLUMNS)
            for bit in range(ROWS):
                row = bit + piece.shift
                sources[8 * piece.to + bit] = (
                    rows[block * ROWS + row] + column if row < ROWS else None
                )
        step = pow(2, permutation.k, r)
        assert all(sources[i] * step % r == (window.first + i) % r for i in range(window.bits))


@pytest.mark.parametrize(("r", "degree"), [(67, 11), (131, 13), (12323, 61)])
def test_a_subfield_has_an_irreducible_modulus(r, degree):
    modulus = Poly(map(int, f"{describe_subfield(r, degree).modulus:b}"), symbols("x"), modulus=2)
    assert modulus.degree() == degree
    assert modulus.is_irreducible


@pytest.mark.parametrize(
    ("r", "primitive", "subfield"),
    [(12323, "yes", "GF(2^61)"), (24659, "yes", "none"), (12329, "no", "none"), (4096, "no", None)],
)
def test_show_says_whether_two_is_primitive(r, primitive, subfield):
    choices = explained(r)
    assert choices[f"2 is primitive modulo {r}"].value == primitive
    assert getattr(choices.get("inversion: subfield"), "value", None) == subfield
    assert all(choice.reason for choice in choices.values())


def test_given_choices_are_kept_and_said_to_be_given():
    given_choices = RingChoices(karatsuba_depth=5, toom=3, leaf="vertical", padding=7)
    plan = make_plan(Scheme("x", "x", 12323, ring={"avx2": given_choices}))
    assert plan.ring_choices["avx2"] == replace(given_choices, method="karatsuba")
    reasons = {choice.topic: choice.reason for choice in plan.choices}
    assert reasons["avx2: leaf"].startswith("As given")
    assert reasons["avx512: leaf"].startswith("Cheapest")


@pytest.mark.parametrize(
    ("r", "given", "method"),
    [
        (12323, RingChoices(), "karatsuba"),
        (12323, RingChoices(method="transform"), "transform"),
        (57637, RingChoices(), "transform"),
        (57637, RingChoices(method="karatsuba"), "karatsuba"),
        (57637, RingChoices(toom=4), "karatsuba"),  # as a file tuned by 0.1.0 has it
        (57637, RingChoices(toom=4, method="transform"), "transform"),
    ],
)
def test_large_rings_take_the_transform_unless_told_otherwise(r, given, method):
    plan = make_plan(Scheme("x", "x", r, ring={"avx512": given}))
    assert [plan.ring_choices[t].method for t in ("avx512", "portable")] == [method, "karatsuba"]
    again = make_plan(Scheme("x", "x", r, ring=plan.ring_choices))
    assert again.ring.products == plan.ring.products


@pytest.mark.parametrize("target", ["avx2", "avx2-vpclmul"])
@pytest.mark.parametrize(
    ("r", "points"),
    [(4001, None), (17669, 28), (35851, 60), (57637, 84), (80640, 105), (80641, None)],
)
def test_avx2_takes_a_transform_where_one_wins_and_fits(target, r, points):
    product = make_plan(Scheme("x", "x", r, targets=(target,))).ring.products[target]
    assert (product.sliced and product.sliced.points) == points
    assert product.choices.method == ("transform" if points else "karatsuba")


@pytest.mark.parametrize(
    ("r", "target", "message"),
    [
        (12323, "portable", r"not exist for the target portable.*under \[ring.avx2\] or"),
        (80641, "avx2", r"stops at r = 80640 on the target avx2.*only under \[ring.avx512\]\."),
    ],
)
def test_a_transform_that_the_target_lacks_is_refused(r, target, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        make_plan(Scheme("x", "x", r, ring={target: RingChoices(method="transform")}))


def test_too_shallow_a_split_names_the_line_and_a_depth_that_works():
    def plan(depth):
        origins = {"ring.avx2.karatsuba_depth": "my.toml:4"}
        make_plan(Scheme("x", "x", 12323, ring={"avx2": RingChoices(depth, 0)}, origins=origins))

    with pytest.raises(InputError, match=r"(?s)my.toml:4: karatsuba_depth = 2.*Set it to 3"):
        plan(2)
    plan(3)


def test_full_unrolling_of_a_huge_ring_is_refused():
    with pytest.raises(InputError, match="--unroll auto"):
        make_plan(Scheme("x", "x", 200003, unroll="full"))


def test_a_target_with_more_products_does_not_lower_the_limit_of_unrolling(monkeypatch):
    monkeypatch.setattr("fwgen.plan.ring._MOST_UNROLLED_CLMULS", limit := 26_000)

    def most_products(unroll):
        plan = make_plan(Scheme("x", "x", 40973, unroll=unroll, targets=("portable", "neon")))
        return max(each.cost.clmuls for each in plan.ring.products.values())

    assert most_products("full") <= limit < most_products("auto")
