"""On this processor, different secrets give the same instructions and the same addresses."""

import pytest

from fwgen.arch.x86.audit.traces import check_traces
from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.cases import varying_in_time
from fwgen.lab.audit.programs import ToolError
from fwgen.lab.audit.selection import COMPILERS
from objects.builds import LEVELS
from objects.cpu import best_target, require_target
from objects.hqc_presets import LEVEL_1
from objects.marks import each_vartime_input, each_x86_target, on_bundles, sampled


def functions_whose_traces_differ(workshop, bundle, build, target):
    require_target(target)
    result = check_traces(workshop, bundle, build, target)
    assert result.omitted == varying_in_time(bundle)
    return {finding.split()[0] for finding in result.findings}


@each_x86_target
@on_bundles("small", "mixed", long=["samplers", "symmetric", "kem", "bitflip", "fixed"])
def test_the_assembly(workshop, bundle, target):
    assert not functions_whose_traces_differ(workshop, bundle, Build(), target)


@on_bundles("kem", "hqc", "hqc-v5-0", "hqc-2025", long=LEVEL_1)
def test_the_assembly_of_a_kem_on_the_best_target(workshop, bundle):
    assert not functions_whose_traces_differ(workshop, bundle, Build(), best_target())


# The portable and avx2 targets take many steps, and memcheck can run them.
@pytest.mark.parametrize("target", ["avx2-vpclmul", "avx512"])
@sampled(("compiler", "level"), COMPILERS, LEVELS, quick=[("gcc", "-O2"), ("clang-22", "-O2")])
@on_bundles("small", long=["samplers", "symmetric", "kem", "bitflip", "hqc", "hqc-v5-0"])
def test_the_intrinsics(workshop, bundle, compiler, level, target):
    build = Build(compiler, level).in_form("intrinsics")
    assert not functions_whose_traces_differ(workshop, bundle, build, target)


@on_bundles("samplers", "symmetric", "kem")
def test_the_widest_intrinsics_of_the_other_families(workshop, bundle):
    build = Build().in_form("intrinsics")
    assert not functions_whose_traces_differ(workshop, bundle, build, "avx512")


@each_vartime_input
@on_bundles("kem")
def test_a_vartime_function_leaks(workshop, bundle, tmp_path, function, argument):
    mislabelled = bundle.with_secret(tmp_path, function, argument)
    differing = functions_whose_traces_differ(workshop, mislabelled, Build(), "avx2")
    assert differing == {function}


@pytest.mark.parametrize(
    "leak",
    [
        "testb $1,(%rsi); je 0f; nop; 0:",
        "testb $1,(%rsi); je 0f; nop; jmp 1f; 0: nop; jmp 1f; 1:",  # as many steps on each side
        "movzbl (%rsi),%eax; mov (%r15,%rax),%al",
        "xor %eax,%eax; jmp 0f; 0: mov (%rsi),%al; mov (%r15,%rax),%cl; xor %eax,%eax",
        "movzbl (%rsi),%eax; prefetcht0 (%r15,%rax); xor %eax,%eax",
        "movzbl (%rsi),%eax; sub %rax,%rsp; push %rcx; pop %rcx; add %rax,%rsp",
        "push %rsi; movzbl (%rsi),%ecx; and $7,%ecx; rep lodsb; pop %rsi",
        "movzbl (%rsi),%eax; and $1,%eax; lea 0f(%rip),%rcx; add %rcx,%rax; jmp *%rax; 0: nop",
    ],
)
@on_bundles("tiny")
def test_a_planted_leak_is_caught(workshop, bundle, tmp_path, leak):
    leaky = bundle.with_assembly(tmp_path, leak)
    assert functions_whose_traces_differ(workshop, leaky, Build(), "avx2") == {"poly_add"}


@on_bundles("mixed")
def test_a_leak_planted_in_a_sampler_is_caught(workshop, bundle, tmp_path):
    leak = r"mov [rsp],rsi; \g<0>; mov rsi,[rsp]; movzx ecx,byte ptr [rsi]; 2: sub ecx,1; jae 2b"
    leaky = bundle.edited(tmp_path, "_x86.inc", "call rax", leak)
    differing = functions_whose_traces_differ(workshop, leaky, Build(), "avx2")
    assert differing == {"sample_fixed"}


@on_bundles("tiny")
def test_a_gather_is_refused(workshop, bundle, tmp_path):
    gather = "vpxor %ymm0,%ymm0,%ymm0; vpgatherqq %ymm0,(%r15,%ymm1),%ymm2"
    with pytest.raises(ToolError, match="cannot see the addresses of vpgatherqq"):
        functions_whose_traces_differ(
            workshop, bundle.with_assembly(tmp_path, gather), Build(), "avx2"
        )
