"""The one target, and the operations that runtime/vector.h and lanes.h have for its vectors."""

from fwgen.targets import FALLBACK, Costs, Target

_OPERATIONS = frozenset(
    {"load", "store", "copy", "broadcast", "word", "xor", "and", "or", "add", "shl", "shr"}
    | {"shl_by", "shr_by", "unpack_low", "unpack_high", "align_bytes", "and_not", "sub", "sar"}
    | {"min", "max", "equal", "shift_wide"}
)

PORTABLE = Target(
    name=FALLBACK,
    architecture="fwgen.arch.portable",
    supports=lambda operation, _size: operation in _OPERATIONS,
    vector_size=16,
    vector_registers=16,
    costs=Costs(clmul=55, logic=0.6, store=1),
    # On a 32-bit processor, a 64-bit shift may branch on its count.
    variable_time={"shl_by": (1,), "shr_by": (1,)},
    splits_vectors=True,
)
