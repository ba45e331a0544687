"""An assembly file, even one that is empty there, takes no protection from a program."""

import re

import pytest

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.programs import ToolError
from objects.marks import each_form, on_bundles
from objects.tools import run

RISCV = "-menable-experimental-extensions -march=rv{}imac_zicfilp1p0_zicfiss1p0"
LANDING_PADS = "-fcf-protection=full -mcf-branch-label-scheme={}"
# A compiler's flags, and the bits of its note by the processor's ELF supplement.
PROTECTED = {
    "x86_64-linux-gnu": ("-fcf-protection", 3),
    "x86_64-linux-gnux32": ("-fcf-protection", 3),
    "i686-linux-gnu": ("-fcf-protection", 3),
    "aarch64-linux-gnu": ("-mbranch-protection=standard", 7),
    "aarch64_be-linux-gnu": ("-mbranch-protection=standard", 7),
    "aarch64-none-elf": ("-mbranch-protection=standard", 7),
    "aarch64-linux-android": ("-mbranch-protection=standard", 7),
    "riscv64-linux-gnu": (f"{RISCV.format(64)} -fcf-protection=return", 2),
    "riscv32-none-elf": (f"{RISCV.format(32)} -fcf-protection=return", 2),
}
HOST = "int host(int (*call)(void)) { return call() + 1; }\n"


def objects_for(workshop, bundle, triple, flags=""):
    """A host's C, and then the bundle's assembly."""
    build = Build("clang-22", f"--target={triple} -Wno-unused-command-line-argument {flags}")
    host = workshop.compile(None, workshop.source("host.c", HOST), build)
    return [host, *(workshop.compile(bundle, source, build) for source in bundle.files(".S"))]


def feature_bits(objects, folder):
    """Of the first property of the objects linked together, or 0. Old tools cannot name them."""
    run("ld.lld-22", "--fatal-warnings", "-r", *objects, "-o", folder / "linked.o")
    if ".note.gnu.property" not in run("llvm-readelf-14", "-S", folder / "linked.o"):
        return 0
    dump = run("llvm-readelf-14", "-x", ".note.gnu.property", folder / "linked.o")
    words = re.findall(r" ([0-9a-f]{8})(?= )", dump)
    return int.from_bytes(bytes.fromhex(words[6]), "little" if words[0] == "04000000" else "big")


@pytest.mark.parametrize("triple", PROTECTED)
@on_bundles("tiny", "arm-tiny")
def test_every_bit_of_the_compilers_note_survives_the_link(workshop, bundle, tmp_path, triple):
    flags, bits = PROTECTED[triple]
    objects = objects_for(workshop, bundle, triple, flags)
    assert feature_bits(objects, tmp_path) == feature_bits(objects[:1], tmp_path) == bits


@each_form
@on_bundles("arm-tiny")
def test_a_whole_library_keeps_aarch64s_three_marks(workshop, bundle, tmp_path, form):
    flags = "--target=aarch64-linux-gnu -Qunused-arguments -mbranch-protection=standard"
    objects = workshop.objects(bundle, Build("clang-22", flags).in_form(form))
    assert feature_bits(objects, tmp_path) == 7


@pytest.mark.parametrize(("scheme", "bits"), [("unlabeled", 3), ("func-sig", 6)])
@on_bundles("tiny")
def test_the_note_follows_the_kind_of_landing_pad(workshop, bundle, tmp_path, scheme, bits):
    flags = f"{RISCV.format(64)} {LANDING_PADS.format(scheme)}"
    assembly = objects_for(workshop, bundle, "riscv64-linux-gnu", flags)[1:]
    assert feature_bits(assembly, tmp_path) == bits


@on_bundles("tiny")
def test_a_dropped_bit_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_assembly.inc", "0xc0000000, 4, 7", "0xc0000000, 4, 3")
    objects = objects_for(workshop, faulty, "aarch64-linux-gnu", "-mbranch-protection=standard")
    assert feature_bits(objects, tmp_path) == 3


@on_bundles("tiny")
def test_safe_exception_handlers_survive_on_32_bit_windows(workshop, bundle, tmp_path):
    def link(bundle):
        objects = objects_for(workshop, bundle, "i686-pc-windows-msvc")
        run("lld-link-22", "/dll", "/noentry", "/safeseh", "/out:out.dll", *objects, cwd=tmp_path)

    link(bundle)
    with pytest.raises(ToolError, match="not compatible with SEH"):
        link(bundle.edited(tmp_path, "_assembly.inc", r"@feat\.00, 1", "@feat.00, 0"))
