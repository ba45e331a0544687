"""Reads what drivers/trace.c records: where each step was, and the addresses that it used."""

import struct
from functools import cache
from pathlib import Path

from iced_x86 import Decoder, InstructionInfoFactory, Register

# Linux's order in a signal's context.
_SAVED = (
    *range(Register.R8, Register.R15 + 1),
    *(Register.RDI, Register.RSI, Register.RBP, Register.RBX),
    *(Register.RDX, Register.RAX, Register.RCX, Register.RSP),
)
_STEP = struct.Struct("<16QQ16s")
_STACK_POINTER = _SAVED.index(Register.RSP)


@cache
def _address_registers(code: bytes) -> list[int]:
    """Where in a step to find the registers that address memory. Any other kind is an error."""
    accesses = InstructionInfoFactory().info(Decoder(64, code).decode()).used_memory()
    used = [register for access in accesses for register in (access.base, access.index)]
    return [_SAVED.index(register) for register in used if register != Register.NONE]


def read_trace(path: Path) -> list[tuple[int, ...]]:
    """Each step's rip, rsp, and the bases and indices of its accesses."""
    return [
        (step[-2], step[_STACK_POINTER], *(step[i] for i in _address_registers(step[-1])))
        for step in _STEP.iter_unpack(path.read_bytes())
    ]
