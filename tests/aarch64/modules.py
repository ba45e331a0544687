"""One module with an entry main(out, data, generator): interpreted, or printed and emulated."""

import re
from contextlib import contextmanager
from dataclasses import replace

from generator.random_programs import generator_bytes
from interpreter import interpret
from objects.tools import run

from aarch64.emulation import DRIVERS, qemu
from fwgen.arch.aarch64.backend import BACKEND
from fwgen.backends import Unit
from fwgen.compiler.modules import compile_modules
from fwgen.ir.layout import Tables
from fwgen.passes import optimize
from fwgen.resources import RUNTIME

_PRELUDE = """
#include "aarch64.h"
#define FWRT_WITH_NEON 1
#define FWRT_WITH_NEON_SHA3 1
#define FWRT_ASSEMBLY FWRT_AARCH64_TAKES_ASSEMBLY
#define FWRT_NEON_TARGET FWRT_USING_ARM_AES
#define FWRT_NEON_SHA3_TARGET FWRT_USING_ARM_SHA3
#ifndef __ASSEMBLER__
#include "registers.h"
typedef struct fw_rng { int (*fill)(void *, uint8_t *, size_t); void *state; } fw_rng;
#endif
"""


@contextmanager
def main_of(module, size):
    """Gives the builder, `out` and `data`."""
    with module.function("main", "A test.", exported=True) as k:
        buffers = k.buffer("out", size, writable=True), k.buffer("data", size)
        k.word("generator", generator=True)
        yield k, *buffers
        k.result(k.number(0))


def interpreted(module, data):
    out = bytearray(len(data))
    return interpret(module, "main", out, data, generator_bytes), bytes(out)


def printed(module, target, form):
    """The text, its entry's name, and its tables."""
    module = optimize(module, target)
    tables = Tables([module])
    (compiled,), _ = compile_modules([Unit(module, target, tables, "fwrt", "test")])
    text = compiled.forms["assembly" if form == "assembly" else "c"]
    text = re.sub(r'#include "fwrt_(targets|test)\.h"', _PRELUDE, text)
    return text.replace('#include "fwrt_', '#include "'), f"{compiled.symbols}_main", tables.data


def emulated(workshop, module, target, form, build, data):
    text, entry, tables = printed(module, target, form)
    switches = f"-DENTRY={entry}", f"-DSIZE={len(data)}"
    caller = workshop.compile(None, DRIVERS / "one_module.c", replace(build, switches=switches))
    source = workshop.source("module.S" if form == "assembly" else "module.c", text)
    build = replace(build.in_form(form), headers=(RUNTIME, BACKEND.runtime))
    program = workshop.link([caller, workshop.compile(None, source, build)], build, "-static")
    cpu = "max" if "sha3" in target.features else "cortex-a53"
    result, out = run(*qemu(program, cpu), stdin=data + tables).split()
    return int(result), bytes.fromhex(out)
