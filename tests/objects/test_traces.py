"""On this processor, different secrets give the same instructions and the same addresses."""

from itertools import chain

import pytest

from fwgen.lab.audit.builds import COMPILERS, LEVELS, Build
from fwgen.lab.audit.cases import cases
from fwgen.lab.audit.driver import answers, build_driver
from fwgen.lab.audit.traces import read_trace
from objects.cpu import best_target, require_target
from objects.marks import each_vartime_input, each_x86_target, on_bundles

SECRETS = ("random", "zeros", "ones")


def takes_fixed_time(bundle, function):
    """A fixed-weight sampler for secret seeds reveals only a failure, and a state only its use."""
    sampler = bundle.sampler_of(function)
    is_fixed = sampler and sampler["secret_seed"] and not sampler["q"]
    return not function.declassified or is_fixed or function.takes("state")


def traced_cases(bundle, secrets):
    return [
        case
        for case in cases(bundle, secrets, brief=True)
        if case.function.has_secrets and takes_fixed_time(bundle, case.function)
    ]


def functions_whose_traces_differ(workshop, bundle, build, target, folder):
    require_target(target)
    program = build_driver(workshop, bundle, build, ["trace.c", "step.S"], ["-Wl,-z,now"])
    rounds = [traced_cases(bundle, secrets) for secrets in SECRETS]
    answers([program], bundle, target, calls=[*chain(*rounds)], cwd=folder)
    differing = set()
    for i, case in enumerate(rounds[0]):
        paths = [folder / f"trace-{j * len(rounds[0]) + i}" for j in range(len(SECRETS))]
        first, *others = map(read_trace, paths)
        if any(other != first for other in others):
            differing.add(case.function.short_name)
        for path in paths:
            path.unlink()
    return differing


@each_x86_target
@on_bundles("small", "mixed", long=["samplers", "symmetric", "kem", "bitflip", "fixed"])
def test_the_assembly(workshop, bundle, target, tmp_path):
    assert not functions_whose_traces_differ(workshop, bundle, Build(), target, tmp_path)


@on_bundles("kem", long=["hqc"])
def test_the_assembly_of_a_kem_on_the_best_target(workshop, bundle, tmp_path):
    assert not functions_whose_traces_differ(workshop, bundle, Build(), best_target(), tmp_path)


# The portable and avx2 targets take many steps, and memcheck can run them.
@pytest.mark.parametrize("target", ["avx2-vpclmul", "avx512"])
@pytest.mark.parametrize(
    ("compiler", "level"),
    [
        pytest.param(compiler, level, marks=() if level == "-O2" else pytest.mark.long)
        for compiler in COMPILERS
        for level in LEVELS
    ],
)
@on_bundles("small", long=["samplers", "symmetric", "kem", "bitflip"])
def test_the_intrinsics(workshop, bundle, compiler, level, target, tmp_path):
    build = Build(compiler, level).in_form("intrinsics")
    assert not functions_whose_traces_differ(workshop, bundle, build, target, tmp_path)


@on_bundles("samplers", "symmetric", "kem")
def test_the_widest_intrinsics_of_the_other_families(workshop, bundle, tmp_path):
    build = Build().in_form("intrinsics")
    assert not functions_whose_traces_differ(workshop, bundle, build, "avx512", tmp_path)


@each_vartime_input
@on_bundles("kem")
def test_a_vartime_function_leaks(workshop, bundle, tmp_path, function, argument):
    mislabelled = bundle.with_secret(tmp_path, function, argument)
    differing = functions_whose_traces_differ(workshop, mislabelled, Build(), "avx2", tmp_path)
    assert differing == {function}


@pytest.mark.parametrize(
    "leak", ["testb $1,(%rsi); je 0f; nop; 0:", "movzbl (%rsi),%eax; mov (%rbp,%rax),%al"]
)
@on_bundles("tiny")
def test_a_planted_leak_is_caught(workshop, bundle, tmp_path, leak):
    leaky = bundle.with_assembly(tmp_path, leak)
    assert functions_whose_traces_differ(workshop, leaky, Build(), "avx2", tmp_path) == {"poly_add"}


@on_bundles("mixed")
def test_a_leak_planted_in_a_sampler_is_caught(workshop, bundle, tmp_path):
    leak = r"mov %rsi,(%rsp); \g<0>; mov (%rsp),%rsi; movzbl (%rsi),%ecx; 0: sub $1,%ecx; jae 0b"
    leaky = bundle.edited(tmp_path, "_sample_avx2_asm.S", r"call \*%rax", leak)
    differing = functions_whose_traces_differ(workshop, leaky, Build(), "avx2", tmp_path)
    assert differing == {"sample_fixed"}
