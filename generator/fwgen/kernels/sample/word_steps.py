"""The steps of an unmasked sampler, whose lists have a 32-bit number for each index."""

from functools import partial

from fwgen.kernels.sample import by_indices, lists, outputs, scatter
from fwgen.kernels.sample.by_sorting import by_sorting, sort_in_rows
from fwgen.kernels.sample.fixed_weight import STRING_METHODS, Steps
from fwgen.kernels.sample.in_ball import sample_in_ball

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
    read_list=lists.copied_list,
    list_to_string=lambda plan, listed, count: scatter.indices_to_bits(listed, plan.length, count),
    gather=lists.bits_to_indices,
    write_ternary=outputs.write_ternary,
    write_packed=outputs.write_packed,
)
