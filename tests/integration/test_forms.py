"""A bundle with one form builds in each way, and uses the best code that the build allows."""

import os

import pytest
from objects.cpu import require_target
from objects.tools import run

from fwgen.lab.audit.programs import ToolError

PROGRAM = """\
#include <stdio.h>
#include "p.h"
int main(void) {
    static p_poly one = {{1}}, x = {{2}}, sum;
    p_poly_add(&sum, &one, &x);
    return printf("%s %d", p_target(), sum.bytes[0]) < 0;
}
"""


@pytest.fixture
def ring(bundle_of):
    require_target("avx2")
    options = "--r 7 --only poly_add --prefix p --target avx2"
    return lambda form: bundle_of(form, f"{options} --set forms={form}")


def by_hand(bundle, _build, switches):
    return [*switches, *bundle.glob("src/*.[cS]")]


def by_make(bundle, build, switches):
    run("make", "-C", bundle, f"BUILD={build}", "CFLAGS=-O0", f"CPPFLAGS={' '.join(switches)}")
    return [build / "libp.a"]


def by_cmake(bundle, build, switches):
    options = (f"{switch}=ON" for switch in switches)
    run("cmake", "-S", bundle, "-B", build, "-G", "Ninja", "-DCMAKE_C_FLAGS=-O0", *options)
    run("cmake", "--build", build, "--parallel", 1)
    return [build / "libp.a"]


def by_meson(bundle, build, switches):
    environment = os.environ | {"CFLAGS": " ".join(switches)}
    run("meson", "setup", build, bundle, "-Doptimization=0", env=environment)
    run("ninja", "-C", build, "-j", 1)
    return [build / "libp.a"]


def output_of(bundle, folder, inputs, compiler="cc"):
    (folder / "main.c").write_text(PROGRAM)
    run(compiler, f"-I{bundle}/include", folder / "main.c", *inputs, "-o", folder / "main")
    return run(folder / "main")


@pytest.mark.parametrize("way", [by_hand, by_make, by_cmake, by_meson])
@pytest.mark.parametrize(
    ("form", "switches", "target"),
    [
        ("assembly", [], "avx2"),
        ("assembly", ["-DFW_NO_ASM"], "portable"),
        ("intrinsics", [], "avx2"),
        pytest.param("intrinsics", ["-DFW_NO_ASM"], "avx2", marks=pytest.mark.long),
    ],
)
def test_each_way_of_building(ring, tmp_path, way, form, switches, target):
    inputs = way(ring(form), tmp_path / "build", switches)
    assert output_of(ring(form), tmp_path, inputs) == f"{target} 3"


def test_memory_sanitizer_gets_the_portable_c_in_place_of_assembly(ring, tmp_path):
    inputs = by_hand(ring("assembly"), None, ["-fsanitize=memory"])
    assert output_of(ring("assembly"), tmp_path, inputs, "clang-14") == "portable 3"


def test_cmake_says_how_to_get_a_missing_peachpy_folder(ring, tmp_path):
    with pytest.raises(ToolError, match=r"add\s+peachpy\s+to\s+the\s+key\s+forms"):
        by_cmake(ring("assembly"), tmp_path, ["-DFW_PEACHPY"])
