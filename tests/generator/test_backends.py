"""Random programs, printed, compiled and run, against the interpreter."""

import ctypes
import platform
import re
import subprocess
from pathlib import Path

import pytest
from objects.cpu import TARGETS, X86_TARGETS
from random_programs import SIZE, generator_bytes, random_data, random_module, run

from fwgen.arch.x86.backend import BACKEND
from fwgen.backends import Unit
from fwgen.compiler.modules import compile_modules
from fwgen.ir.layout import Tables
from fwgen.passes import optimize
from fwgen.resources import RUNTIME
from fwgen.targets import target_named

SEEDS = range(8)
PRELUDE = """
#include "arithmetic.h"
#include "lanes.h"
#include "platform.h"
#include "product.h"
#include "registers.h"
#include "word.h"
#if FWRT_X86_64
#include "intrinsics.h"
#endif
typedef struct fw_rng { int (*fill)(void *, uint8_t *, size_t); void *state; } fw_rng;
"""
Fill = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
STATE = 0x1234


class Generator(ctypes.Structure):
    _fields_ = (("fill", Fill), ("state", ctypes.c_void_p))


@Fill
def fill(state, out, size):
    ctypes.memmove(out, generator_bytes(size), size)
    return int(state != STATE)


def require_cpu(target):
    info = Path("/proc/cpuinfo")
    flags = (
        info.read_text().replace("_", "").replace(" bmi1", " bmi").replace(" pclmulqdq", " pclmul")
        if info.exists()
        else ""
    )
    if target.assembly and (
        platform.machine() != "x86_64" or set(target.features) - {*flags.split()}
    ):
        pytest.skip(f"not run: this CPU lacks {target.name}")


def source_of(compiled, form):
    if form == "S":
        code = re.search(r"(?s)#if .*?\n(.*)#endif", compiled.forms["assembly"])[1]
        visible = "#undef FWRT_ENTRY\n#define FWRT_ENTRY(name) .globl name; FWRT_SUBROUTINE(name)"
        return f'#include "assembly.inc"\n{visible}\n{code.replace("fwrt_x86.inc", "x86.inc")}'
    features = ",".join(compiled.target.features)
    attribute = f'#define FWRT_{compiled.target.symbol.upper()}_TARGET FWRT_USING("{features}")'
    code = re.sub(r"(?m)^#(?!define|undef).*", "", compiled.forms["c"])
    return f'#include "prelude.h"\n{attribute}\n{code}'


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    """With the prelude precompiled, since immintrin.h is most of each compilation."""
    prelude = tmp_path_factory.mktemp("prelude") / "prelude.h"
    prelude.write_text(PRELUDE)
    folders = (RUNTIME, BACKEND.runtime, prelude.parent)
    command = ["cc", "-O1", "-fPIC", *(f"-iquote{folder}" for folder in folders)]
    subprocess.run([*command, prelude], check=True)
    return command


@pytest.mark.parametrize(
    ("name", "form"),
    [(name, "c") for name in TARGETS] + [(name, "S") for name in X86_TARGETS],
)
def test_printed_code_computes_what_the_interpreter_does(compiler, name, form, tmp_path):
    target = target_named(name)
    require_cpu(target)
    for seed in SEEDS:
        module = optimize(random_module(seed, target), target)
        tables = Tables([module])
        (compiled,), _ = compile_modules([Unit(module, target, tables, "fwrt", "random")])
        source, library = tmp_path / f"{seed}.{form}", tmp_path / f"{seed}.so"
        source.write_text(source_of(compiled, form))
        subprocess.run([*compiler, "-shared", source, "-o", library], check=True)

        main = getattr(ctypes.CDLL(str(library)), f"{compiled.symbols}_main")
        main.restype = ctypes.c_uint64
        out, workspace = map(ctypes.create_string_buffer, (SIZE, compiled.scratch["main"] + 1))
        generator = ctypes.byref(Generator(fill, STATE))
        result = main(out, random_data(seed), generator, workspace, tables.data)
        assert (result, out.raw) == run(module, seed)
