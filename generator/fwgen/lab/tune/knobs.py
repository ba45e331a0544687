"""The choices that tuning may change, each with its candidates in the planner's order of merit."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from fwgen.params.decoder import GROUPINGS
from fwgen.params.keys import Layer, value_of
from fwgen.params.scheme import RING_KEYS, RingChoices
from fwgen.plan import Plan
from fwgen.plan.decoder.counting import choose_layout, select_cost
from fwgen.plan.decoder.model import DecoderPlan
from fwgen.plan.product import ProductPlan, candidates, offered_transform
from fwgen.plan.ring import RingPlan
from fwgen.plan.samplers.choose import SamplerReport, why_not_auto
from fwgen.targets import target_named

Settings = Mapping[str, int | str]  # by the keys of a parameter file

# What is modelled at more than so many times the best cost is not worth building.
_WORST_SHAPE, _WORST_PADDING, _WORST_METHOD = 3, 1.25, 20
_WORST_MASKED_METHOD = 200  # that model is of unmasked code
_SHAPES_BEFORE_UNROLLING = 8
_CLMULS_TO_A_BUILD = 800  # unrolled, so many take as long to build as a whole looped multiplier


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    effort: float = 1  # to build it, where the incumbent takes 1


@dataclass(frozen=True)
class Knob:
    """Candidates race on `function`. The winner must also be no slower at `guards`.

    A knob with a `sampler` changes that sampler's outputs. No other changes any.
    """

    topic: str
    function: str
    candidates: tuple[Candidate, ...]
    guards: tuple[str, ...] = ()
    sampler: str | None = None


def knobs_of(plan: Plan, target: str, held: Layer, change_methods: bool) -> list[Knob]:
    """The keys in `held` keep their values."""
    knobs = []
    if plan.ring:
        knobs.append(_multiplier(plan.ring, target, held))
    if plan.decoder and "decoder.grouping" not in held:
        knobs.append(_grouping(plan.decoder, target))
    if change_methods:
        masked = {each.name for each in plan.masked}
        knobs += [
            _method(report, report.plan.name in masked)
            for report in plan.sampler_reports
            if not report.sampler.standard and f"samplers.{report.plan.name}.method" not in held
        ]
    return [knob for knob in knobs if knob.candidates]


def _multiplier(ring: RingPlan, target: str, held: Layer) -> Knob:
    current, table = ring.products[target], f"ring.{target}"
    given = RingChoices(**{key: value_of(held, f"{table}.{key}") for key in RING_KEYS})
    words = current.words - (current.choices.padding or 0)
    shapes = _distinct(list(candidates(words, target_named(target), given)), current)
    others = [] if given.method == "transform" else [each.choices for each in shapes]
    if offered_transform(target_named(target), ring.r) and given == RingChoices():
        other = "karatsuba" if current.choices.method == "transform" else "transform"
        others.insert(0, replace(current.choices, method=other))
    found = [
        Candidate({f"{table}.{key}": value for key, value in asdict(choices).items()})
        for choices in others
    ]
    if "unroll" not in held and ring.unrolled:
        found.insert(0, Candidate({"unroll": "auto"}))
    elif "unroll" not in held:
        effort = 1 + current.cost.clmuls / _CLMULS_TO_A_BUILD
        found.insert(_SHAPES_BEFORE_UNROLLING, Candidate({"unroll": "full"}, effort))
    return Knob("multiplier", "poly_mul", tuple(found), ("poly_inv",) * bool(ring.inverse))


def _distinct(products: list[ProductPlan], current: ProductPlan) -> Iterator[ProductPlan]:
    """Each shape at its best padding, and then the other paddings. Equal costs are equal code."""
    products.sort(key=lambda product: product.cost.total)
    seen = {(current.multiplier.leaf, current.cost)}
    shapes = {_shape(current)}
    padded = []
    for product in products:
        code = product.multiplier.leaf, product.cost
        excess = product.cost.total / products[0].cost.total
        if code in seen or excess > _WORST_SHAPE:
            continue
        seen.add(code)
        if _shape(product) not in shapes:
            shapes.add(_shape(product))
            yield product
        elif excess <= _WORST_PADDING:
            padded.append(product)
    yield from padded


def _shape(product: ProductPlan) -> RingChoices:
    return replace(product.choices, padding=None)


def _grouping(decoder: DecoderPlan, target: str) -> Knob:
    counted = decoder.d - decoder.reduced_weight
    current = choose_layout(decoder.r, counted, target_named(target), decoder.grouping)
    layouts = (choose_layout(decoder.r, counted, target_named(target), rows) for rows in GROUPINGS)
    others = (layout for layout in layouts if layout != current)
    ranked = (layout.grouping for layout in sorted(others, key=select_cost))
    return Knob("decoder", "decode", tuple(Candidate({"decoder.grouping": g}) for g in ranked))


def _method(report: SamplerReport, is_masked: bool) -> Knob:
    """Only methods that `auto` might take: none is biased, or shows a secret seed in its time."""
    name = report.plan.name
    lawful = [each for each in report.rivals if not why_not_auto(each.plan)]
    lawful.sort(key=lambda each: each.cycles)
    worst = _WORST_MASKED_METHOD if is_masked else _WORST_METHOD
    found = (
        Candidate({f"samplers.{name}.method": each.plan.method})
        for each in lawful
        if each.plan.method != report.plan.method and each.cycles <= worst * lawful[0].cycles
    )
    function = f"sample_{name}_{'masked' if is_masked else 'seeded'}"
    return Knob(f"sampler {name}", function, tuple(found), sampler=name)
