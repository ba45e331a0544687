"""The steps of an unmasked sampler, whose lists have a 32-bit number for each index."""

from functools import partial

from fwgen.ir.builder import Out
from fwgen.ir.span import Span
from fwgen.kernels.bits import copy_exactly
from fwgen.kernels.sample import by_indices, lists, outputs, scatter
from fwgen.kernels.sample.by_sorting import by_sorting, sort_in_rows
from fwgen.kernels.sample.fixed_weight import STRING_METHODS, Steps
from fwgen.kernels.sample.in_ball import sample_in_ball
from fwgen.plan.samplers.model import SamplerPlan


def _read_list(plan: SamplerPlan, indices: Span) -> Span:
    listed = lists.new_list(indices.builder, "listed", plan.weight)
    copy_exactly(listed, indices, 8 * indices.size)
    return listed


def _write_positions(plan: SamplerPlan, out: Span, string: Span) -> None:
    out.builder.subroutine(
        f"gather_{plan.weight}_of_{plan.length}",
        f"List the positions of the {plan.weight} ones of string, in ascending order.",
        partial(lists.bits_to_indices, plan.length, plan.weight),
        indices=Out(out),
        string=string,
    )


WORD_STEPS = Steps(
    giving_lists={
        "rejection": by_indices.rejection,
        "bounded-rejection": by_indices.bounded_rejection,
        "fisher-yates": by_indices.fisher_yates,
        "mceliece": by_indices.mceliece,
    },
    giving_strings={
        "bounded-rejection": by_indices.bounded_rejection_by_coefficients,
        **STRING_METHODS,
    },
    giving_signs_too={"sort": partial(by_sorting, sort_in_rows), "ml-dsa": sample_in_ball},
    read_list=_read_list,
    write_list=lambda _, out, listed: copy_exactly(out, listed, 8 * out.size),
    list_to_string=lambda plan, listed, count: scatter.indices_to_bits(listed, plan.length, count),
    write_positions=_write_positions,
    write_ternary=outputs.write_ternary,
    write_packed=outputs.write_packed,
)
