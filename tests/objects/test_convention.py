"""The assembly keeps the System V and Microsoft calling conventions, and can be unwound."""

import pytest

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.cases import cases
from fwgen.lab.audit.driver import answers, build_driver
from fwgen.lab.audit.programs import ToolError
from objects.builds import TEST_DRIVERS
from objects.cpu import require_target
from objects.driver import expected
from objects.marks import each_target, each_x86_target, on_bundles

BUILDS = {"system-v": Build(), "microsoft": Build(switches=("-DFW_MICROSOFT_ABI",))}


def probe(workshop, bundle, build, target, entries, *, microsoft=False):
    """`entries` has the symbols of each function's code and tables."""
    lines = [f'#include "{TEST_DRIVERS}/convention.h"', f"const int microsoft_abi = {microsoft:d};"]
    called_back = build == BUILDS["microsoft"] and target != "portable"
    lines.append(f"const int microsoft_callback = {called_back:d};")
    lines += [f"void {code}(void);" for code, _ in entries]
    lines += [f"extern const uint8_t {tables}[];" for _, tables in entries if tables]
    rows = [f"{{{code}, {tables or 0}}}," for code, tables in entries]
    table = workshop.source(
        "entries.c", "\n".join([*lines, "const entry entries[] = {", *rows, "};"])
    )
    observer = [TEST_DRIVERS / "convention.c", TEST_DRIVERS / "convention.S", table]
    program = build_driver(workshop, bundle, build, observer)
    return answers([program], bundle, target)


def probe_kernels(workshop, bundle, abi, target):
    require_target(target)
    entries = [
        (
            bundle.entry(function, target),
            bundle.tables_of(bundle.module_of(function, target), target),
        )
        for function in bundle.functions
    ]
    return probe(workshop, bundle, BUILDS[abi], target, entries, microsoft=abi == "microsoft")


def probe_public_functions(workshop, bundle, build, target):
    require_target("avx2")  # the stub fills the ymm registers
    require_target(target)
    entries = [(function.name, None) for function in bundle.functions]
    return probe(workshop, bundle, build, target, entries)


def unwind(workshop, bundle, target):
    require_target(target)
    # Where GCC's C both realigns the stack and pushes an argument, as for decode_passes, its own
    # unwind data is wrong in the epilogue.
    build = Build("clang-14", "-O0") if bundle.manifest["decoder"] else Build()
    program = build_driver(
        workshop, bundle, build, [TEST_DRIVERS / "unwind.c", "step.S"], ["-Wl,-z,now"]
    )
    return answers([program], bundle, target, calls=cases(bundle, brief=True))


def follow_frames(workshop, bundle, target):
    require_target(target)
    build = Build(flags="-O2 -fno-omit-frame-pointer")
    objects = [TEST_DRIVERS / "frame_chain.c", "step.S"]
    program = build_driver(workshop, bundle, build, objects, ["-Wl,-z,now"])
    return answers([program], bundle, target, calls=cases(bundle, brief=True))


@each_x86_target
@pytest.mark.parametrize("abi", BUILDS)
@on_bundles(
    "small",
    "tiny",
    "toom",
    "samplers",
    "symmetric",
    "kem",
    "hqc",
    long=["bike-l1", "even", "unrolled", "bitflip", "fixed", "bike-l3", "bike-l5"],
)
def test_kernels_keep_the_callers_registers_and_clear_their_own(workshop, bundle, abi, target):
    assert probe_kernels(workshop, bundle, abi, target) == expected(workshop, bundle)


@each_target
@pytest.mark.parametrize(
    "build", [*BUILDS.values(), Build().in_form("intrinsics")], ids=[*BUILDS, "intrinsics"]
)
@on_bundles("small", "mixed", long=["kem"])
def test_public_functions_ignore_the_upper_half_of_a_number(workshop, bundle, build, target):
    assert probe_public_functions(workshop, bundle, build, target) == expected(workshop, bundle)


@each_target
@on_bundles("kem")
def test_so_do_those_of_a_decoder_and_a_kem(workshop, bundle, target):
    assert probe_public_functions(workshop, bundle, Build(), target) == expected(workshop, bundle)


@each_x86_target
@on_bundles("small", "mixed", long=["samplers", "symmetric", "kem"])
def test_an_unwinder_gets_through_from_every_instruction(workshop, bundle, target):
    assert unwind(workshop, bundle, target) == expected(workshop, bundle, cases(bundle, brief=True))


@each_x86_target
@on_bundles("mixed", long=["small", "samplers", "symmetric", "kem"])
def test_and_so_do_the_frame_pointers(workshop, bundle, target):
    found = follow_frames(workshop, bundle, target)
    assert found == expected(workshop, bundle, cases(bundle, brief=True))


@on_bundles("mixed")
def test_a_borrowed_frame_pointer_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.with_assembly(tmp_path, "xchg %r15,%rbp; xchg %r15,%rbp")
    with pytest.raises(ToolError, match="the chain of frames"):
        follow_frames(workshop, faulty, "avx2")


def test_a_register_that_an_entry_loses_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_x86.inc", r"ret\n.*_END_ENTRY", r"not r15; \g<0>")
    with pytest.raises(ToolError, match="changed general register 15"):
        probe_kernels(workshop, faulty, "system-v", "avx2")


@pytest.mark.parametrize(
    ("abi", "fault", "report"),
    [
        ("system-v", "vmovdqu (%rsi),%xmm15", "left data in vector register 15"),
        ("system-v", "movq $0,96(%rsp)", "changed the caller's stack"),
        ("microsoft", "vpxor %xmm15,%xmm15,%xmm15", "changed vector register 15"),
    ],
)
def test_a_planted_clobber_is_caught(workshop, bundle, tmp_path, abi, fault, report):
    with pytest.raises(ToolError, match=report):
        probe_kernels(workshop, bundle.with_assembly(tmp_path, fault), abi, "avx2")


@pytest.mark.parametrize(
    ("abi", "pattern", "replacement", "report"),
    [
        ("system-v", "sub rsp,32", "sub rsp,40", "misaligned stack"),
        ("microsoft", "sub rsp,32", "", "exit -11"),
        ("microsoft", "mov rdx,rsi", "mov edx,0", "exit -11"),
    ],
)
@on_bundles("mixed")
def test_a_bad_call_to_the_generator_is_caught(
    workshop, bundle, tmp_path, abi, pattern, replacement, report
):
    faulty = bundle.edited(tmp_path, "_x86.inc", pattern, replacement)
    with pytest.raises(ToolError, match=report):
        probe_kernels(workshop, faulty, abi, "avx2")


@on_bundles("mixed")
def test_missing_unwind_data_around_the_generator_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_x86.inc", r".*\.cfi_def_cfa_register.*", "")
    with pytest.raises(ToolError, match=r"the unwinder|exit -11"):
        unwind(workshop, faulty, "avx2")


def test_a_missing_vzeroupper_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_x86.inc", "vzeroupper", "")
    with pytest.raises(ToolError, match="left the upper part"):
        probe_kernels(workshop, faulty, "system-v", "avx2")


def test_a_planted_use_of_the_upper_half_is_caught(workshop, bundle, tmp_path):
    # A count above 32 bits would keep the kernel busy for hours, so the fault swaps the halves.
    faulty = bundle.edited(
        tmp_path, "_ring.c", ", k, workspace", ", (uint32_t)(k >> 32), workspace"
    )
    for i, ending in enumerate(["_ring.c", f"{bundle.prefix}.h"]):
        faulty = faulty.edited(tmp_path / str(i), ending, r"uint32_t k\)", "uint64_t k)")
    assert probe_public_functions(workshop, faulty, Build(), "avx2") != expected(workshop, bundle)


@pytest.mark.parametrize("directive", ["cfi_adjust_cfa_offset", "cfi_rel_offset"])
def test_missing_unwind_data_is_caught(workshop, bundle, tmp_path, directive):
    faulty = bundle.edited(tmp_path, "_x86.inc", rf".*\.{directive}.*", "")
    # An unwinder that takes data for a return address may crash.
    with pytest.raises(ToolError, match=r"the unwinder|exit -11"):
        unwind(workshop, faulty, "avx2")
