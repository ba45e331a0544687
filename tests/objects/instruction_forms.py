"""Operations that exercise every row of the x86 tables, in every form that it may take."""

from itertools import cycle, product

from fwgen.arch.x86 import instructions as x86
from fwgen.ir.program import Op
from fwgen.ir.values import Buffer, Kind, Memory, Space, register

# The result, then the operands. v: vector, w: word, k: mask, m: memory, l: one lane of memory,
# n: 1, 2, 4 or 8 bytes of memory, b: byte, c: shift count, i: 32-bit and q: 64-bit number.
_VECTOR_SHAPES = {
    "load": ["v=m"],
    "store": ["=mv"],
    "broadcast": ["v=l"],
    "sign_bits": ["w=v"],
    "expand_mask": ["v=k"],
    "compress": ["v=vk"],
    **{name: ["k=vv"] for name in ("test", "equal_mask")},
    **{name: ["v=vv"] for name in ("and_not", "min", "max", "mul", "mul_high")},
    **{name: ["v=vv"] for name in ("aes_round", "aes_last_round", "field_product")},
    "ternary": ["v=vvvb"],
    **{name: ["v=v"] for name in ("copy", "popcount")},
    **{name: ["v=vc"] for name in ("shl", "shr", "sar", "rotate_right")},
    **{name: ["v=vvv"] for name in ("funnel_by", "permute_two", "blend")},
    **{
        name: ["v=vv"]
        for name in ("shl_or_zero", "shr_or_zero", "permute_lanes", "rotate_right_by")
    },
    **{name: ["v=vv"] for name in ("xor", "and", "or", "add", "sub", "shl_by", "shr_by", "equal")},
    **{name: ["v=vv"] for name in ("unpack_low", "unpack_high", "shuffle_bytes", "permute")},
    **{name: ["v=vvb"] for name in ("funnel", "clmul", "affine", "select_lanes")},
    **{name: ["v=vvb"] for name in ("align_bytes", "align_words")},
}
_WORD_SHAPES = {
    "load": ["w=n", "k=m"],
    "store": ["=nw", "=mk"],
    "copy": ["w=w", "w=q", "w=k", "k=k"],
    "address": ["w=m"],
    **{name: ["w=w"] for name in ("declassify", "mask_of", "popcount", "byte_swap")},
    **{name: ["w=wc"] for name in ("shl", "shr", "rotate_right", "nth_generator")},
    **{name: ["w=ww", "w=wi"] for name in ("xor", "and", "or", "add", "sub", "mul")},
    **{name: ["w=ww"] for name in ("shl_by", "shr_by", "deposit", "and_not")},
}
_NUMBERS = {
    "b": (0, 1, 0x11, 0x7F, 0x80, 0xFF),
    "c": (0, 1, 7, 15, 63),
    "i": (0, 1, -1, 127, 128, 255, 256, -128, -129, 2**31 - 1, -(2**31)),
    "q": (0, 1, -1, 2**31, 2**32 - 1, 2**32, -(2**31), 2**63, 2**64 - 1, 0x0123456789ABCDEF),
}
_BUFFER = Buffer("buffer", 1 << 20, Space.PARAMETER, secret=True, writable=True)
_BASES = x86.word_registers("rax", "rbx", "rsp", "rbp", "rdi", "r8", "r12", "r13", "r15")
_INDICES = (None, *x86.word_registers("rcx", "rbp", "r9", "r12", "r13"))


def rows(size, target):
    """Each operation's name and row, for operations on `size` bytes."""
    if size == 8:
        return list(x86.WORD_INSTRUCTIONS.items())
    table, evex = x86.VECTOR_INSTRUCTIONS, "avx512f" in target.features
    return [
        (name, row)
        for name in table
        for row in table[name]
        if size in row.sizes and row.feature in target.features and not (evex and row.vex_only)
    ]


def operations(name, row, size, target):
    shapes = _WORD_SHAPES if size == 8 else _VECTOR_SHAPES
    if name not in shapes:
        raise NotImplementedError(f"give the operands of {name} in {__file__}")
    for shape in shapes[name]:
        result, _, operands = shape.partition("=")
        for op in _varied(name, row, size, target, result, operands):
            yield op
        slot = x86.select(op, target.features).memory
        if slot is not None and operands[slot] in "vw":
            yield from _varied(
                name, row, size, target, result, f"{operands[:slot]}m{operands[slot + 1 :]}"
            )


def _varied(name, row, size, target, result, operands):
    """Each operand takes each of its values, while the others go round at different rates."""
    choices = [_choices(letter, row, size, target) for letter in result + operands]
    for position, own in enumerate(choices):
        others = [cycle(values[i:] + values[: i + 1]) for i, values in enumerate(choices)]
        for value in own:
            picked = [value if i == position else next(other) for i, other in enumerate(others)]
            written, args = (picked[0], picked[1:]) if result else (None, picked)
            op = Op(name, written, tuple(args), size, row.lane or 64)
            if x86.select(op, target.features).tied:
                op.result = args[0]
            yield op


def _choices(letter, row, size, target):
    registers = x86.register_file(target.features)
    match letter:
        case "v" | "k":
            return list(registers[Kind.VECTOR if letter == "v" else Kind.MASK])
        case "w":
            return [register(Kind.WORD, number) for number in range(16) if number != 4]
        case "m" | "l":
            return _addresses(size if letter == "m" else row.lane // 8)
        case "n":
            return [address for width in (1, 2, 4, 8) for address in _addresses(width)]
    return list(_NUMBERS[letter])


def _addresses(size):
    # A one-byte displacement counts bytes, but under EVEX it counts accesses.
    limits = [unit * count for unit in (1, size) for count in (1, 127, 128, -128, -129)]
    displacements = [0, *limits, size + 1, 8, 64, 1 << 20]
    plain = [
        Memory(_BUFFER, displacement, size, base)
        for displacement, base in zip(displacements, cycle(_BASES))
    ]
    indexed = zip(product(_BASES, _INDICES), cycle((1, 2, 4, 8)), cycle(displacements))
    return [
        *plain,
        *(Memory(_BUFFER, 0, size, base) for base in _BASES),
        *(
            Memory(_BUFFER, displacement, size, base, index, scale if index else 1)
            for (base, index), scale, displacement in indexed
        ),
    ]
