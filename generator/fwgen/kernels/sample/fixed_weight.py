"""A whole fixed-weight sampler: its method, then the complement, the signs and the output."""

from collections.abc import Callable
from functools import partial

from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder, Out
from fwgen.ir.span import Span
from fwgen.kernels.bits import copy_exactly
from fwgen.kernels.sample import by_indices, by_strings, lists, outputs, scatter
from fwgen.kernels.sample.by_sorting import by_sorting, bytes_sorted
from fwgen.kernels.sample.in_ball import sample_in_ball
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.sample.strings import Strings
from fwgen.plan.samplers.halving import STEP_BYTES
from fwgen.plan.samplers.methods import ML_DSA_SIGN_BYTES
from fwgen.plan.samplers.model import SamplerPlan

Method = Callable[[SamplerPlan, Stream], Span]
_GIVING_INDICES: dict[str, Method] = {
    "rejection": by_indices.rejection,
    "bounded-rejection": by_indices.bounded_rejection,
    "fisher-yates": by_indices.fisher_yates,
    "mceliece": by_indices.mceliece,
}
_GIVING_STRINGS: dict[str, Method] = {
    "bounded-rejection": by_indices.bounded_rejection_by_coefficients,
    "repeated-and": by_strings.repeated_and,
    "repeated-and-greedy": partial(by_strings.repeated_and, greedy=True),
    "comparison": by_strings.comparison,
    "pool-halving": by_strings.pool_halving,
}
_GIVING_SIGNS_TOO = {"sort": by_sorting, "ml-dsa": sample_in_ball}


def _requests(plan: SamplerPlan) -> list[tuple[int, int | None]]:
    """The greatest size of each kind of request, and how many there are if that never varies."""
    unit, string = plan.draw.size if plan.draw else 0, ceil_div(plan.length, 8)
    by_method: dict[str, tuple[int, int | None]] = {
        "rejection": (unit * plan.picks, None),
        "bounded-rejection": (unit * plan.bound, 1),
        "fisher-yates": (lists.ENTRY * plan.picks, 1),
        "mceliece": (2 * unit * plan.picks, None),
        "sort": (bytes_sorted(plan), 1),
        "ml-dsa": (max(ML_DSA_SIGN_BYTES, plan.weight), None),
        "pool-halving": (0, 0),
    }
    requests = [by_method.get(plan.method, (string, None))]
    for halving in filter(None, (plan.halving, plan.sign_halving)):
        fixed = halving.steps is not None
        requests += [
            (string, halving.strings if fixed else None),
            (STEP_BYTES * (halving.steps or 0), 1),
        ]
    if "ternary" in plan.output and plan.plus is None and plan.method not in _GIVING_SIGNS_TOO:
        requests.append((string, 1))
    return requests


def longest_request(plan: SamplerPlan) -> int:
    return max(size for size, _ in _requests(plan))


def bytes_always_read(plan: SamplerPlan) -> int | None:
    requests = _requests(plan)
    if any(count is None for _, count in requests):
        return None
    return sum(size * (count or 0) for size, count in requests)


def sample(plan: SamplerPlan, stream: Stream, out: Span) -> None:
    k, strings, negative = stream.k, Strings(stream.k, plan.length), None
    if plan.method in _GIVING_SIGNS_TOO:
        support, negative = _GIVING_SIGNS_TOO[plan.method](plan, stream)
    elif plan.picks == 0:
        support = strings.filled("support", 0)
    elif plan.method in _GIVING_INDICES and plan.form == "index":
        indices = _GIVING_INDICES[plan.method](plan, stream)
        if plan.output == "indices" and not plan.complement:
            copy_exactly(out, indices, 8 * out.size)
            return
        support = scatter.indices_to_bits(indices, plan.length, plan.picks)
    else:
        support = _GIVING_STRINGS[plan.method](plan, stream)
    if plan.complement:
        k.note("Those were the zeros.")
        strings.set(support, lambda picked: ~picked, support)

    if plan.output == "bits":
        copy_exactly(out, support, plan.length)
    elif plan.output == "indices":
        write_indices(plan, out, support)
    else:
        packed = plan.output == "packed-ternary"
        k.subroutine(
            f"write_{'packed' if packed else 'ternary'}_{plan.length}",
            "Write the coefficients: zero outside support, and in it -1 if negative, or else 1.",
            partial(outputs.write_packed, plan.length) if packed else outputs.write_ternary,
            out=Out(out),
            support=support,
            negative=negative or _negative(plan, stream, support),
        )


def _negative(plan: SamplerPlan, stream: Stream, support: Span) -> Span:
    """A string that has, within the support, the coefficients that are -1."""
    strings = Strings(stream.k, plan.length)
    if plan.plus in (0, plan.weight):
        return strings.filled("negative", int(plan.plus == 0))
    negative = strings.new("negative")
    if plan.plus is None or plan.sign_halving is None:
        strings.set(negative, lambda x: x, strings.random(stream))
    else:
        strings.set(negative, lambda x: x, support)
        plus = by_strings.halve(
            plan.sign_halving, stream, plan.length, negative, plan.weight, plan.plus
        )
        strings.set(negative, lambda x: ~x, plus)
    return negative


def write_indices(plan: SamplerPlan, out: Span, string: Span) -> None:
    out.builder.subroutine(
        f"gather_{plan.weight}_of_{plan.length}",
        f"List the positions of the {plan.weight} ones of string, in ascending order.",
        partial(lists.bits_to_indices, plan.length, plan.weight),
        indices=Out(out),
        string=string,
    )


def indices_to_bits(plan: SamplerPlan, k: Builder, bits: Span, indices: Span) -> None:
    listed = lists.new_list(k, "listed", plan.weight)
    copy_exactly(listed, indices, 8 * indices.size)
    copy_exactly(bits, scatter.indices_to_bits(listed, plan.length, plan.weight), plan.length)


def bits_to_indices(plan: SamplerPlan, k: Builder, indices: Span, bits: Span) -> None:
    string = Strings(k, plan.length).filled("string", 0)
    copy_exactly(string, bits, plan.length)
    write_indices(plan, indices, string)
