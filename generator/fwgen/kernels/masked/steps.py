"""The steps of a sampler as circuits."""

from fwgen.kernels.masked import ternary
from fwgen.kernels.sample.fixed_weight import STRING_METHODS, Steps

CIRCUIT_STEPS = Steps(
    giving_lists={},
    giving_strings={**STRING_METHODS},
    giving_signs_too={},
    read_list=None,
    write_list=None,
    list_to_string=None,
    write_positions=None,
    write_ternary=ternary.write_ternary,
    write_packed=ternary.write_packed,
)
