"""The x86-64 instruction and the C intrinsic for each operation, and the register conventions."""

from dataclasses import dataclass, field, replace
from functools import cache, partial

from fwgen.ir.program import Op
from fwgen.ir.values import KernelError, Kind, Register, Value, register
from fwgen.targets.processor import Instruction, Processor, RegisterFile

WORD_REGISTERS = (
    *("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"),
    *(f"r{number}" for number in range(8, 16)),
)


def word_registers(*names: str) -> tuple[Register, ...]:
    return tuple(register(Kind.WORD, WORD_REGISTERS.index(name)) for name in names)


# Functions of a module call each other by this convention. A callee may overwrite any register
# but WORKSPACE, TABLES, rsp and rbp; its callers know which ones it does. runtime/x86.inc agrees.
ARGUMENTS = word_registers("rdi", "rsi", "rdx", "rcx", "r8", "r9")
RESULT, WORKSPACE, TABLES = word_registers("rax", "rbx", "r15")
_ALLOCATED_WORDS = word_registers("rax", "rcx", "rdx", "rsi", "rdi", *WORD_REGISTERS[8:15])


def register_file(features: tuple[str, ...]) -> RegisterFile:
    evex = "avx512f" in features
    return {
        Kind.WORD: _ALLOCATED_WORDS,
        Kind.VECTOR: tuple(register(Kind.VECTOR, n) for n in range(32 if evex else 16)),
        Kind.MASK: tuple(register(Kind.MASK, n) for n in range(1, 8) if evex),
    }


@dataclass(frozen=True)
class Row(Instruction):
    """Operands are in the operation's order, which is Intel's. A mask operand zeroes lanes."""

    intrinsic: str = ""  # after _mm_, _mm256_ or _mm512_; {bits} is the vector's
    feature: str = "avx2"
    sizes: tuple[int, ...] = (16, 32, 64)
    lane: int | None = None  # None: any
    memory: int | None = field(default=1, kw_only=True)
    vex_only: bool = False  # it reaches 16 registers, so a target with 32 cannot use it


def by_lane(
    mnemonic: str, intrinsic: str, *lanes: int, memory: int | None = 1, feature: str = "avx2"
) -> list[Row]:
    """Rows whose names end in the lane's letter and in its bits."""
    suffixes = {8: "b", 16: "w", 32: "d", 64: "q"}
    return [
        Row(mnemonic + suffixes[n], f"{intrinsic}{n}", feature, lane=n, memory=memory)
        for n in lanes
    ]


def _wide(
    mnemonic: str,
    intrinsic: str,
    feature: str = "avx512f",
    lane: int | None = None,
    memory: int | None = 1,
) -> Row:
    return Row(mnemonic, intrinsic, feature, (64,), lane, memory=memory)


def _narrow(
    mnemonic: str, intrinsic: str, *sizes: int, lane: int | None = None, memory: int | None = 1
) -> Row:
    return Row(mnemonic, intrinsic, "avx2", sizes or (16, 32), lane, memory=memory, vex_only=True)


def _any_width(mnemonic: str, suffix: str, intrinsic: str, memory: int | None) -> list[Row]:
    """The EVEX forms of these have a lane width in their name, which does not matter."""
    evex = Row(mnemonic + suffix, intrinsic, "avx512f", memory=memory)
    return [_narrow(mnemonic, intrinsic, memory=memory), evex]


def _unpacks(half: str) -> list[Row]:
    suffixes = {8: "bw", 16: "wd", 32: "dq", 64: "qdq"}
    return [
        Row(f"vpunpck{half[0]}{suffix}", f"unpack{half}_epi{lane}", lane=lane)
        for lane, suffix in suffixes.items()
    ]


def _aes(name: str) -> list[Row]:
    return [
        Row(f"v{name}", f"{name}_si128", "aes", (16,)),
        Row(f"v{name}", f"{name}_epi128", "vaes", (32, 64)),
    ]


_EQUAL = by_lane("vpcmpeq", "cmpeq_epi", 8, 16, 32)

VECTOR_INSTRUCTIONS: dict[str, list[Row]] = {
    "aes_round": _aes("aesenc"),
    "aes_last_round": _aes("aesenclast"),
    "load": _any_width("vmovdqu", "64", "loadu_si{bits}", None),
    "store": _any_width("vmovdqu", "64", "storeu_si{bits}", None),
    "copy": _any_width("vmovdqa", "64", "", None),
    "xor": _any_width("vpxor", "q", "xor_si{bits}", 1),
    "and": _any_width("vpand", "q", "and_si{bits}", 1),
    "or": _any_width("vpor", "q", "or_si{bits}", 1),
    "and_not": _any_width("vpandn", "q", "andnot_si{bits}", 1),
    "ternary": [Row("vpternlogq", "ternarylogic_epi64", "avx512f", memory=2, tied=True)],
    "min": by_lane("vpminu", "min_epu", 8, 16, 32),
    "max": by_lane("vpmaxu", "max_epu", 8, 16, 32),
    "mul": by_lane("vpmull", "mullo_epi", 16),
    "mul_high": by_lane("vpmulhu", "mulhi_epu", 16),
    "sar": by_lane("vpsra", "srai_epi", 32, memory=None),
    "rotate_right": by_lane("vpror", "ror_epi", 32, 64, memory=None, feature="avx512f"),
    "rotate_right_by": by_lane("vprorv", "rorv_epi", 64, feature="avx512f"),
    "add": by_lane("vpadd", "add_epi", 8, 16, 32, 64),
    "sub": by_lane("vpsub", "sub_epi", 8, 16, 32, 64),
    "shl": by_lane("vpsll", "slli_epi", 16, 32, 64, memory=None),
    "shr": by_lane("vpsrl", "srli_epi", 16, 32, 64, memory=None),
    "shl_by": by_lane("vpsllv", "sllv_epi", 32, 64),
    "shr_by": by_lane("vpsrlv", "srlv_epi", 64),
    "shl_or_zero": by_lane("vpsllv", "sllv_epi", 32),
    "shr_or_zero": by_lane("vpsrlv", "srlv_epi", 32),
    "funnel": [_wide("vpshrdq", "shrdi_epi64", "avx512vbmi2", 64)],
    "funnel_by": [
        replace(row, sizes=(64,), tied=True)
        for row in by_lane("vpshrdv", "shrdv_epi", 32, 64, memory=2, feature="avx512vbmi2")
    ],
    "popcount": [_wide("vpopcntq", "popcnt_epi64", "avx512vpopcntdq", 64, 0)],
    "clmul": [
        Row("vpclmulqdq", "clmulepi64_si128", "pclmul", (16,)),
        Row("vpclmulqdq", "clmulepi64_epi128", "vpclmulqdq", (32, 64)),
    ],
    "affine": [_wide("vgf2p8affineqb", "gf2p8affine_epi64_epi8", "gfni")],
    "field_product": [_wide("vgf2p8mulb", "gf2p8mul_epi8", "gfni", 8)],
    "unpack_low": _unpacks("lo"),
    "unpack_high": _unpacks("hi"),
    "align_bytes": [Row("vpalignr", "alignr_epi8")],
    "align_words": [_wide("valignq", "alignr_epi64")],
    "shuffle_bytes": [Row("vpshufb", "shuffle_epi8")],
    "permute": [_wide("vpermb", "permutexvar_epi8", "avx512vbmi", 8)],
    "permute_lanes": [
        _narrow("vpermd", "permutevar8x32_epi32", 32, lane=32),
        _wide("vpermd", "permutexvar_epi32", lane=32),
    ],
    "blend": [_narrow("vpblendvb", "blendv_epi8")],
    "permute_two": [
        replace(row, sizes=(64,), tied=True)
        for row in by_lane("vpermt2", "permutex2var_epi", 32, 64, memory=2, feature="avx512f")
    ],
    "select_lanes": [
        _narrow("vperm2i128", "permute2x128_si256", 32),
        _wide("vshufi64x2", "shuffle_i64x2"),
    ],
    "broadcast": [
        *(
            Row(f"vpbroadcast{letter}", f"broadcast{letter}_epi{n}", lane=n, memory=None)
            for letter, n in zip("bwdq", (8, 16, 32, 64), strict=True)
        ),
        _narrow("vbroadcasti128", "broadcastsi128_si256", 32, lane=128, memory=None),
        _wide("vbroadcasti32x4", "broadcast_i32x4", lane=128, memory=None),
    ],
    "equal": [_narrow(row.mnemonic, row.intrinsic, lane=row.lane) for row in _EQUAL],
    "sign_bits": [_narrow("vpmovmskb", "movemask_epi8", lane=8, memory=None)],
    "equal_mask": [_wide(r.mnemonic, f"{r.intrinsic}_mask", "avx512bw", r.lane) for r in _EQUAL],
    "expand_mask": [
        replace(row, sizes=(64,))
        for row in by_lane("vpmovm2", "movm_epi", 8, 32, memory=None, feature="avx512dq")
    ],
    "compress": [_wide("vpcompressw", "maskz_compress_epi16", "avx512vbmi2", 16, None)],
    "test": [_wide("vptestmb", "test_epi8_mask", "avx512bw", 8)],
}

WORD_INSTRUCTIONS = {
    **{name: Row("mov", memory=None) for name in ("load", "store", "copy")},
    **{name: Row(name, tied=True) for name in ("xor", "and", "or", "add", "sub")},
    **{name: Row(name, memory=None, tied=True) for name in ("shl", "shr")},
    # A register or-ed with itself, which nothing else emits, shows the place in object code.
    "declassify": Row("or", memory=None, tied=True),
    "nth_generator": Row("add", memory=None, tied=True),
    "and_not": Row("andn", feature="bmi"),
    "rotate_right": Row("rorx", feature="bmi2", memory=0),
    "byte_swap": Row("bswap", memory=None, tied=True),
    "address": Row("lea", memory=None),
    "mul": Row("imul", tied=True),
    "mask_of": Row("neg", memory=None, tied=True),
    "shl_by": Row("shlx", feature="bmi2", memory=0),
    "shr_by": Row("shrx", feature="bmi2", memory=0),
    "popcount": Row("popcnt", "_mm_popcnt_u64", "popcnt", memory=0),
    "deposit": Row("pdep", "_pdep_u64", "bmi2"),
}
_MULTIPLY_BY_NUMBER = Row("imul", memory=None)
_MASK_MOVE = Row("kmovq", feature="avx512bw", memory=None)


def _rows(operation: str, size: int, features: tuple[str, ...]) -> list[Row]:
    evex = "avx512f" in features
    return [
        row
        for row in VECTOR_INSTRUCTIONS.get(operation, [])
        if size in row.sizes
        and row.feature in features
        and (not row.vex_only if evex else size < 64)
    ]


def has(operation: str, size: int, features: tuple[str, ...]) -> bool:
    return operation in WORD_INSTRUCTIONS if size == 8 else bool(_rows(operation, size, features))


@cache
def _vector_instruction(name: str, size: int, lane: int, features: tuple[str, ...]) -> Row:
    for row in _rows(name, size, features):
        if row.lane in (None, lane):
            return row
    raise KernelError(f"the target has no {name} on {size} bytes in lanes of {lane} bits")


def select(op: Op, features: tuple[str, ...]) -> Row:
    """The instruction for an operation. It needs no feature beyond `features`."""
    if op.size > 8:
        return _vector_instruction(op.name, op.size, op.lane, features)
    if any(isinstance(x, Value) and x.kind is Kind.MASK for x in (op.result, *op.args)):
        return _MASK_MOVE
    if op.name == "mul" and isinstance(op.args[1], int):
        return _MULTIPLY_BY_NUMBER
    return WORD_INSTRUCTIONS[op.name]


def _immediate(operation: str, number: int) -> int | None:
    signed = (number + 2**63) % 2**64 - 2**63
    fits = -(2**31) <= signed < 2**31 and operation not in ("deposit", "and_not")
    return signed if fits else None


@cache
def processor(features: tuple[str, ...]) -> Processor:
    registers = register_file(features)
    every = frozenset(r for file in registers.values() for r in file)
    chosen = partial(select, features=features)
    return Processor(registers, ARGUMENTS, RESULT, every, chosen, _immediate)
