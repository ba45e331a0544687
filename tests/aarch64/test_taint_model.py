"""The taint machine against Unicorn: the values it computes, and where a secret goes."""

import random

import pytest
from unicorn import UC_ARCH_ARM64, UC_MODE_ARM, Uc, arm64_const

from aarch64.emulation import cross
from fwgen.arch.aarch64.audit import machine
from fwgen.arch.aarch64.audit.decoding import V0, decode
from fwgen.lab.audit.machine_code import sections
from fwgen.lab.audit.tainted import SECRET, UNKNOWN, Region

_ON_BYTES = "and bic orr eor add sub cmeq umin umax mul ushl zip1 zip2 uzp1 uzp2 bsl bit bif"
_ON_WORDS = "add sub and orr eor bic subs"
_LINES = [
    *(f"{name} {r}0,{r}1,{r}2" for r in "xw" for name in _ON_WORDS.split()),
    *(f"{name} {r}0,{r}1" for r in "xw" for name in ("mov", "neg", "mvn", "rev")),
    *(
        line
        for r in "xw"
        for name in ("lsl", "lsr", "asr", "ror")
        for line in (
            f"{name} {r}0,{r}1,{r}2",
            f"{name} {r}0,{r}1,7",
            f"bic {r}0,{r}1,{r}2,{name} 9",
        )
    ),
    *("mov x0,-5", "mov w0,0xffff0000", "movk x0,7,lsl 32", "movk w0,7", "add x0,x1,3,lsl 12"),
    *(
        "and x0,x1,0xff00ff00ff00ff00",
        "cmp x0,x1",
        "mul w0,w1,w2",
        "mul x0,x4,x5",
        "madd w0,w1,w2,w3",
        "umaddl x0,w1,w2,x3",
        "nop",
        "hint 25",
        "hint 29",
        "hint 34",
    ),
    *(f"{name} v0.16b,v1.16b,v2.16b" for name in _ON_BYTES.split()),
    *(f"{name} v0.16b,v1.16b" for name in ("mov", "cnt", "aese", "aesmc")),
    *(f"{name} v0.2d,v1.2d,5" for name in ("shl", "ushr", "sshr", "sli", "sri")),
    *(f"{name} v0.16b,v1.16b,v2.16b,v3.16b" for name in ("eor3", "bcax")),
    *("movi d0,0", "movi v0.16b,9", "orr v0.4s,1,lsl 8", "bic v0.8h,1", "uaddlp v0.8h,v1.16b"),
    *("umov w0,v1.h[1]", "mov x0,v1.d[1]", "fmov d0,x1", "fmov x0,d1", "dup v0.2d,x1"),
    *("mov v0.d[1],x1", "mov v0.d[0],v1.d[1]", "ext v0.16b,v1.16b,v2.16b,8"),
    *("tbl v0.16b,{v1.16b,v2.16b},v3.16b", "rax1 v0.2d,v1.2d,v2.2d", "xar v0.2d,v1.2d,v2.2d,3"),
    *("umull v0.4s,v1.4h,v2.4h", "umull2 v0.4s,v1.8h,v2.8h", "mul v0.8h,v1.8h,v2.h[1]"),
    *("pmull v0.1q,v1.1d,v2.1d", "pmull2 v0.1q,v1.2d,v2.2d", "ld1r {v0.8h},[x4],2"),
    *(
        f"{verb}{rest}"
        for verb in ("ld", "st")
        for rest in (
            *("r x0,[x4,8]", "r w0,[x4],4", "r q0,[x4,16]!", "r d0,[x4,x5,lsl 3]", "ur q0,[x4,-3]"),
            *("rb w0,[x4,x5]", "rh w0,[x4,2]", "urb w0,[x4,-1]", "urh w0,[x4,-1]"),
            *("p x0,x1,[x4,-16]!", "p q1,q0,[x4],32", "p d0,d1,[x4,8]"),
            *("1 {v0.16b,v1.16b},[x4],x5", "1 {v0.8b},[x4]"),
        )
    ),
]
_MEMORY, _SIZE = 1 << 32, 64  # the first region's address, and its bytes
_UNICORNS = {
    **{n: getattr(arm64_const, f"UC_ARM64_REG_X{n}") for n in range(6)},
    **{V0 + n: getattr(arm64_const, f"UC_ARM64_REG_Q{n}") for n in range(4)},
}
# A place is a register's number or a byte's address. x4 and x5 form addresses.
_BYTES = range(_MEMORY, _MEMORY + _SIZE)
_BITS = {**dict.fromkeys(range(4), 64), **dict.fromkeys(range(V0, V0 + 4), 128)}
_BITS |= dict.fromkeys(_BYTES, 8)


@pytest.fixture(scope="module")
def code(workshop):
    source = workshop.source("lines.S", "\n".join([".arch armv8.2-a+crypto+sha3", *_LINES, ""]))
    return sections(workshop.compile(None, source, cross()), ".text")[0]


def emulated(unicorn, at, state):
    unicorn.mem_write(_MEMORY, bytes(state[place] for place in _BYTES))
    for number, register in _UNICORNS.items():
        unicorn.reg_write(register, state[number])
    unicorn.emu_start(at, at + 4)
    registers = {number: unicorn.reg_read(register) for number, register in _UNICORNS.items()}
    return registers | dict(zip(_BYTES, unicorn.mem_read(_MEMORY, _SIZE), strict=True))


def modelled(model, at, state):
    memory = Region("memory", [state[place] for place in _BYTES], writable=True)
    model._regions = {1: memory}
    for number in _UNICORNS:
        model._registers[number] = state[number] if number < V0 else min(state[number], UNKNOWN)
    model._step_at(at)()
    registers = {number: model._registers[number] for number in _UNICORNS}
    return registers | dict(zip(_BYTES, memory.cells, strict=True))


def disagreements(code):
    unicorn, model, coin = Uc(UC_ARCH_ARM64, UC_MODE_ARM), machine.Machine(code), random.Random(1)
    unicorn.ctl_set_cpu_model(arm64_const.UC_CPU_ARM64_MAX)
    for start in (0, _MEMORY):
        unicorn.mem_map(start, 4096)
    unicorn.mem_write(0, code)
    for at, line in zip(model.instructions, _LINES, strict=True):
        state = {place: coin.getrandbits(bits) for place, bits in _BITS.items()}
        state |= {4: _MEMORY + 24, 5: 2}
        real, computed = emulated(unicorn, at, state), modelled(model, at, state)
        if any(value not in (real[place], UNKNOWN) for place, value in computed.items()):
            yield line
        for secrets in (*([number] for number in _BITS if number < _MEMORY), _BYTES[::5]):
            changes = {place: state[place] ^ 2 ** _BITS[place] - 1 for place in secrets}
            other = emulated(unicorn, at, state | changes)
            tainted = modelled(model, at, state | dict.fromkeys(secrets, SECRET))
            if any(other[place] != real[place] and tainted[place] != SECRET for place in real):
                yield line


def test_every_modelled_instruction_is_compared(code):
    tables = "_SHIFTS", "_ARITHMETIC", "_HINTS", "_LOADS", "_STORES", "_OPAQUE", "_MERGING"
    names = {name for table in tables for name in getattr(machine, table)}
    assert names <= {one.name for one in decode(code).values()}


def test_the_model_agrees(code):
    assert not set(disagreements(code))


def test_a_wrong_model_is_noticed(code, monkeypatch):
    monkeypatch.setattr(machine, "_OPAQUE", machine._OPAQUE | {"sri"})
    monkeypatch.setattr(machine, "_MERGING", machine._MERGING - {"sri"})
    monkeypatch.setitem(machine._ARITHMETIC, "neg", int)
    assert set(disagreements(code)) == {"sri v0.2d,v1.2d,5", "neg x0,x1", "neg w0,w1"}
