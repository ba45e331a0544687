"""One table for each target: widths, registers, CPU features and costs."""

from dataclasses import dataclass

from fwgen.ir.secrecy import VariableTime
from fwgen.targets import thumb, x86
from fwgen.targets.architecture import Architecture

# What passes/words.py can turn into operations on words.
_PORTABLE_OPERATIONS = frozenset(
    {"load", "store", "copy", "broadcast", "word", "xor", "and", "or", "add", "shl", "shr"}
    | {"shl_by", "shr_by", "unpack_low", "unpack_high", "align_bytes", "and_not", "sub", "sar"}
    | {"min", "max", "equal"}
)


@dataclass(frozen=True)
class Costs:
    """Cycles for one operation in a long run of them, on a typical processor of the target."""

    clmul: float
    logic: float
    store: float


@dataclass(frozen=True, eq=False)
class Target:
    """`vector_size` is in bytes; `clmul_lanes` word products run in one instruction."""

    name: str
    vector_size: int
    clmul_lanes: int
    features: tuple[str, ...]  # as GCC and Clang spell them
    costs: Costs
    variable_time: VariableTime
    word_size: int = 8
    is_thumb: bool = False
    separates_shares: bool = False  # in registers and on the bus; off, it is a control that leaks
    is_circuit = False

    @property
    def is_x86(self) -> bool:
        return bool(self.features)

    @property
    def architecture(self) -> Architecture:
        """Of a target that is written as assembly."""
        return thumb.ARCHITECTURE if self.is_thumb else x86.architecture(self.features)

    @property
    def symbol(self) -> str:
        return self.name.replace("-", "_")

    def has(self, operation: str, size: int | None = None) -> bool:
        """Whether the target has this operation on vectors of `size` bytes, or on its widest."""
        if not self.is_x86:
            return operation in _PORTABLE_OPERATIONS
        return x86.has(operation, size or self.vector_size, self.features)


_AVX2 = ("avx2", "bmi", "bmi2", "popcnt", "pclmul", "aes")
_VPCLMUL = (*_AVX2, "vpclmulqdq", "vaes")
_AVX512 = (
    *_VPCLMUL,
    *(f"avx512{part}" for part in ("f", "bw", "dq", "vl", "vbmi", "vbmi2", "vpopcntdq")),
    "gfni",
)

TARGETS = {
    target.name: target
    for target in (
        # On a 32-bit processor, a 64-bit shift may branch on its count.
        Target("portable", 16, 1, (), Costs(55, 0.6, 1), {"shl_by": (1,), "shr_by": (1,)}),
        # Zen 1 and 2 run pdep and pext as a microcoded loop.
        Target("avx2", 32, 1, _AVX2, Costs(1.5, 0.3, 1), {"deposit": (0, 1), "extract": (0, 1)}),
        Target("avx2-vpclmul", 32, 2, _VPCLMUL, Costs(2, 0.27, 1), {}),
        Target("avx512", 64, 4, _AVX512, Costs(2, 0.25, 1), {}),
        # Only masked circuits are built for it.
        Target("cortex-m4", 4, 1, (), Costs(55, 1, 2), {}, 4, is_thumb=True, separates_shares=True),
    )
}
