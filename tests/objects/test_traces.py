"""On this processor, different secrets give the same instructions and the same addresses."""

import pytest

from objects.builds import COMPILERS, LEVELS, Build, debuggable
from objects.cases import cases
from objects.cpu import require_target
from objects.driver import answers, build_driver
from objects.marks import each_x86_target, on_bundles
from objects.traces import read_trace

SECRETS = ("random", "zeros", "ones")


def functions_whose_traces_differ(workshop, bundle, build, target, folder):
    require_target(target)
    program = build_driver(workshop, bundle, build, ["trace.c", "step.S"], ["-Wl,-z,now"])
    groups = list(zip(*(cases(bundle, secrets) for secrets in SECRETS), strict=True))
    calls = [case for group in groups for case in group]
    answers([program], bundle, target, calls=calls, cwd=folder)
    differing = set()
    for i, group in enumerate(groups):
        paths = [folder / f"trace-{i * len(SECRETS) + j}" for j in range(len(SECRETS))]
        first, *others = map(read_trace, paths)
        if any(other != first for other in others):
            differing.add(group[0].function.kernel)
        for path in paths:
            path.unlink()
    return differing


@each_x86_target
def test_the_assembly(workshop, bundle, target, tmp_path):
    assert not functions_whose_traces_differ(workshop, bundle, Build(), target, tmp_path)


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
def test_the_intrinsics(workshop, bundle, compiler, level, target, tmp_path):
    build = debuggable(compiler, level).in_form("intrinsics")
    assert not functions_whose_traces_differ(workshop, bundle, build, target, tmp_path)


@pytest.mark.parametrize(
    "leak", ["testb $1,(%rsi); je 0f; nop; 0:", "movzbl (%rsi),%eax; mov (%rbp,%rax),%al"]
)
@on_bundles("tiny")
def test_a_planted_leak_is_caught(workshop, bundle, tmp_path, leak):
    leaky = bundle.with_assembly(tmp_path, leak)
    assert functions_whose_traces_differ(workshop, leaky, Build(), "avx2", tmp_path) == {"poly_add"}
