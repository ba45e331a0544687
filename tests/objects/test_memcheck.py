"""No branch or address depends on a secret, in what each compiler makes at each level."""

import pytest

from objects.builds import debuggable
from objects.cpu import require_target
from objects.driver import answers, build_driver, expected
from objects.marks import each_compiler, each_level, on_bundles
from objects.tools import ToolError, find

# Valgrind cannot run the wider targets. test_taint.py and test_traces.py check those.
each_variant = pytest.mark.parametrize(
    ("target", "form"), [("portable", "assembly"), ("avx2", "assembly"), ("avx2", "intrinsics")]
)


def memcheck(workshop, bundle, build, target):
    require_target(target)
    find("valgrind")
    program = build_driver(workshop, bundle, build, ["memcheck.c"])
    options = ["--quiet", "--error-exitcode=1", "--default-suppressions=no"]
    return answers(["valgrind", *options, program], bundle, target)


@each_variant
@each_level
@each_compiler
@on_bundles("small", long=["toom", "bike-l1"])
def test_secrets_steer_nothing(workshop, bundle, compiler, level, target, form):
    build = debuggable(compiler, level).in_form(form)
    assert memcheck(workshop, bundle, build, target) == expected(workshop, bundle)


@each_variant
@pytest.mark.parametrize(
    ("bundle", "compiler"), [("toom", "clang-22"), ("bike-l1", "gcc")], indirect=["bundle"]
)
def test_nor_in_larger_plans(workshop, bundle, compiler, target, form):
    build = debuggable(compiler, "-O2").in_form(form)
    assert memcheck(workshop, bundle, build, target) == expected(workshop, bundle)


@pytest.mark.parametrize(
    ("leak", "report"),
    [
        ('if (a->bytes[0] & 1) { __asm__ volatile("nop"); }', "Conditional jump"),
        ("volatile uint8_t seen = b->bytes[a->bytes[0] & 63];", "Use of uninitialised value"),
    ],
)
def test_a_leak_planted_in_c_is_caught(workshop, bundle, tmp_path, leak, report):
    with pytest.raises(ToolError, match=report):
        memcheck(workshop, bundle.with_c(tmp_path, leak), debuggable("gcc", "-O2"), "portable")


def test_a_leak_planted_in_assembly_is_caught(workshop, bundle, tmp_path):
    leaky = bundle.with_assembly(tmp_path, "testb $1,(%rsi); je 0f; nop; 0:")
    with pytest.raises(ToolError, match="Conditional jump"):
        memcheck(workshop, leaky, debuggable("gcc", "-O2"), "avx2")
