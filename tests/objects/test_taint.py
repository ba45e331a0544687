"""No branch or address in the assembled kernels depends on a secret. Any x86-64 CPU can check."""

import pytest

from objects.builds import Build
from objects.cases import cases
from objects.machine_code import exported, sections, without_padding
from objects.marks import each_x86_target, on_bundles
from objects.taint import SECRET, Machine, Region, TaintError

# Zen 1 and 2 run these as a microcoded loop.
VARIABLE_TIME = {"avx2": ("pdep", "pext")}


def operand(argument, value):
    if argument.is_number:
        return SECRET if argument.secret else int.from_bytes(value, "little")
    cells = [SECRET] * argument.size if argument.secret else list(value)
    return Region(argument.name, cells, argument.written)


def analyse_module(workshop, bundle, target, module):
    assembled = workshop.compile(bundle, module, Build())
    tables_source = module.with_name(f"{bundle.tables_of(module, target)}.c")
    (tables,) = sections(workshop.compile(bundle, tables_source, Build()), ".rodata")
    (code,) = sections(assembled, ".text")
    machine, entries = Machine(code, VARIABLE_TIME.get(target, ())), exported(assembled)
    for case in cases(bundle):
        function = case.function
        if bundle.module_of(function, target) != module:
            continue
        arguments = [*map(operand, function.arguments, case.values)]
        # What an earlier call left in the workspace may be secret.
        arguments.append(Region("the workspace", [SECRET] * function.scratch_bytes, writable=True))
        arguments.append(Region("the tables", list(tables), writable=False))
        machine.call(entries[bundle.entry(function, target)], arguments)
        if left := machine.secrets_left() - ({"rax"} if function.returns else set()):
            raise TaintError(f"{function.kernel} leaves a secret in {sorted(left)}")
    everything = without_padding(machine.instructions.values())
    return [f"{one.ip:#x}: {one}" for one in everything if one.ip not in machine.executed]


def unreached_after_analysis(workshop, bundle, target):
    modules = bundle.modules(target, "_asm.S")
    return [line for m in modules for line in analyse_module(workshop, bundle, target, m)]


@each_x86_target
@on_bundles("small", "tiny", "even", "toom", "bike-l1", long=["unrolled", "bike-l3", "bike-l5"])
def test_every_instruction_is_reached_and_none_leaks(workshop, bundle, target):
    assert unreached_after_analysis(workshop, bundle, target) == []


SPILLED = "vmovdqu (%rsi),%ymm0; vmovdqu %ymm0,-64(%rsp); movzbl -40(%rsp),%eax"


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("cmpq $0,(%rsi); je 0f; 0:", "a secret branch"),
        ("mov (%rsi),%rax; and $1,%rax; jne 0f; 0:", "a secret branch"),
        ("movzbl (%rsi),%eax; mov (%rbp,%rax),%rax", "a secret address"),
        (f"{SPILLED}; vpxor (%rbp,%rax),%ymm1,%ymm1", "a secret address"),
        ("vpaddq (%rsi),%ymm1,%ymm0; vpmovmskb %ymm0,%eax; mov %al,(%rdi,%rax)", "secret address"),
        ("pext (%rsi),%rax,%rax", "a secret operand of a variable-time"),
        ("divq (%rsi)", "an unknown instruction"),
        ("vpgatherqq %ymm0,(%rbp,%ymm1),%ymm2", "an unknown instruction"),
        ("mov -1(%rsi),%rax", "outside every buffer"),
        ("movq $0,(%rsi)", "a write to a"),
        ("vmovdqu (%rsi),%ymm15", "leaves a secret in .'zmm15'"),
        ("pushq (%rsi); pop %rax", "leaves a secret in .*'stack'"),
    ],
)
def test_a_planted_fault_is_caught(workshop, bundle, tmp_path, fault, report):
    with pytest.raises(TaintError, match=report):
        unreached_after_analysis(workshop, bundle.with_assembly(tmp_path, fault), "avx2")


def test_code_that_no_case_reaches_is_reported(workshop, bundle, tmp_path):
    faulty = bundle.with_assembly(tmp_path, "cmp $0,%rsi; jne 0f; divq (%rsi); 0:")
    (unreached,) = unreached_after_analysis(workshop, faulty, "avx2")
    assert "div" in unreached
