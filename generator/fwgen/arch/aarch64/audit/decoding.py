"""Instructions as Capstone spells them, and their operands. Any other form of one is an error."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from capstone import CS_ARCH_ARM64, CS_MODE_ARM, Cs

from fwgen.lab.audit.tainted import TaintError

INSTRUCTION_SIZE = 4
LINK, SP, V0, ZERO = 30, 31, 32, 64  # x0 to x30 have their own numbers
REGISTER_NAMES = [*(f"x{n}" for n in range(SP)), "sp", *(f"v{n}" for n in range(32)), "xzr"]

_PLATFORMS = 18
_BYTES = {"b": 1, "h": 2, "s": 4, "d": 8, "q": 16, "w": 4, "x": 8}
_OPERAND = re.compile(r"\[.*?\]!?|\{.*?\}[^,]*|[^, ][^,]*")
_WHOLE = re.compile(r"([wxbhsdq])(\d+)")
_LANES = re.compile(r"v(\d+)\.(\d*)([bhsdq])(\[\d+\])?")
_ADDRESS = re.compile(r"\[(x\d+|sp)(?:, (#[^,]+|x\d+(?:, lsl #\d)?))?\](!?)")


class Instruction(NamedTuple):
    name: str
    text: str

    @property
    def operands(self) -> list[str]:
        return _OPERAND.findall(self.text)

    def __str__(self) -> str:
        return f"{self.name} {self.text}".strip()


@dataclass(frozen=True)
class Register:
    """`size` and `lane_size` count bytes. `is_lane` if the operand is one lane of a vector."""

    number: int
    size: int
    lane_size: int = 0
    is_lane: bool = False

    @property
    def is_vector(self) -> bool:
        return V0 <= self.number < ZERO


@dataclass(frozen=True)
class Address:
    """`offset` is the operands that are added to the base: before the access, unless `is_late`."""

    base: Register
    offset: list[str]
    moves_base: bool
    is_late: bool


def decode(code: bytes) -> dict[int, Instruction]:
    decoder = Cs(CS_ARCH_ARM64, CS_MODE_ARM)
    decoder.skipdata = True  # or it would stop at a word that is no instruction
    return {at: Instruction(name, text) for at, _, name, text in decoder.disasm_lite(code, 0)}


def number_in(operand: str) -> int:
    if not re.fullmatch(r"#-?(0x[0-9a-f]+|0+|[1-9]\d*)", operand):
        raise TaintError("an unknown operand")
    return int(operand[1:], 0)


def register_in(operand: str) -> Register:
    if operand == "sp":
        return Register(SP, 8)
    if operand in ("xzr", "wzr"):
        return Register(ZERO, _BYTES[operand[0]])
    if found := _LANES.fullmatch(operand):
        lane_size = _BYTES[found[3]]
        return Register(V0 + int(found[1]), int(found[2] or 1) * lane_size, lane_size, not found[2])
    if not (found := _WHOLE.fullmatch(operand)):
        raise TaintError("an unknown operand")
    number = int(found[2]) + V0 * (found[1] not in "wx")
    if number == _PLATFORMS:
        raise TaintError("a use of the platform's register")
    return Register(number, _BYTES[found[1]])


def registers_in(operand: str) -> list[Register]:
    """Of a list in braces, or of one register."""
    return [register_in(each) for each in operand.strip("{}").split(", ")]


def address_in(operands: list[str]) -> Address:
    """They start with the one in brackets."""
    first, *later = operands or [""]
    if not (found := _ADDRESS.fullmatch(first)):
        raise TaintError("an unknown form of address")
    offset = later or (found[2] or "#0").split(", ")
    return Address(register_in(found[1]), offset, bool(later or found[3]), bool(later))
