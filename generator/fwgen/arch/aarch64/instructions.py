"""The AArch64 instructions and the C intrinsic for each operation, and the register conventions."""

from dataclasses import dataclass, replace
from functools import cache, partial

from fwgen.arch.aarch64.immediates import immediate
from fwgen.ir.program import Op
from fwgen.ir.values import KernelError, Kind, register
from fwgen.targets.processor import Instruction, Processor

VECTOR_SIZE = 16

# Functions of a module call each other by this convention, and runtime/aarch64.inc agrees. A callee
# may overwrite any register but WORKSPACE, TABLES, sp and x29. Nothing touches the platform's x18.
WORKSPACE, TABLES = "x19", "x20"
CURSORS = (*(f"x{number}" for number in range(9, 16)), "x17")  # these are addressing.py's
SPARE = "x16"  # for a number that is too long for its instruction, or part of a product
_WORDS = tuple(register(Kind.WORD, number) for number in (*range(9), *range(21, 29)))
_VECTORS = tuple(register(Kind.VECTOR, number) for number in range(32))

_ANY = (8, 16, 32, 64)


@dataclass(frozen=True)
class Row(Instruction):
    """In `mnemonic`, {d} is the result and {a}, {b} and {c} are the operands; `;` parts two lines.

    A vector has the operation's lanes unless it states others. In `intrinsic`, {n} is the lane's
    bits, and each {a} is a vector of such lanes; a bare letter is bytes, or a number.
    """

    intrinsic: str = ""
    lanes: tuple[int, ...] = _ANY
    feature: str = ""
    result_lane: int | None = None  # in C, if it is not the operation's


def _lanewise(mnemonic: str, intrinsic: str, lanes: tuple[int, ...] = _ANY) -> Row:
    return Row(f"{mnemonic} {{d}},{{a}},{{b}}", f"{intrinsic}_u{{n}}({{a}}, {{b}})", lanes)


def _bitwise(mnemonic: str, intrinsic: str, order: str, feature: str = "") -> Row:
    text = ",".join(f"{{{letter}}}.16b" for letter in "d" + order)
    return Row(f"{mnemonic} {text}", f"{intrinsic}_u8({', '.join(order)})", _ANY, feature, 8)


def _shift(mnemonic: str, intrinsic: str) -> Row:
    return Row(f"{mnemonic} {{d}},{{a}},{{b}}", f"{intrinsic}_n_u{{n}}({{a}}, b)")


def _product(mnemonic: str, lanes: str, word: int) -> Row:
    a, b = (f"(poly64_t)vgetq_lane_u64(vreinterpretq_u64_u8({x}), {word})" for x in "ab")
    text = f"{mnemonic} {{d}}.1q,{{a}}.{lanes},{{b}}.{lanes}"
    return Row(text, f"vreinterpretq_u8_p128(vmull_p64({a}, {b}))", _ANY, "aes", 8)


def _wide_product(mnemonic: str, lanes: str, intrinsic: str) -> Row:
    return Row(f"{mnemonic} {{d}}.4s,{{a}}.{lanes},{{b}}.{lanes}", intrinsic, (16,), result_lane=32)


_AESE = "aese {d}.16b,{b}.16b"

# listing.py prints those with no text.
VECTOR_INSTRUCTIONS: dict[str, Row] = {
    "load": Row("", "vld1q_u8(a)", result_lane=8),
    "store": Row("", "vst1q_u8(a, b)", result_lane=8),
    "broadcast": Row(""),
    "select_bits": Row("", "vbslq_u8(a, b, c)", result_lane=8, in_place=True),
    "copy": Row("mov {d}.16b,{a}.16b"),
    "word": Row("umov {d},{a}.d[{b}]", "vgetq_lane_u64(vreinterpretq_u64_u8(a), b)", result_lane=8),
    "xor": _bitwise("eor", "veorq", "ab"),
    "and": _bitwise("and", "vandq", "ab"),
    "or": _bitwise("orr", "vorrq", "ab"),
    "and_not": _bitwise("bic", "vbicq", "ba"),
    "add": _lanewise("add", "vaddq"),
    "sub": _lanewise("sub", "vsubq"),
    "mul": _lanewise("mul", "vmulq", (8, 16, 32)),
    "min": _lanewise("umin", "vminq", (8, 16, 32)),
    "max": _lanewise("umax", "vmaxq", (8, 16, 32)),
    "equal": _lanewise("cmeq", "vceqq"),
    "unpack_low": _lanewise("zip1", "vzip1q"),
    "unpack_high": _lanewise("zip2", "vzip2q"),
    "odd_lanes": _lanewise("uzp2", "vuzp2q"),
    "mul_wide_low": _wide_product("umull", "4h", "vmull_u16(vget_low_u16({a}), vget_low_u16({b}))"),
    "mul_wide_high": _wide_product("umull2", "8h", "vmull_high_u16({a}, {b})"),
    "shl": _shift("shl", "vshlq"),
    "shr": _shift("ushr", "vshrq"),
    "sar": Row(
        "sshr {d},{a},{b}", "vreinterpretq_u{n}_s{n}(vshrq_n_s{n}(vreinterpretq_s{n}_u8(a), b))"
    ),
    "shr_into": Row("sri {d},{b},{c}", "vsriq_n_u{n}({a}, {b}, c)", tied=True, in_place=True),
    "shift_by_signed": Row("ushl {d},{a},{b}", "vshlq_u{n}({a}, vreinterpretq_s{n}_u8(b))"),
    "popcount": Row(
        "cnt {d}.16b,{a}.16b;uaddlp {d}.8h,{d}.16b;uaddlp {d}.4s,{d}.8h;uaddlp {d}.2d,{d}.4s",
        "vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(a))))",
        (64,),
    ),
    "align_bytes": Row("ext {d}.16b,{b}.16b,{a}.16b,{c}", "vextq_u8(b, a, c)", result_lane=8),
    "shuffle_bytes": Row("tbl {d}.16b,{{{a}.16b}},{b}.16b", "vqtbl1q_u8(a, b)", result_lane=8),
    "clmul_low": _product("pmull", "1d", 0),
    "clmul_high": _product("pmull2", "2d", 1),
    # Cores fuse aese with an aesmc that follows it on the same register.
    "aes_keyed_round": Row(
        _AESE + ";aesmc {d}.16b,{d}.16b", "vaesmcq_u8(vaeseq_u8(a, b))", _ANY, "aes", 8, tied=True
    ),
    "aes_keyed_last_round": Row(_AESE, "vaeseq_u8(a, b)", _ANY, "aes", 8, tied=True),
    "xor_three": _bitwise("eor3", "veor3q", "abc", "sha3"),
    "xor_and_not": _bitwise("bcax", "vbcaxq", "acb", "sha3"),
    "xor_rotated": replace(_lanewise("rax1", "vrax1q", (64,)), feature="sha3"),
    "rotate_xor": Row("xar {d},{a},{b},{c}", "vxarq_u64({a}, {b}, c)", (64,), "sha3"),
}
# The passes make each of these from a few of those.
LOWERED = frozenset(
    {"clmul", "aes_round", "aes_last_round", "rotate_right", "funnel", "mul_high"}
    | {"shl_by", "shr_by", "shl_or_zero", "shr_or_zero", "permute_lanes"}
)

_ON_TWO_WORDS = {
    "xor": "eor",
    "and": "and",
    "or": "orr",
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "shl": "lsl",
    "shr": "lsr",
    "shl_by": "lsl",
    "shr_by": "lsr",
    "rotate_right": "ror",
}
WORD_INSTRUCTIONS = {
    **{name: Row("") for name in ("load", "store", "address", "nth_generator")},
    **{name: Row(mnemonic + " {d},{a},{b}") for name, mnemonic in _ON_TWO_WORDS.items()},
    "mul_by_halves": Row(""),
    "copy": Row("mov {d},{a}"),
    "and_not": Row("bic {d},{b},{a}"),
    "mask_of": Row("neg {d},{a}"),
    "byte_swap": Row("rev {d},{a}"),
    # A register or-ed with itself, which nothing else emits, shows the place in object code.
    "declassify": Row("orr {d},{a},{a}", tied=True),
}


def has(operation: str, size: int, features: tuple[str, ...]) -> bool:
    if size != VECTOR_SIZE:
        return size == 8 and operation in WORD_INSTRUCTIONS
    row = VECTOR_INSTRUCTIONS.get(operation)
    return row.feature in ("", *features) if row else operation in LOWERED


def select(op: Op, features: tuple[str, ...]) -> Row:
    """The instructions for an operation. They need no feature beyond `features`."""
    row = (VECTOR_INSTRUCTIONS if op.size > 8 else WORD_INSTRUCTIONS).get(op.name)
    if row and row.feature in ("", *features) and (row.lanes is _ANY or op.lane in row.lanes):
        return row
    raise KernelError(f"the target has no {op.name} on {op.size} bytes in lanes of {op.lane} bits")


@cache
def processor(features: tuple[str, ...]) -> Processor:
    return Processor(
        registers={Kind.WORD: _WORDS, Kind.VECTOR: _VECTORS},
        arguments=_WORDS[:6],  # with the workspace and the tables, C passes all in registers
        result=_WORDS[0],
        lost_in_refill=frozenset(_WORDS + _VECTORS),
        select=partial(select, features=features),
        immediate=immediate,
        costly_moves=True,
        reserves_homes=True,
    )
