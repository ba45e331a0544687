"""Rough cycles for BIKE's three operations, quick enough to compare hundreds of sets."""

from functools import cache

from sympy import n_order

from fwgen.arithmetic import ceil_div
from fwgen.lab.explore.model import ExchangeCost, SetModel
from fwgen.params.scheme import RingChoices
from fwgen.plan.decoder.counting import choose_layout, select_cost
from fwgen.plan.decoder.model import DecoderPlan
from fwgen.plan.inverse import plan_inverse
from fwgen.plan.product import (
    ProductPlan,
    candidates,
    product_cost,
    transform_of_halves,
    with_method,
)
from fwgen.schemes.bike.plan import ciphertext_size, public_key_size
from fwgen.targets import Target

_HASH_RATE, _STREAM_RATE = 104, 136
_PERMUTATION, _PERMUTATION_BESIDE_ANOTHER = 1100, 300
_SCATTER_STEP = 0.25  # for one index and one vector of the string
_ROW_SELECT, _ROW_SUM = 0.75, 2  # of the counter, for one row
_PALINDROME_OVERHEAD = 1.75  # of a product of palindromes, over a plain one of half the size


def _cost(decoder: DecoderPlan, t: int, target: Target, given: RingChoices) -> ExchangeCost:
    r, d, size = decoder.r, decoder.d, ceil_div(decoder.r, 8)
    product = with_method(_cheapest_product(ceil_div(r, 64), target, given), r, given)
    multiply, counted = product.cycles, d - decoder.reduced_weight

    def sampling(length: int, weight: int) -> float:
        vectors = ceil_div(length, 8 * target.vector_size)
        return weight * vectors * _SCATTER_STEP + _PERMUTATION * ceil_div(4 * weight, _STREAM_RATE)

    layout = choose_layout(r, counted, target, decoder.grouping)
    count = _ROW_SELECT * select_cost(layout) + _ROW_SUM * counted * layout.rows
    blocks = ceil_div(size, _HASH_RATE)
    sealing = sampling(2 * r, t) + 2 * blocks * _PERMUTATION
    decoding = 2 * decoder.passes * count + (2 * decoder.passes - 1) * multiply
    return ExchangeCost(
        keypair=_inversion(r, product) + multiply + 2 * sampling(r, d),
        encaps=sealing + multiply + blocks * _PERMUTATION_BESIDE_ANOTHER,
        decaps=sealing + decoding + blocks * _PERMUTATION,
        words=product.words,
    )


@cache
def _cheapest_product(words: int, target: Target, given: RingChoices) -> ProductPlan:
    plans = candidates(words, target, given) or candidates(words, target, RingChoices())
    return min(plans, key=lambda plan: plan.cost.total)


@cache
def _inversion(r: int, product: ProductPlan) -> float:
    plan = plan_inverse(r, int(n_order(2, r)))
    karatsuba = product_cost(product.multiplier, ceil_div(r // 2, 64))
    half = (transform_of_halves(product, r // 2) or karatsuba).cycles
    permutations = sum(route.cycles for route in plan.routes())
    return product.cycles + plan.products * _PALINDROME_OVERHEAD * half + permutations


SETS = SetModel(public_key_size, ciphertext_size, _cost)
