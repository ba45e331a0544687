"""One row of a table of instructions. All but the mnemonic and the operands is for x86."""

from dataclasses import dataclass

_SUFFIXES = {8: "b", 16: "w", 32: "d", 64: "q"}


@dataclass(frozen=True)
class Instruction:
    """Operands are in the operation's order, which is Intel's. A mask operand zeroes lanes."""

    mnemonic: str
    intrinsic: str = ""  # after _mm_, _mm256_ or _mm512_; {bits} is the vector's
    feature: str = "avx2"
    sizes: tuple[int, ...] = (16, 32, 64)
    lane: int | None = None  # None: any
    memory: int | None = 1  # the operand that may be in memory
    tied: bool = False  # the result overwrites the first operand
    vex_only: bool = False  # it reaches 16 registers, so a target with 32 cannot use it


def by_lane(
    mnemonic: str, intrinsic: str, *lanes: int, memory: int | None = 1, feature: str = "avx2"
) -> list[Instruction]:
    """Rows whose names end in the lane's letter and in its bits."""
    return [
        Instruction(mnemonic + _SUFFIXES[n], f"{intrinsic}{n}", feature, lane=n, memory=memory)
        for n in lanes
    ]
