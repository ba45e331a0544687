"""A TaintMachine for x86-64. `or reg, reg` marks a value that the contract reveals."""

import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from iced_x86 import (
    Decoder,
    Instruction,
    InstructionInfoFactory,
    MemorySizeExt,
    Mnemonic,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
)

from fwgen.arch.x86.audit.decoding import names_of, without_padding
from fwgen.lab.audit.builds import Build, Workshop
from fwgen.lab.audit.manifest import Bundle
from fwgen.lab.audit.report import Result
from fwgen.lab.audit.taint import follow_taint
from fwgen.lab.audit.tainted import (
    RETURN_ADDRESS,
    SECRET,
    UNKNOWN,
    WORD,
    Reader,
    Step,
    TaintError,
    TaintMachine,
    known,
)

_Flags = tuple[int, int]  # the two values that they compare
_Effect = Callable[[], _Flags | None]

_MNEMONICS = names_of(Mnemonic)
_REGISTER_NAMES = [name for _, name in sorted(names_of(Register).items())]
_ARGUMENTS = (Register.RDI, Register.RSI, Register.RDX, Register.RCX, Register.R8, Register.R9)
_LOST_IN_A_CALL = (
    *(*_ARGUMENTS, Register.R10, Register.R11),
    *range(Register.ZMM0, Register.ZMM16),
)

_ARITHMETIC: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "imul": operator.mul,
    "neg": operator.neg,
    "andn": lambda inverted, a: ~inverted & a,
    "rorx": lambda a, count: a >> count | a << 64 - count,
    "bswap": lambda a: int.from_bytes(a.to_bytes(8, "little"), "big"),
    **dict.fromkeys(("shl", "shlx"), lambda a, count: a << (count & 63)),
    **dict.fromkeys(("shr", "shrx"), lambda a, count: a >> (count & 63)),
}
_MOVES: dict[str, Callable[..., int]] = {"mov": int, "movzx": int, "popcnt": int.bit_count}
# Zen 1 and 2 run these as a microcoded loop.
_VARIABLE_TIME = {"avx2": ("pdep", "pext")}
_JUMPS = {"jb": operator.lt, "jae": operator.ge, "je": operator.eq, "jne": operator.ne}
# These take the same time for any data, and touch only the operands that the decoder reports.
_OPAQUE = {
    *("endbr64", "kmovq", "kxorq", "pdep", "pext", "valignq", "vgf2p8affineqb", "vmovaps"),
    *("vbroadcasti128", "vbroadcasti32x4", "vpalignr", "vpclmulqdq", "vpsllvd"),
    *("vperm2i128", "vpermb", "vpermt2q", "vpmovmskb", "vpopcntq", "vpshrdq", "vpshrdvq"),
    *("vpshufb", "vpternlogq", "vptestmb", "vshufi64x2", "vpsllvq", "vpsrlvq"),
    *("vaesenc", "vaesenclast", "vpcompressw", "vpmovm2b", "vpmovm2d", "vpmulhuw", "vpmullw"),
    *("vprord", "vprorq", "vpsrad", "vpminuw", "vpminud", "vpmaxuw", "vpmaxud"),
    *("vpblendvb", "vpermd", "vpminub", "vpmaxub", "vpsrlvd", "vgf2p8mulb"),
    *("vpermt2d", "vpshrdvd", "vprorvq"),
    *(f"vmovdq{kind}{lane}" for kind in "au" for lane in ("", "64")),
    *(f"vp{name}{lane}" for name in ("and", "andn", "or", "xor") for lane in ("", "q")),
    *(f"vp{name}{lane}" for name in ("add", "sub", "broadcast", "cmpeq") for lane in "bwdq"),
    *(f"vp{name}{lane}" for name in ("sll", "srl") for lane in "wdq"),
    *(f"vpunpck{half}{lanes}" for half in "lh" for lanes in ("bw", "wd", "dq", "qdq")),
}


def check_taint(workshop: Workshop, bundle: Bundle, build: Build, target: str) -> Result:
    machine = partial(Machine, variable_time=_VARIABLE_TIME.get(target, ()))
    return follow_taint(workshop, bundle, Build(build.compiler), target, machine)


class Machine(TaintMachine[Instruction]):
    """`variable_time` names the instructions whose time depends on their operands."""

    result_register = "rax"

    def __init__(self, code: bytes, variable_time: Collection[str]) -> None:
        instructions = {one.ip: one for one in Decoder(64, code)}
        places = {one.ip for one in without_padding(instructions.values())}
        super().__init__(instructions, places, _REGISTER_NAMES)
        self._variable_time = variable_time

    def _successors(self, address: int) -> Iterator[int]:
        one = self.instructions[address]
        if one.op0_kind == OpKind.NEAR_BRANCH64:
            yield one.near_branch_target
        if one.mnemonic != Mnemonic.RET:
            yield one.next_ip

    def _enter(self, stack: int, values: Sequence[int]) -> None:
        """By System V's convention."""
        self._registers[Register.RSP] = stack
        for register, value in zip(_ARGUMENTS, values, strict=False):
            self._registers[register] = value
        for value in [*reversed(values[len(_ARGUMENTS) :]), RETURN_ADDRESS]:
            self._push(value)

    def _push(self, value: int) -> None:
        self._registers[Register.RSP] -= 8
        self._store(self._registers[Register.RSP], 8, value)

    def _pop(self) -> int:
        self._registers[Register.RSP] += 8
        return self._load(self._registers[Register.RSP] - 8, 8)

    def _address(self, one: Instruction) -> Reader:
        if not RegisterExt.is_gpr64(one.memory_base) or one.segment_prefix:
            raise TaintError("an unknown form of address")
        registers, base, index = self._registers, one.memory_base, one.memory_index
        scale, displacement = one.memory_index_scale, one.memory_displacement

        def address() -> int:
            start, position = registers[base], registers[index] if index else 0
            if start < 0 or position < 0:
                return min(start, position)
            return (start + position * scale + displacement) & WORD

        return address

    def _reader(self, one: Instruction, position: int) -> Reader:
        kind = one.op_kind(position)
        if kind == OpKind.MEMORY:
            address, size = self._address(one), MemorySizeExt.size(one.memory_size)
            return address if one.mnemonic == Mnemonic.LEA else lambda: self._load(address(), size)
        if kind != OpKind.REGISTER:
            number = one.immediate(position) & WORD
            return lambda: number
        register = one.op_register(position)
        if Register.AH <= register <= Register.BH:
            raise TaintError("an unknown use of a high byte")
        registers, full = self._registers, RegisterExt.full_register(register)
        mask = (1 << 8 * RegisterExt.size(register)) - 1
        return lambda: value if (value := registers[full]) < 0 else value & mask

    def _writer(self, one: Instruction) -> Callable[[int], None]:
        if one.op0_kind == OpKind.MEMORY:
            address, size = self._address(one), MemorySizeExt.size(one.memory_size)
            return lambda value: self._store(address(), size, value)
        size, full = RegisterExt.size(one.op0_register), RegisterExt.full_register(one.op0_register)
        if size < 4:
            raise TaintError("an unknown write to part of a register")
        registers, mask = self._registers, (1 << 8 * size) - 1

        def write(value: int) -> None:
            registers[full] = value if value < 0 else value & mask

        return write

    def _step_at(self, address: int) -> Step:
        one = self.instructions[address]
        name = _MNEMONICS[one.mnemonic]
        if name in _JUMPS or name in ("call", "ret"):
            return self._transfer(one, name)
        effect, following, sets_flags = self._effect(one, name), one.next_ip, one.rflags_modified

        def step() -> int:
            flags = effect()
            if sets_flags:
                self._compared = flags or (UNKNOWN, UNKNOWN)
            return following

        return step

    def _transfer(self, one: Instruction, name: str) -> Step:
        if name == "ret":
            return lambda: known(self._pop(), "return address")
        if name == "call" and one.op0_kind == OpKind.REGISTER:
            return lambda: self._call_generator(self._registers[one.op0_register], one.next_ip)
        if one.op0_kind != OpKind.NEAR_BRANCH64:
            raise TaintError("an unknown instruction")
        here, taken, following = one.ip, one.near_branch_target, one.next_ip

        def call() -> int:
            self._last_call = following
            self._push(following)
            return taken

        return call if name == "call" else self._branch(here, taken, following, _JUMPS[name])

    def _call_generator(self, callee: int, following: int) -> int:
        registers = self._registers
        out, size = registers[Register.RSI], registers[Register.RDX]
        registers[Register.RAX] = self._fill(callee, out, size, _LOST_IN_A_CALL)
        return following

    def _effect(self, one: Instruction, name: str) -> _Effect:
        """If the instruction sets flags, the function returns two values that they compare."""
        # A mask that merges, or that limits an access to memory, is not modelled.
        if name in _OPAQUE and (not one.op_mask or (one.zeroing_masking and not one.memory_base)):
            return self._opaque(one, name)
        if name == "or" and one.op0_register == one.op1_register:
            return lambda: self._declassify(one.op0_register)
        if name == "vzeroupper":
            return lambda: None  # the lower parts keep their secrecy
        if name not in (*_ARITHMETIC, *_MOVES, "lea", "cmp", "push", "pop"):
            raise TaintError("an unknown instruction")
        readers = [self._reader(one, position) for position in range(one.op_count)]
        if name == "cmp":
            return lambda: (readers[0](), readers[1]())
        if name == "push":
            return lambda: self._push(readers[0]())
        write = self._writer(one)
        if name == "pop":
            return lambda: write(self._pop())
        if name in _ARITHMETIC:
            compute, sources = _ARITHMETIC[name], readers[-2:]
        else:
            compute, sources = _MOVES.get(name, int), readers[1:]
        if name == "xor" and one.op0_register == one.op1_register:
            compute, sources = int, []

        def effect() -> _Flags:
            values = [read() for read in sources]
            secrecy = min([0, *values])
            write(secrecy or compute(*values) & WORD)
            return secrecy or UNKNOWN, UNKNOWN

        return effect

    def _opaque(self, one: Instruction, name: str) -> _Effect:
        info = InstructionInfoFactory().info(one)
        accesses = [info.op_access(position) for position in range(one.op_count)]
        # The decoder knows that a vector xored with itself is not read. It misses masks.
        reads = (OpAccess.READ, OpAccess.READ_WRITE)
        readers = [self._reader(one, i) for i, access in enumerate(accesses) if access in reads]
        if name == "kxorq" and one.op1_register == one.op2_register:
            readers = []
        if one.op_mask:
            readers.append(lambda: self._registers[one.op_mask])
        write = self._writer(one) if accesses else lambda _: None
        variable_time = name in self._variable_time

        def effect() -> None:
            secrecy = UNKNOWN
            for read in readers:  # every one, since a read checks its address
                if read() == SECRET:
                    secrecy = SECRET
            if variable_time and secrecy == SECRET:
                raise TaintError("a secret operand of a variable-time instruction")
            write(secrecy)

        return effect
