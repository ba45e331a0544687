"""A bundle is quiet under each sanitizer, and survives the boldest optimisations."""

import pytest

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.cases import cases
from fwgen.lab.audit.driver import answers, build_driver
from fwgen.lab.audit.programs import ToolError
from objects.builds import TEST_DRIVERS, for_this_cpu
from objects.cpu import TARGETS, X86_TARGETS, best_target, require_target
from objects.driver import expected
from objects.marks import each_form, each_target, levels_with_quick, on_bundles
from objects.tools import require_sanitizers

ADDRESS = Build("gcc", "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all")
UNDEFINED = Build("clang-14", "-O0 -fsanitize=undefined -fno-sanitize-recover=all")
MEMORY = Build("clang-14", "-O1 -fsanitize=memory")
THREAD = Build("clang-14", "-O1 -fsanitize=thread -pthread")

# These sanitizers are older than the widest address randomisation of Linux.
FIXED_ADDRESSES = ("setarch", "--addr-no-randomize")


def sanitized(workshop, bundle, build, target):
    require_sanitizers(build.compiler)
    require_target(target)
    program = build_driver(workshop, bundle, for_this_cpu(build))
    return answers([*FIXED_ADDRESSES, program], bundle, target)


def first_calls_from_threads(workshop, bundle):
    require_sanitizers(THREAD.compiler)
    program = build_driver(workshop, bundle, THREAD, [TEST_DRIVERS / "threads.c"])
    return answers([*FIXED_ADDRESSES, program], bundle, best_target(), forced=False)


@each_target
@pytest.mark.parametrize(
    "build",
    [
        pytest.param(ADDRESS, id="address"),
        pytest.param(ADDRESS.in_form("intrinsics"), id="address-C", marks=pytest.mark.long),
        pytest.param(UNDEFINED, id="undefined"),
        pytest.param(UNDEFINED.in_form("intrinsics"), id="undefined-C"),
        pytest.param(MEMORY, id="memory"),
    ],
)
@on_bundles("small", long=["tiny", "even", "toom", "bike-l1", "samplers", "symmetric", "kem"])
def test_sanitizers_are_quiet(workshop, bundle, build, target):
    assert sanitized(workshop, bundle, build, target) == expected(workshop, bundle)


@on_bundles("small")
def test_a_false_promise_of_alignment_is_caught(workshop, bundle, tmp_path):
    true, false = r"aligned\(workspace, 16\);", "uint8_t *odd = workspace + 8; aligned(odd, 16);"
    with pytest.raises(ToolError) as error:
        sanitized(
            workshop,
            bundle.edited(tmp_path, "_ring_portable.c", true, false),
            UNDEFINED,
            "portable",
        )
    assert "assumption of 16 byte alignment" in error.value.report


# avx2-vpclmul has the code of avx2, but for the multiplier and AES.
@pytest.mark.parametrize("target", levels_with_quick(["portable", "avx2", "avx512"], TARGETS))
@on_bundles(
    "samplers", "symmetric", "kem", "hqc", long=["bitflip", "fixed", "hqc-v5-0", "hqc-2025"]
)
def test_and_about_the_other_families(workshop, bundle, target):
    build = Build("clang-14", "-O0 -fsanitize=memory,undefined -fno-sanitize-recover=all")
    if target != "avx2-vpclmul":
        build = build.without("avx2-vpclmul")
    assert sanitized(workshop, bundle, build, target) == expected(workshop, bundle)


@on_bundles("kem", long=["hqc", "hqc-v5-0", "hqc-2025"])
def test_and_about_malformed_keys_and_indices(workshop, bundle):
    flags = "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"
    build = Build("clang-14", flags).without(*X86_TARGETS)
    require_sanitizers(build.compiler)
    command = [*FIXED_ADDRESSES, build_driver(workshop, bundle, build)]
    lines = answers(
        command, bundle, "portable", calls=cases(bundle, "zeros") + cases(bundle, "ones")
    )
    assert {line.split()[1] for line in lines if line.startswith("decaps")} == {"0"}


@each_target
@each_form
@pytest.mark.parametrize("compiler", levels_with_quick("gcc", ["gcc", "clang-22"]))
@on_bundles("small", long=["toom", "bike-l1", "samplers", "symmetric", "kem"])
def test_strict_aliasing_across_files_changes_nothing(workshop, bundle, compiler, form, target):
    require_target(target)
    build = for_this_cpu(Build(compiler, "-O3 -flto -fstrict-aliasing").in_form(form))
    program = build_driver(workshop, bundle, build)
    assert answers([program], bundle, target) == expected(workshop, bundle)


@on_bundles("mixed", long=["small", "kem"])
def test_first_calls_from_many_threads_do_not_race(workshop, bundle):
    assert first_calls_from_threads(workshop, bundle) == expected(workshop, bundle)


@pytest.mark.parametrize(
    ("build", "fault", "report"),
    [
        (ADDRESS, "char c[8], *volatile p = c; p[8] = 0;", "buffer-overflow|insufficient space"),
        (UNDEFINED, "volatile int word = *(const int *)(a->bytes + 1);", "misaligned"),
        (UNDEFINED, "volatile int n = 64; out->bytes[0] = (uint8_t)(1ull << n);", "shift exponent"),
        (MEMORY, "int c, *volatile p = &c; if (*p == 7) { return; }", "use-of-uninitialized"),
    ],
)
def test_a_planted_fault_is_caught(workshop, bundle, tmp_path, build, fault, report):
    with pytest.raises(ToolError, match=report):
        sanitized(workshop, bundle.with_c(tmp_path, fault), build, "portable")


def test_a_planted_race_is_caught(workshop, bundle, tmp_path):
    racy = bundle.with_c(tmp_path, "static volatile int calls; calls++;")
    with pytest.raises(ToolError, match="data race"):
        first_calls_from_threads(workshop, racy)
