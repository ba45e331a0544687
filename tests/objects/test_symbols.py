"""All names carry the prefix, so bundles can be combined; and only the target is writable."""

import re

import pytest

from fwgen.lab.audit.builds import Build
from objects.cpu import best_target
from objects.machine_code import exported, symbols
from objects.marks import each_form, on_bundles
from objects.tools import run

SHARED_MACROS = re.compile(r"FW_ERR_\w+")
RELOCATED = ".data.rel.ro.local"  # constants with addresses in them, which only the loader writes


def foreign_symbols(bundle, objects):
    names = [name for path in objects for name in exported(path)]
    assert names
    return [name for name in names if not name.startswith(f"{bundle.prefix}_")]


def foreign_macros(bundle):
    """But for a kernel file's abbreviations, which end with it."""
    names = [
        found[1]
        for path in bundle.files(".c", ".h", ".S", ".inc")
        for found in re.finditer(r"^\s*#\s*define\s+(\w+)", path.read_text(), re.MULTILINE)
        if path.suffix == ".h" or f"\n#undef {found[1]}\n" not in found.string[found.end() :]
    ]
    assert names
    own = f"{bundle.prefix.upper()}_"
    return [name for name in names if not name.startswith(own) and not SHARED_MACROS.match(name)]


def writable_data(objects):
    """The size of each section that is loaded writable, and is not empty."""
    rows = re.findall(
        r"\] (\S+) +\S+ +\w{16} \w+ (\w+) \w\w +WA", run("readelf", "--sections", "-W", *objects)
    )
    return [(name, int(size, 16)) for name, size in rows if int(size, 16) and name != RELOCATED]


def caller_of(workshop, bundles, includes):
    """A program that prints each bundle's target."""
    lines = ["#include <stdio.h>", *(f'#include "{path}"' for path in includes)]
    calls = "".join(f"puts({bundle.prefix}_target());" for bundle in bundles)
    return workshop.source("caller.c", "\n".join([*lines, f"int main(void) {{ {calls} }}\n"]))


@each_form
@on_bundles("small", "samplers", "symmetric", "kem", "hqc", long=["twin", "bike-l1", "bitflip"])
def test_symbols_carry_the_prefix(workshop, bundle, form):
    assert foreign_symbols(bundle, workshop.objects(bundle, Build().in_form(form))) == []


@on_bundles("twin")
def test_peachpy_symbols_carry_the_prefix(workshop, bundle):
    objects = [workshop.encode(bundle, source, "elf") for source in bundle.files("_asm.S")]
    assert foreign_symbols(bundle, objects) == []


@on_bundles("small", "twin", "bike-l1", "mixed", "kem", "bitflip")
def test_macros_and_files_carry_the_prefix(bundle):
    assert foreign_macros(bundle) == []
    names = {path.name for path in bundle.files("") if not path.name.startswith(bundle.prefix)}
    assert names == {"CMakeLists.txt", "Makefile", "meson.build"}


def test_other_sizes_and_prefixes_link_side_by_side(workshop, generate):
    bundles = [generate(name) for name in ("small", "twin", "bike-l1", "kem")]
    headers = [bundle.path / "include" / f"{bundle.prefix}.h" for bundle in bundles]
    objects = [path for bundle in bundles for path in workshop.objects(bundle, Build())]
    program = workshop.link([caller_of(workshop, bundles, headers), *objects], Build())
    assert run(program).split() == [best_target()] * len(bundles)


@each_form
@on_bundles("mixed", long=["kem"])
def test_and_compile_as_one_file_of_each_language(workshop, generate, bundle, form):
    bundles = [generate("small"), generate("twin"), bundle]
    c_files, assembly_files = (
        [path for each in bundles for path in each.files(ending)] for ending in (".c", ".S")
    )
    assembly = workshop.source("all.S", "".join(f'#include "{path}"\n' for path in assembly_files))
    flags = [*Build().in_form(form).switches, *(f"-I{b.path}/include" for b in bundles)]
    sources = [caller_of(workshop, bundles, c_files), assembly]
    program = workshop.link(sources, Build(flags="-O0 -Werror"), *flags)
    assert run(program).split() == [best_target()] * len(bundles)


@each_form
@on_bundles("small", "samplers", "symmetric", "kem")
def test_the_only_writable_data_is_the_choice_of_target(workshop, bundle, form):
    objects = workshop.objects(bundle, Build().in_form(form))
    assert writable_data(objects) == [(".bss", 4)]
    found = [name for path in objects for name, (kind, _) in symbols(path).items() if kind == "b"]
    assert found == [f"{bundle.prefix}_chosen_target"]


@each_form
@on_bundles("small", "samplers", "symmetric", "kem")
def test_little_is_asked_of_the_c_library(workshop, bundle, form):
    objects = workshop.objects(bundle, Build().in_form(form))
    wanted = set(run("nm", "--undefined-only", "-j", *objects).split())
    foreign = {name for name in wanted if not name.startswith(bundle.prefix)}
    assert foreign - {"memcpy", "memset"} == ({"getentropy"} if bundle.takes_rng else set())


@on_bundles("mixed")
def test_the_system_generator_fills_a_long_request(workshop, bundle):
    source = workshop.source(
        "system.c",
        f'#include <stdio.h>\n#include "{bundle.prefix}.h"\n'
        f"int main(void) {{ const fw_rng *rng = {bundle.prefix}_system_rng();"
        "uint8_t out[1000] = {0}; int status = rng->fill(rng->state, out, 900);"
        'for (int i = 0; i < 1000; i++) { printf("%02x", out[i]); } return status; }\n',
    )
    objects = [workshop.compile(bundle, source, Build()), *workshop.objects(bundle, Build())]
    out = bytes.fromhex(run(workshop.link(objects, Build())))
    assert bytes(16) not in out[:900]
    assert out[900:] == bytes(100)


@pytest.fixture
def untidy(bundle, tmp_path):
    return bundle.edited(tmp_path, "_dispatch.c", r"\Z", "#define STRAY 1\nint stray = STRAY;\n")


def test_an_abbreviation_that_outlives_its_file_is_caught(bundle, tmp_path):
    assert foreign_macros(bundle.edited(tmp_path, "_avx2_asm.S", "#undef END\n", "")) == ["END"]


def test_planted_names_and_data_are_caught(workshop, untidy):
    objects = workshop.objects(untidy, Build())
    assert foreign_symbols(untidy, objects) == ["stray"]
    assert foreign_macros(untidy) == ["STRAY"]
    assert (".data", 4) in writable_data(objects)
