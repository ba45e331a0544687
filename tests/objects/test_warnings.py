"""Each file is plain C11 that draws no warning, and the header is C++ too."""

import pytest

from objects.builds import Build
from objects.driver import build_driver
from objects.marks import each_compiler, each_foreign_machine, each_form, on_bundles
from objects.tools import MINGW, ToolError, run

WARNINGS = "-pedantic -Wall -Wextra -Wconversion -Wshadow -Wvla -Wcast-align -Werror"


def diagnostics(bundle, compiler, form="assembly", flags="-O0"):
    """Each C file is compiled alone. Clang gives these warnings before it makes code."""
    stage = ["-fsyntax-only"] if compiler.startswith("clang") else ["-S", "-o", "-"]
    options = [*WARNINGS.split(), *flags.split(), *Build().in_form(form).switches, *stage]
    found = []
    for source in bundle.files(".c"):
        try:
            run(compiler, "-std=c11", *options, "-I", bundle.path / "include", source)
        except ToolError as error:
            found.append(str(error))
    return "\n".join(found)


@each_form
@each_compiler
@on_bundles("small", "tiny", "even", "portable-only", long=["toom", "unrolled", "ring-l1"])
def test_no_warnings(bundle, compiler, form):
    assert not diagnostics(bundle, compiler, form)


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
@on_bundles("samplers", "symmetric", "kem", long=["bitflip", "fixed"])
def test_none_in_the_other_families(bundle, compiler):
    assert not diagnostics(bundle, compiler, "intrinsics")


@on_bundles(
    "ring-l1",
    long=["samplers", "symmetric", "small", "tiny", "even", "toom", "unrolled", "kem", "bike-l1"],
)
def test_none_from_the_optimiser(bundle):
    assert not diagnostics(bundle, "gcc", "intrinsics", "-O2 -Wcast-align=strict")


@each_foreign_machine
@on_bundles("small", "mixed", long=["kem"])
def test_none_on_other_machines(bundle, triple):
    assert not diagnostics(bundle, f"{triple}-gcc")


@each_form
@on_bundles("mixed", long=["small"])
def test_none_from_mingw(bundle, form):
    assert not diagnostics(bundle, MINGW, form)


@each_form
@on_bundles("mixed", long=["small"])
def test_mingw_links_a_program(workshop, bundle, form):
    program = build_driver(workshop, bundle, Build(MINGW, "-O1").in_form(form))
    assert program.read_bytes().startswith(b"MZ")


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
@pytest.mark.parametrize("compiler", ["g++", "clang-14", "clang-22"])
@on_bundles("mixed", "kem", long=["samplers", "symmetric"])
def test_the_header_is_cplusplus_with_c_linkage(bundle, compiler, standard):
    uses = "".join(f"auto *use_{f.short_name} = &{f.name};\n" for f in bundle.functions)
    source = f'#include "{bundle.prefix}.h"\n{uses}'.encode()
    options = [f"-std={standard}", *WARNINGS.split(), "-I", bundle.path / "include"]
    assembly = run(compiler, *options, "-S", "-o", "-", "-x", "c++", "-", stdin=source)
    assert {function.name for function in bundle.functions} <= set(assembly.split())


@pytest.mark.parametrize(
    ("compiler", "fault", "report"),
    [
        ("gcc", "__int128 wide = 0; (void)wide;", "pedantic"),
        ("clang-14", "out->bytes[0] = (uint8_t)(1ull << 64);", "shift-count-overflow"),
    ],
)
@on_bundles("portable-only")
def test_a_planted_warning_is_caught(bundle, tmp_path, compiler, fault, report):
    assert report in diagnostics(bundle.with_c(tmp_path, fault), compiler)
