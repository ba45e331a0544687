"""Each file is plain C11 that draws no warning, and the header is C++ too."""

import pytest

from fwgen.lab.audit.builds import WARNINGS, Build
from objects.marks import (
    each_compiler,
    each_foreign_machine,
    each_form,
    on_bundles,
    on_foreign_machines,
)
from objects.tools import MINGW, run


def diagnostics(workshop, bundle, compiler, form="assembly", level="-O0"):
    """Each C file is compiled alone. Clang gives these warnings before it makes code."""
    flags = "-fsyntax-only" if compiler.startswith("clang") else level
    return workshop.diagnostics(bundle, Build(compiler, flags).in_form(form))


@each_form
@each_compiler
@on_bundles("small", "tiny", "portable-only", long=["even", "toom", "unrolled", "ring-l1"])
def test_no_warnings(workshop, bundle, compiler, form):
    assert not diagnostics(workshop, bundle, compiler, form)


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
@on_bundles("samplers", "symmetric", "kem", "hqc", long=["bitflip", "fixed"])
def test_none_in_the_other_families(workshop, bundle, compiler):
    assert not diagnostics(workshop, bundle, compiler, "intrinsics", "-O2")


@on_bundles("small", long=["bike-l1", "tiny", "even", "toom", "unrolled", "ring-l1"])
def test_none_from_the_optimiser(workshop, bundle):
    assert not diagnostics(workshop, bundle, "gcc", "intrinsics", "-O2")


@each_foreign_machine
@on_bundles("mixed", long=["small", "kem"])
def test_none_on_other_machines(workshop, bundle, triple):
    assert not diagnostics(workshop, bundle, f"{triple}-gcc")


@on_foreign_machines("mixed", "samplers", "symmetric", "kem", "bike-l1", "portable-bike-l1")
def test_nor_from_their_optimisers(workshop, bundle, triple):
    assert not diagnostics(workshop, bundle, f"{triple}-gcc", level="-O2")


@each_form
@on_bundles("mixed", long=["small"])
def test_none_from_mingw(workshop, bundle, form):
    assert not diagnostics(workshop, bundle, MINGW, form, "-O1")


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
@pytest.mark.parametrize("compiler", ["g++", "clang-14", "clang-22"])
@on_bundles("mixed", "kem", long=["samplers", "symmetric"])
def test_the_header_is_cplusplus_with_c_linkage(bundle, compiler, standard):
    uses = "".join(f"auto *use_{f.short_name} = &{f.name};\n" for f in bundle.functions)
    source = f'#include "{bundle.prefix}.h"\n{uses}'.encode()
    options = [f"-std={standard}", *WARNINGS, "-Werror", "-I", bundle.path / "include"]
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
def test_a_planted_warning_is_caught(workshop, bundle, tmp_path, compiler, fault, report):
    assert report in diagnostics(workshop, bundle.with_c(tmp_path, fault), compiler)
