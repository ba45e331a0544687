"""Each object that PeachPy writes holds the assembler's instructions, and links."""

import shutil
import sys
from itertools import zip_longest

import pytest

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import answers, driver_sources
from fwgen.lab.audit.programs import ToolError
from objects.bundles import Bundle
from objects.cpu import X86_TARGETS, require_target
from objects.driver import expected
from objects.machine_code import exported, listing
from objects.marks import each_x86_target, on_bundles
from objects.systems import assert_agrees_under_wine, binary_input
from objects.tools import MINGW, SYSTEM_PYTHON, find, require_peachpy, run

# Mach-O has System V's code. Its assembler leaves calls to the linker, so ELF stands in for it.
ASSEMBLERS = {"elf": Build(), "macho": Build(), "coff": Build(MINGW)}
QUICK = [("samplers", "coff"), ("symmetric", "elf"), ("kem", "coff"), ("hqc", "elf")]


def differences(workshop, bundle, target, object_format):
    """Pairs of PeachPy's and the assembler's instructions, or entry points, that differ."""
    pairs = []
    for source in bundle.modules(target, "_asm.S"):
        lines, places = listing(workshop.encode(bundle, source, object_format))
        del places[f"{source.stem}_subroutines"]
        assembled = workshop.compile(bundle, source, ASSEMBLERS[object_format])
        wanted_lines, wanted_places = listing(assembled)
        pairs += [*zip_longest(lines, wanted_lines), (places, wanted_places)]
    return [(one, other) for one, other in pairs if one != other]


def encoded(workshop, bundle, object_format):
    return [workshop.encode(bundle, source, object_format) for source in bundle.files("_asm.S")]


def linked(workshop, bundle, object_format, *flags):
    build = ASSEMBLERS[object_format]
    sources = [*driver_sources(workshop, bundle), *bundle.files(".c")]
    objects = [workshop.compile(bundle, source, build) for source in sources]
    return workshop.link(objects + encoded(workshop, bundle, object_format), build, *flags)


def entries(bundle):
    return {bundle.entry(f, target) for f in bundle.functions for target in X86_TARGETS}


@each_x86_target
@pytest.mark.parametrize(
    ("bundle", "object_format"),
    [
        pytest.param(name, form, marks=() if quick else pytest.mark.long)
        for name in (
            "small",
            "bike-l1",
            "kem",
            "hqc",
            "bitflip",
            "tiny",
            "even",
            "toom",
            "unrolled",
            "samplers",
            "symmetric",
        )
        for form in ASSEMBLERS
        for quick in [name == "small" or (name, form) in QUICK]
    ],
    indirect=["bundle"],
)
def test_both_disassemble_alike(workshop, bundle, object_format, target):
    assert differences(workshop, bundle, target, object_format) == []


@pytest.mark.parametrize(
    ("ending", "pattern", "replacement"),
    [
        ("_encode.py", r"mnemonic\.upper\(\)", 'mnemonic.upper().replace("VPXOR", "VPOR")'),
        ("_assemble.py", '"jb": 2', '"jb": 3'),
        ("_preprocess.py", r'">": operator\.gt', '">": operator.ge'),
    ],
)
def test_a_planted_difference_is_caught(workshop, bundle, tmp_path, ending, pattern, replacement):
    faulty = bundle.edited(tmp_path, ending, pattern, replacement)
    assert differences(workshop, faulty, "avx2", "elf")


@each_x86_target
@pytest.mark.parametrize("linker", ["ld.bfd", "ld.gold", "ld.lld-14"])
@on_bundles("mixed", long=["small"])
def test_elf_links_and_runs(workshop, bundle, tmp_path, linker, target):
    require_target(target)
    (tmp_path / "ld").symlink_to(find(linker))
    program = linked(workshop, bundle, "elf", "-B", tmp_path, "-Wl,--fatal-warnings")
    assert answers([program], bundle, target) == expected(workshop, bundle)


def test_elf_has_both_notes(workshop, bundle):
    flags = ["-shared", "-nostdlib", "-Wl,-z,cet-report=error,-z,text"]
    library = workshop.link(encoded(workshop, bundle, "elf"), Build(), *flags)
    (stack,) = (row for row in run("readelf", "-lW", library).splitlines() if "GNU_STACK" in row)
    assert "RW" in stack.split()
    assert "IBT, SHSTK" in run("readelf", "--notes", library)


def test_macho_links(workshop, bundle, tmp_path):
    options = ["-dylib", "-arch", "x86_64", "-platform_version", "macos", "11.0", "11.0"]
    run("ld64.lld-14", *options, *encoded(workshop, bundle, "macho"), "-o", tmp_path / "out")
    assert {f"_{name}" for name in entries(bundle)} <= exported(tmp_path / "out").keys()


def test_coff_links_with_mingw_and_runs(workshop, bundle):
    program = linked(workshop, bundle, "coff", binary_input(workshop))
    assert entries(bundle) <= exported(program).keys()
    assert_agrees_under_wine(workshop, bundle, program, X86_TARGETS)


def test_coff_links_with_lld(workshop, bundle, tmp_path):
    options = ["/dll", "/noentry", "/out:out.dll", *(f"/export:{name}" for name in entries(bundle))]
    run("lld-link-14", *options, *encoded(workshop, bundle, "coff"), cwd=tmp_path)
    table = run("llvm-readobj-14", "--coff-exports", tmp_path / "out.dll")
    assert entries(bundle) <= set(table.split())


@on_bundles("tiny")
def test_it_reads_windows_line_ends_and_runs_no_other_program(workshop, bundle, tmp_path):
    copy = Bundle(shutil.copytree(bundle.path, tmp_path / "copy"))
    for path in copy.files(".S", ".inc", ".h", ".py"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (source,), (original,) = copy.modules("avx2", "_asm.S"), bundle.modules("avx2", "_asm.S")
    wanted = workshop.encode(bundle, original, "elf").read_bytes()
    run(SYSTEM_PYTHON, *command(copy, source, tmp_path), env={"PATH": str(tmp_path)})
    assert (tmp_path / "out.o").read_bytes() == wanted
    assert not list(copy.path.rglob("__pycache__"))


def command(bundle, source, folder):
    return *bundle.files("_assemble.py"), "--format", "elf", "--output", folder / "out.o", source


def assert_refuses(message, folder, *words):
    with pytest.raises(ToolError, match=rf"(?s)exit 2\n.*{message}") as raised:
        run(*words)
    assert "Traceback" not in str(raised.value)
    assert not (folder / "out.o").exists()


@pytest.mark.parametrize(
    "text",
    [
        "cpuid rax",
        ".quad 1",
        "jb nowhere",
        ".irp i,1",
        "#error no",
        "#if 1 +",
        "#if 0",
        "mov rax,[x]",
    ],
)
@on_bundles("tiny")
def test_what_it_does_not_understand_is_refused(bundle, tmp_path, text):
    require_peachpy()
    (tmp_path / "bad.S").write_text(f"{text}\n")
    words = command(bundle, tmp_path / "bad.S", tmp_path)
    assert_refuses("bad.S: not understood", tmp_path, SYSTEM_PYTHON, *words)


def test_without_peachpy_the_program_names_the_package(bundle, tmp_path):
    words = command(bundle, *bundle.modules("avx2", "_asm.S"), tmp_path)
    assert_refuses("Debian's python3-peachpy", tmp_path, sys.executable, "-E", "-S", *words)
