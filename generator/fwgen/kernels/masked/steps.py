"""The steps of a sampler as circuits."""

from functools import partial

from fwgen.kernels.masked import gather, rejection, scatter, ternary
from fwgen.kernels.masked.by_sorting import sort_in_planes
from fwgen.kernels.masked.fisher_yates import fisher_yates
from fwgen.kernels.sample.by_sorting import by_sorting
from fwgen.kernels.sample.fixed_weight import STRING_METHODS, Steps

CIRCUIT_STEPS = Steps(
    giving_lists={
        "rejection": rejection.rejection,
        "bounded-rejection": rejection.bounded_rejection,
        "fisher-yates": fisher_yates,
        "mceliece": rejection.mceliece,
    },
    giving_strings={
        "bounded-rejection": rejection.bounded_rejection_by_coefficients,
        **STRING_METHODS,
    },
    giving_signs_too={"sort": partial(by_sorting, sort_in_planes)},
    read_list=lambda indices: indices,
    list_to_string=scatter.list_to_string,
    gather=gather.bits_to_indices,
    write_ternary=ternary.write_ternary,
    write_packed=ternary.write_packed,
)
