"""The bytes of one instruction in Intel's syntax, from PeachPy, with its gaps and faults mended."""

import re
import struct
from functools import cache

from fwrt_preprocess import evaluate
from peachpy import x86_64
from peachpy.x86_64 import registers

REGISTERS = {name: x for name, x in vars(registers).items() if isinstance(x, registers.Register)}
_SIZES = {"xmmword": "oword", "ymmword": "hword", "zmmword": "zword"}
_BROADCAST_SIZES = {"b": "byte", "w": "word", "d": "dword", "q": "qword"}
# What PeachPy lacks: an instruction that differs only in the opcode byte, and that byte.
_LIKE = {
    "vpclmulqdq": ("vpalignr", 0x44),
    "vgf2p8affineqb": ("valignq", 0xCE),
    "vgf2p8mulb": ("vpshufb", 0xCF),
    "vpshrdq": ("valignq", 0x73),
    "vpshrdvd": ("vpsrlvd", 0x73),
    "vpshrdvq": ("vpsrlvq", 0x73),
    "vaesenc": ("vpshufb", 0xDC),
    "vaesenclast": ("vpshufb", 0xDD),
    "vpcompressw": ("vpcompressq", 0x63),
}


@cache
def encode(mnemonic: str, operands: str) -> bytes:
    try:
        return _encode(mnemonic, [_operand(x.strip(), mnemonic) for x in operands.split(",") if x])
    except (AttributeError, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise ValueError(f"{mnemonic} {operands} ({error})") from None


def _encode(mnemonic: str, operands: list[object]) -> bytes:
    if mnemonic == ".byte":
        return bytes(operands)
    if mnemonic in _LIKE:
        sibling, opcode = _LIKE[mnemonic]
        code = bytearray(_encode(sibling, operands))
        code[{0xC4: 3, 0x62: 4}[code[0]]] = opcode  # after the VEX or EVEX prefix
        return bytes(code)
    if mnemonic == "imul" and isinstance(operands[-1], int) and 128 <= operands[-1] < 256:
        # PeachPy would put this factor in one byte, where it is negative.
        return _encode(mnemonic, [*operands[:-1], 2**31 - 1])[:-4] + struct.pack("<i", operands[-1])
    if mnemonic.startswith("vp") and isinstance(operands[0], registers.KRegister):
        # It would mask the result with its own register.
        operands = [operands[0](registers.k0), *operands[1:]]
    return bytes(getattr(x86_64, mnemonic.upper())(*operands).encode())


def _operand(text: str, mnemonic: str) -> object:
    if text in REGISTERS:
        return REGISTERS[text]
    if found := re.fullmatch(r"(\w+)\{(k\d)\}\{z\}", text):
        return REGISTERS[found[1]](REGISTERS[found[2]].z)
    if found := re.fullmatch(r"(?:(\w+) ptr ?)?\[(.*)\]", text):
        size, address = found[1], _address(found[2])
        if mnemonic.startswith("vpbroadcast"):  # PeachPy infers other sizes from the registers
            size = _BROADCAST_SIZES[mnemonic[-1]]
        return getattr(x86_64, _SIZES.get(size, size))[address] if size else [address]
    return evaluate(text)


def _address(text: str) -> object:
    """A sum of a base, perhaps an index with its scale, and numbers, in any order."""
    pattern = r"\b(r[a-z]{2}|r\d+)\b(?:\*(\d))?"
    (base, _), *indices = sorted(re.findall(pattern, text), key=lambda term: bool(term[1]))
    address = REGISTERS[base]
    for index, scale in indices:
        address = address + REGISTERS[index] * int(scale or 1)
    return address + evaluate(re.sub(pattern, "0", text))
