"""Turns a program of PeachPy instructions into an ELF, Mach-O or COFF object.

PeachPy encodes the instructions and writes the file. Registers, frames and branches are already
decided, so its own allocator and prologues are left out. Run a program with Debian's Python:

    /usr/bin/python3 PROGRAM.py --format elf|macho|coff --output FILE
"""

import argparse
import struct
import sys
from collections.abc import Callable
from pathlib import Path

try:
    from peachpy import stream, writer, x86_64
    from peachpy.formats.elf import section
    from peachpy.x86_64 import abi, function, meta
except ImportError:
    sys.stderr.write(
        f"{sys.executable} cannot import PeachPy.\n  Install Debian's python3-peachpy and use "
        "/usr/bin/python3. The package of that name on PyPI is too old to work.\n"
    )
    sys.exit(2)

_ALIGNMENT = 16
_INT3 = b"\xcc"
_NEAR_BRANCHES = {
    "call": b"\xe8",
    "jb": b"\x0f\x82",
    "jae": b"\x0f\x83",
    "je": b"\x0f\x84",
    "jne": b"\x0f\x85",
}
# GNU_PROPERTY_X86_FEATURE_1_AND, with indirect branch tracking and shadow stack.
_CET_NOTE = struct.pack("<III4sIII4x", 4, 16, 5, b"GNU", 0xC0000002, 4, 3)


class Program:
    """Collects every instruction that is made from now on."""

    def __init__(self) -> None:
        parser = argparse.ArgumentParser(description="Write this program as an object file.")
        parser.add_argument("--format", choices=("elf", "macho", "coff"), required=True)
        parser.add_argument("--output", required=True)
        self._options = parser.parse_args()
        self.microsoft_abi = self._options.format == "coff"
        self.code = bytearray()
        self.last_start = 0
        self._places: dict[str | int, int] = {}
        self._entries: dict[str, int] = {}
        self._branches: list[tuple[int, str | int]] = []
        stream.active_stream = self

    def add_instruction(self, instruction: x86_64.instructions.Instruction) -> None:
        """PeachPy calls this as each instruction is made."""
        self.last_start = len(self.code)
        self.code += instruction.encode()

    def label(self, name: str | int) -> None:
        self._places[name] = len(self.code)

    def subroutine(self, name: str) -> None:
        self.code += _INT3 * (-len(self.code) % _ALIGNMENT)
        self.label(name)

    def entry(self, symbol: str) -> None:
        self.subroutine(symbol)
        self._entries[symbol] = len(self.code)

    def branch(self, mnemonic: str, to: str | int) -> None:
        self.code += _NEAR_BRANCHES[mnemonic] + bytes(4)
        self._branches.append((len(self.code), to))

    def write(self) -> None:
        for end, to in self._branches:
            struct.pack_into("<i", self.code, end - 4, self._places[to] - end)
        # PeachPy gives each function one symbol, so the code is handed over in adjoining slices.
        starts = {f"{Path(sys.argv[0]).stem}_subroutines": 0, **self._entries}
        ends = [*self._entries.values(), len(self.code)]
        with self._writer() as output:
            for (symbol, start), end in zip(starts.items(), ends, strict=True):
                output.add_function(_Slice(symbol, self.code[start:end]))

    def _writer(self) -> writer.ImageWriter:
        path, system_v = self._options.output, abi.system_v_x86_64_abi
        if self._options.format == "macho":
            return writer.MachOWriter(path, system_v)
        if self._options.format == "coff":
            return writer.MSCOFFWriter(path, abi.microsoft_x64_abi)
        # Without a source name, PeachPy's ELF symbol table lacks its null entry.
        elf = writer.ELFWriter(path, system_v, Path(sys.argv[0]).name)
        note = section.ProgramBitsSection(".note.gnu.property")
        note.type, note.alignment, note.content = section.SectionType.note, 8, bytearray(_CET_NOTE)
        elf.image.add_section(note)
        return elf


class _Slice(function.ABIFunction):
    """Finished code, with as much of a PeachPy function as the writers look at."""

    def __init__(self, symbol: str, code: bytearray) -> None:
        self.name = self.mangled_name = symbol
        self.code_section = meta.Section(meta.SectionType.code)
        self.code_section.content, self.code_section.alignment = code, _ALIGNMENT
        self.const_section = meta.Section(meta.SectionType.const_data)

    def encode(self) -> "_Slice":
        return self


def _like(sibling: Callable[..., object], opcode: int) -> Callable[..., None]:
    """An instruction that PeachPy lacks, from one that differs from it only in the opcode byte."""

    def emit(*operands: object) -> None:
        sibling(*operands)
        code, start = stream.active_stream.code, stream.active_stream.last_start
        code[start + {0xC4: 3, 0x62: 4}[code[start]]] = opcode  # after the VEX or EVEX prefix

    return emit


def _endbr64() -> None:
    stream.active_stream.code += b"\xf3\x0f\x1e\xfa"


def _imul(*operands: object) -> None:
    """PeachPy would put a factor from 128 to 255 in one byte, where it is negative."""
    *registers, factor = operands
    if isinstance(factor, int) and not -128 <= factor < 128:
        x86_64.IMUL(*registers, 2**31 - 1)
        stream.active_stream.code[-4:] = struct.pack("<i", factor)
    else:
        x86_64.IMUL(*operands)


ENDBR64 = _endbr64
IMUL = _imul
VPCLMULQDQ = _like(x86_64.VPALIGNR, 0x44)
VGF2P8AFFINEQB = _like(x86_64.VALIGNQ, 0xCE)
VGF2P8MULB = _like(x86_64.VPSHUFB, 0xCF)
VPSHRDQ = _like(x86_64.VALIGNQ, 0x73)
VPSHRDVD = _like(x86_64.VPSRLVD, 0x73)
VPSHRDVQ = _like(x86_64.VPSRLVQ, 0x73)
VAESENC = _like(x86_64.VPSHUFB, 0xDC)
VAESENCLAST = _like(x86_64.VPSHUFB, 0xDD)
VPCOMPRESSW = _like(x86_64.VPCOMPRESSQ, 0x63)

__all__ = [name for name, value in dict(globals()).items() if name.isupper() and callable(value)]
