"""Makes an ELF, Mach-O or COFF object of one of the bundle's x86 .S files, with no assembler.

PeachPy encodes the instructions and writes the file. Registers, frames and branches are already
decided, so its own allocator and prologues are left out. Run this with Debian's Python:

    /usr/bin/python3 fwrt_assemble.py --format elf|macho|coff --output OBJECT SOURCE
"""

import argparse
import re
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

sys.dont_write_bytecode = True  # leave the bundle as it is

try:
    from peachpy import writer
    from peachpy.formats.elf import section
    from peachpy.x86_64 import abi, function, meta
except ImportError:
    sys.stderr.write(
        f"{sys.executable} cannot import PeachPy.\n  Install Debian's python3-peachpy and use "
        "/usr/bin/python3. The package of that name on PyPI is too old to work.\n"
    )
    sys.exit(2)

from fwrt_encode import REGISTERS, encode  # noqa: E402
from fwrt_preprocess import Preprocessor  # noqa: E402
from fwrt_statements import Expander, Statement, split  # noqa: E402

_COMPILER = {"__x86_64__": 1, "__SSE2__": 1, "__GNUC__": 12, "__ASSEMBLER__": 1, "FW_PEACHPY": 1}
_SYSTEMS = {"elf": "__ELF__", "macho": "__APPLE__", "coff": "_WIN32"}
# PeachPy's objects have no unwind data, and nothing of a symbol but its name.
_IGNORED = re.compile(
    r"\.(cfi_\w+|seh_\w+|type|size|hidden|private_extern|def|scl|endef|intel_syntax|att_syntax)"
)
_ALIGNMENT = 16
_NOP = b"\x90"
_CONDITIONS = {"jb": 2, "jae": 3, "je": 4, "jne": 5}
_BRANCHES = {"call": b"\xe8", "jmp": b"\xe9"}
_BRANCHES |= {mnemonic: bytes([0x0F, 0x80 + code]) for mnemonic, code in _CONDITIONS.items()}
# GNU_PROPERTY_X86_FEATURE_1_AND, with indirect branch tracking and shadow stack.
_CET_NOTE = struct.pack("<III4sIII4x", 4, 16, 5, b"GNU", 0xC0000002, 4, 3)


def assemble(statements: Iterable[Statement]) -> tuple[bytearray, dict[str, int]]:
    """The code, and where each global symbol is in it."""
    code, places, exported, branches, in_text = bytearray(), {}, [], [], True
    for word, rest in statements:
        if word in (".text", ".section"):  # the others hold notes, which `_writer` adds
            in_text = word == ".text"
        elif not in_text or _IGNORED.fullmatch(word):
            continue
        elif word.endswith(":"):
            places[word[:-1]] = len(code)
        elif word == ".globl":
            exported.append(rest)
        elif word == ".p2align":
            code += _NOP * (-len(code) % 2 ** int(rest))
        elif word in _BRANCHES and rest not in REGISTERS:
            code += _BRANCHES[word] + bytes(4)
            branches.append((len(code), rest))
        else:
            code += encode(word, rest)
    for end, label in branches:
        struct.pack_into("<i", code, end - 4, places[label] - end)
    return code, {name: places[name] for name in sorted(exported, key=places.get)}


class _Slice(function.ABIFunction):
    """Finished code, with as much of a PeachPy function as the writers look at."""

    def __init__(self, symbol: str, code: bytearray) -> None:
        self.name = self.mangled_name = symbol
        self.code_section = meta.Section(meta.SectionType.code)
        self.code_section.content, self.code_section.alignment = code, _ALIGNMENT
        self.const_section = meta.Section(meta.SectionType.const_data)

    def encode(self) -> "_Slice":
        return self


def _writer(object_format: str, path: str, source: Path) -> writer.ImageWriter:
    if object_format == "macho":
        return writer.MachOWriter(path, abi.system_v_x86_64_abi)
    if object_format == "coff":
        return writer.MSCOFFWriter(path, abi.microsoft_x64_abi)
    # Without a source name, PeachPy's ELF symbol table lacks its null entry.
    elf = writer.ELFWriter(path, abi.system_v_x86_64_abi, source.name)
    note = section.ProgramBitsSection(".note.gnu.property")
    note.type, note.alignment, note.content = section.SectionType.note, 8, bytearray(_CET_NOTE)
    elf.image.add_section(note)
    return elf


def write_object(source: Path, object_format: str, path: str) -> None:
    lines = Preprocessor(_COMPILER | {_SYSTEMS[object_format]: 1}).lines(source)
    code, entries = assemble(Expander().expand(split(lines)))
    if object_format == "macho":  # PeachPy adds the underscore
        entries = {name.removeprefix("_"): at for name, at in entries.items()}
    # It gives each function one symbol, so the code is handed over in adjoining slices.
    starts = {f"{source.stem}_subroutines": 0, **entries}
    ends = [*entries.values(), len(code)]
    with _writer(object_format, path, source) as output:
        for (symbol, start), end in zip(starts.items(), ends, strict=True):
            output.add_function(_Slice(symbol, code[start:end]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--format", choices=_SYSTEMS, required=True)
    parser.add_argument("--output", required=True)
    parser.add_argument("source", type=Path)
    options = parser.parse_args()
    try:
        write_object(options.source, options.format, options.output)
    except OSError as error:
        parser.exit(2, f"{error.filename}: {error.strerror}\n")
    except (ValueError, LookupError) as error:
        remedy = (
            "This reads only what fwgen writes. Generate the bundle again, or use an assembler."
        )
        parser.exit(2, f"{options.source}: not understood: {error}\n  {remedy}\n")


if __name__ == "__main__":
    main()
