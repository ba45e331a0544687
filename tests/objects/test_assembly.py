"""One .S file serves every assembler and system, and carries its own notes."""

import re

import pytest
from iced_x86 import Mnemonic

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import build_driver
from fwgen.lab.audit.programs import ToolError
from objects.cpu import X86_TARGETS
from objects.machine_code import exported, instructions
from objects.marks import each_foreign_machine, each_form, each_x86_target, on_bundles
from objects.tools import MINGW, run

BARE = Build("cc", "")
PROTECTED = Build(flags="-O0 -fPIC -fcf-protection")

ASSEMBLERS = {
    "gnu-linux": BARE,
    "gnu-windows": Build(MINGW, "-Wa,--fatal-warnings"),
    **{
        f"{compiler}-{system}": Build(compiler, f"--target=x86_64-{system} -Werror")
        for compiler in ("clang-14", "clang-22")
        for system in ("linux-gnu", "unknown-freebsd", "apple-darwin", "w64-windows-gnu")
    },
}


def assembled(workshop, bundle, build):
    return [workshop.compile(bundle, source, build) for source in bundle.files(".S")]


def stack_permissions(path):
    header = re.search(r"GNU_STACK(?: +0x\w+){5} +(\w+)", run("readelf", "-lW", path))
    return header and header[1]


def shared_library(workshop, objects, *flags):
    """Debian's start-up files are not marked for branch protection, so they are left out."""
    return workshop.link(objects, Build(), "-shared", "-nostdlib", *flags)


def protected_library(workshop, bundle, form="assembly"):
    """Only the C is compiled with any flag."""
    build = PROTECTED.in_form(form)
    objects = [workshop.compile(bundle, source, build) for source in bundle.files(".c")]
    objects += assembled(workshop, bundle, BARE.in_form(form))
    return shared_library(workshop, objects, "-Wl,-z,cet-report=error,-z,text")


def entries_without_landing_pad(path):
    first = {one.ip: one.mnemonic for one in instructions(path)}
    return [name for name, at in exported(path).items() if first[at] != Mnemonic.ENDBR64]


@pytest.mark.parametrize("assembler", ASSEMBLERS)
@on_bundles("small", long=["mixed", "samplers", "symmetric", "kem"])
def test_each_assembler_defines_each_entry_with_a_landing_pad(workshop, bundle, assembler):
    objects = assembled(workshop, bundle, ASSEMBLERS[assembler])
    underscore = "_" * ("darwin" in assembler)
    wanted = {underscore + bundle.entry(f, t) for f in bundle.functions for t in X86_TARGETS}
    assert {name for path in objects for name in exported(path)} == wanted
    assert not any(map(entries_without_landing_pad, objects))


@pytest.mark.parametrize(
    "triple",
    [
        *(
            "aarch64-linux-gnu",
            "arm64-apple-darwin",
            "aarch64-w64-windows-gnu",
            "riscv64-linux-gnu",
        ),
        *("thumbv7em-none-eabi", "i686-w64-windows-gnu", "x86_64-linux-gnux32"),
    ],
)
def test_the_files_are_empty_for_other_machines(workshop, bundle, triple):
    objects = assembled(workshop, bundle, Build("clang-14", f"--target={triple} -Werror"))
    assert not any(map(exported, objects))


@each_x86_target
@pytest.mark.parametrize("assembler", ["gnu-windows", "clang-14-w64-windows-gnu"])
@on_bundles("mixed")
def test_windows_entries_and_calls_to_a_generator_have_unwind_data(
    workshop, bundle, assembler, target
):
    for module in bundle.modules(target, "_asm.S"):
        path = workshop.compile(bundle, module, ASSEMBLERS[assembler])
        described = run("llvm-readobj-14", "--unwind", path)
        refills = int("_sample_" in module.name)
        assert described.count("RuntimeFunction {") - refills == len(exported(path)) > 0
        assert described.count("SET_FPREG reg=RBP") == refills


@each_form
def test_the_stack_is_not_executable(workshop, bundle, form):
    library = shared_library(workshop, assembled(workshop, bundle, BARE.in_form(form)))
    assert stack_permissions(library) == "RW"


@each_foreign_machine
def test_nor_on_other_machines(workshop, bundle, triple):
    program = build_driver(workshop, bundle, Build(f"{triple}-gcc"), link_flags=["-static"])
    assert stack_permissions(program) == "RW"


@each_form
def test_branch_protection_survives_the_link(workshop, bundle, form):
    library = protected_library(workshop, bundle, form)
    assert "IBT, SHSTK" in run("readelf", "--notes", library)


@on_bundles("small", "mixed", "kem")
def test_a_shared_library_needs_no_text_relocation_and_exports_only_the_api(workshop, bundle):
    library = protected_library(workshop, bundle)
    public = {function.name for function in bundle.functions}
    public |= {f"{bundle.prefix}_target", f"{bundle.prefix}_use_target"}
    public |= {f"{bundle.prefix}_system_rng"} if bundle.takes_rng else set()
    public |= {f"{bundle.prefix}_self_test"} if "self_test" in bundle.manifest else set()
    assert set(run("nm", "--dynamic", "--defined-only", "-j", library).split()) == public


@on_bundles("small", "samplers", "symmetric", "kem")
def test_the_assembly_refers_to_no_other_symbol(workshop, bundle):
    objects = assembled(workshop, bundle, BARE)
    assert ".rela.text" not in run("readelf", "--relocs", *objects)


def test_a_missing_stack_note_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_assembly.inc", r".*\.note\.GNU-stack.*", "")
    assert stack_permissions(shared_library(workshop, assembled(workshop, faulty, BARE))) != "RW"


def test_a_missing_protection_note_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_assembly.inc", r"#define \w+_PROPERTY .*", "")
    with pytest.raises(ToolError, match="missing IBT and SHSTK"):
        protected_library(workshop, faulty)


def test_a_missing_landing_pad_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_x86.inc", ".*endbr64.*", "")
    assert any(map(entries_without_landing_pad, assembled(workshop, faulty, BARE)))


def test_a_planted_absolute_address_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.with_assembly(tmp_path, "0: movabs $0b,%rax")
    with pytest.raises(ToolError, match="read-only"):
        protected_library(workshop, faulty)
