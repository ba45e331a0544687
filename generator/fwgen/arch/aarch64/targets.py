"""The targets, from the least to the best. A row of instructions.py applies by its feature."""

from functools import partial

from fwgen.arch.aarch64.instructions import VECTOR_SIZE, has, processor
from fwgen.ir.values import Kind
from fwgen.targets import Costs, Target


def _target(name: str, *features: str) -> Target:
    return Target(
        name=name,
        architecture="fwgen.arch.aarch64",
        supports=partial(has, features=features),
        vector_size=VECTOR_SIZE,
        vector_registers=len(processor(features).registers[Kind.VECTOR]),
        costs=Costs(clmul=1, logic=0.5, store=1),  # two pipes; a product first swaps two words
        features=features,
        assembly=processor(features),
    )


# Each feature has a bit in runtime/aarch64_cpu.h. To compilers, aes includes PMULL.
NEON = _target("neon", "aes")
NEON_SHA3 = _target("neon-sha3", "aes", "sha3")
