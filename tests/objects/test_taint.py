"""No branch or address in the assembled kernels depends on a secret. Any x86-64 CPU can check."""

import pytest

from fwgen.lab.audit.taint import TaintError
from fwgen.lab.audit.taint_runs import unreached_after_analysis
from objects.marks import each_vartime_input, each_x86_target, on_bundles


@each_x86_target
@on_bundles(
    *("small", "tiny", "even", "toom", "ring-l1", "samplers", "symmetric"),
    *("kem", "bitflip", "hqc"),
    long=["unrolled", "fixed", "bike-l1", "bike-l3", "bike-l5", "hqc-1"],
)
def test_every_instruction_is_reached_and_none_leaks(workshop, bundle, target):
    assert unreached_after_analysis(workshop, bundle, target) == []


@on_bundles("bike-l1")
def test_nor_in_a_real_kem_on_the_target_that_fewest_processors_run(workshop, bundle):
    assert unreached_after_analysis(workshop, bundle, "avx512") == []


@each_vartime_input
@on_bundles("kem")
def test_a_vartime_function_leaks(workshop, bundle, tmp_path, function, argument):
    with pytest.raises(TaintError, match=r"a secret (branch|address)"):
        unreached_after_analysis(
            workshop, bundle.with_secret(tmp_path, function, argument), "avx512"
        )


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


@pytest.mark.parametrize(
    ("pattern", "replacement", "report"),
    [
        (r"\tor .* public: Which candidates.*", "", "a secret (branch|address)"),
        (r"\tor .* public: Whether the candidates.*", "", "a secret branch"),
        (
            r"\tcall \*%rax",
            r"\tpush %rsi; \g<0>; pop %rsi; cmpq $0,(%rsi); je 0f; 0:",
            "secret branch",
        ),
        (r"\tcall \*%rax", r"\tadd $4096,%rdx; \g<0>", "outside every buffer"),
        (r"_do_open_bits_to_indices\)\n(?=\t)", r"\g<0>or %rax,%rax\n", "reveals nothing"),
    ],
)
@on_bundles("mixed")
def test_a_fault_planted_in_a_sampler_is_caught(
    workshop, bundle, tmp_path, pattern, replacement, report
):
    faulty = bundle.edited(tmp_path, "_sample_avx2_asm.S", pattern, replacement)
    with pytest.raises(TaintError, match=report):
        unreached_after_analysis(workshop, faulty, "avx2")


def test_a_leak_on_a_path_that_no_case_takes_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.with_assembly(tmp_path, "cmp $0,%rsi; jne 0f; cmpq $0,(%rsi); je 0f; 0:")
    with pytest.raises(TaintError, match="a secret branch"):
        unreached_after_analysis(workshop, faulty, "avx2")


def test_code_that_no_path_reaches_is_reported(workshop, bundle, tmp_path):
    end = r"\w+_END_SUBROUTINE\(\w+_do_poly_add\)"
    faulty = bundle.edited(tmp_path, "_ring_avx2_asm.S", end, r"divq (%rsi)\n\g<0>")
    (unreached,) = unreached_after_analysis(workshop, faulty, "avx2")
    assert "div" in unreached
