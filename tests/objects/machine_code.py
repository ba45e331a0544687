"""Reads code and symbols from ELF, Mach-O and COFF objects, which must not change afterwards."""

import re
from functools import cache

from iced_x86 import Decoder, Formatter, FormatterSyntax, Mnemonic, OpKind

from objects.tools import run

_DUMP_ROW = re.compile(r"^ [0-9a-f]+ (.{35})", re.MULTILINE)
_PADDING = (Mnemonic.NOP, Mnemonic.INT3)


@cache
def sections(path, *names):
    """The contents of each section whose name begins with one of these."""
    dumps = run("llvm-objdump-14", "--full-contents", path).split("Contents of section ")[1:]
    return [bytes.fromhex("".join(_DUMP_ROW.findall(d))) for d in dumps if d.startswith(names)]


@cache
def symbols(path, *options):
    """Each defined symbol's kind, which is one of nm's letters, and its address."""
    rows = map(str.split, run("llvm-nm-14", "--defined-only", *options, path).splitlines())
    return {name: (kind, int(address, 16)) for address, kind, name in rows}


def exported(path):
    return {name: address for name, (_, address) in symbols(path, "--extern-only").items()}


def instructions(path):
    code = sections(path, ".text", "__TEXT,__text")
    return [instruction for section in code for instruction in Decoder(64, section)]


def without_padding(decoded):
    return [instruction for instruction in decoded if instruction.mnemonic not in _PADDING]


def listing(path):
    """The instructions as text, and where each symbol is. Both count instructions, not bytes."""
    decoded = without_padding(instructions(path))
    place = {instruction.ip: i for i, instruction in enumerate(decoded)}
    formatter = Formatter(FormatterSyntax.INTEL)
    lines = [
        f"{formatter.format_mnemonic(one)} -> {place[one.near_branch_target]}"
        if one.op0_kind == OpKind.NEAR_BRANCH64
        else f"{formatter.format(one)} ; encoding {one.encoding}"
        for one in decoded
    ]
    return lines, {name.removeprefix("_"): place[at] for name, at in exported(path).items()}


def names_of(enumeration):
    """iced-x86's enumerations are modules of plain numbers."""
    return {number: name.lower() for name, number in vars(enumeration).items() if name.isupper()}
