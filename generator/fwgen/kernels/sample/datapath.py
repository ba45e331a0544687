"""The comparison sampler as a pipeline: in each beat, a word is picked and added to the weight."""

from functools import partial

from fwgen.ir.netlist import COINS, Net, Netlist, joined
from fwgen.kernels.sample.by_strings import is_below_so_far, strings_compared
from fwgen.plan.hardware import HardwarePlan


def comparison_datapath(plan: HardwarePlan) -> Netlist:
    """`sample` is the word. `count` has the weight's low bits at the last word, and zeros before;
    above them are the carries that did not fit, which only an attempt that fails can have."""
    first, last, live = (Net("input", 1, port=name) for name in ("first", "last", "live"))
    strings = strings_compared(plan.bits, plan.threshold)
    so_far: list[Net] = []
    for place, bit in enumerate(strings):
        plane = Net("input", plan.width, name=f"string{bit}", port=COINS, start=place * plan.width)
        so_far = [is_below_so_far(plan.threshold, bit, *so_far, plane).named(f"below{bit}")]

    inside = partial(_within_length, plan, live, last)
    picked = inside(so_far[0]).registered("picked")
    sample = picked
    if plan.sampler.complement:
        sample = inside((~picked).named("unpicked"))

    terms, weight = picked, []
    for level in range(plan.weight_bits):
        total, terms = _add_level(terms, first, level)
        weight.append(total.when(last).opened(f"weight{level}"))
        if not plan.order:  # no gadget has a register to end the path
            terms = terms.registered(f"terms{level + 1}")
    return Netlist({"sample": (sample,), "count": (joined(*weight, terms.opened("overflow")),)})


def _within_length(plan: HardwarePlan, live: Net, last: Net, word: Net) -> Net:
    tail = plan.sampler.length % plan.width
    if not tail:
        return word.when(live)
    return joined(
        word.lanes(0, tail).when(live), word.lanes(tail, plan.width - tail).when(live & ~last)
    )


def _add_level(terms: Net, first: Net, level: int) -> tuple[Net, Net]:
    """Add bits of one significance to that bit of the weight. Gives the bit, and the carries.

    Sums are linear, so all the ANDs of a level work in the same beat, and none is in a loop.
    """
    adders: list[list[Net]] = []
    while (count := terms.width // 3) > 0:
        x, y, z = (terms.lanes(n * count, count) for n in range(3))
        adders.append([x, y, z])
        rest = [terms.lanes(3 * count, terms.width % 3)] if terms.width % 3 else []
        terms = joined(x ^ y ^ z, *rest).named(f"sums{level}_{len(adders)}")
    ends = [terms.lanes(lane, 1) for lane in range(terms.width)]
    parity = (ends[0] ^ ends[1]).named(f"parity{level}") if ends[1:] else terms
    before = parity.sum_before(first).named(f"before{level}")
    if ends[1:]:
        columns = zip("xyz", zip(*adders, [*ends, before], strict=True), strict=True)
        x, y, z = (joined(*parts).named(f"adder{level}_{name}") for name, parts in columns)
        carries = x ^ (x ^ z).named(f"adder{level}_xz") & (x ^ y).named(f"adder{level}_xy")
    else:
        carries = before & terms
    return before ^ parity, carries.named(f"carries{level}")
