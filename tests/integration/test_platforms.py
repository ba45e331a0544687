"""A KEM on each platform of the support table, which these lists must match."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pytest
from objects.bundles import Bundle
from objects.cpu import ARM_TARGETS, X86_TARGETS
from objects.systems import for_wasi, in_place_of_microsofts_sdk, under_wasi, under_wine
from objects.tools import MINGW, find, run

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.programs import ToolError
from integration.conftest import ROOT
from integration.exchange import PROGRAM, assert_exchanges_on, program_for, runnable, toy_kem

NO_SDK = "-ffreestanding -nostdlibinc"


@dataclass(frozen=True)
class Platform:
    compiler: str
    flags: str = ""
    runner: Callable[..., str] = run
    targets: Callable[[], list[str]] = lambda: ["portable"]


def emulated(triple, cpu, *tuned):
    runner = partial(run, f"qemu-{cpu}")
    return Platform(f"{triple}-gcc", "-static", runner, lambda: ["portable", *tuned])


RUN = {
    "Linux, x86-64": Platform("gcc", targets=runnable),
    "Linux, x86-64, musl": Platform("musl-gcc", "-static", targets=runnable),
    "Linux, x86-64, a compiler without atomics": Platform("tcc"),
    "Linux, 32-bit x86": emulated("i686-linux-gnu", "i386"),
    "Linux, AArch64": emulated("aarch64-linux-gnu", "aarch64", *ARM_TARGETS),
    "Linux, 32-bit Arm": emulated("arm-linux-gnueabihf", "arm"),
    "Linux, RV64": emulated("riscv64-linux-gnu", "riscv64"),
    "Linux, s390x (big-endian)": emulated("s390x-linux-gnu", "s390x"),
    "Windows, x86-64": Platform(MINGW, runner=under_wine, targets=runnable),
}
WITH_NO_LIBC = {
    "Linux, 32-bit MIPS (big-endian)": ("mips", "--target=mips-linux-gnu -mno-abicalls -mno-gpopt"),
    "Linux, 64-bit POWER": ("ppc64le", "--target=powerpc64le-linux-gnu"),
    "Linux, LoongArch": ("loongarch64", "--target=loongarch64-linux-gnu -mno-lsx"),
}
RUN_APART = ["Windows, x86-64, Microsoft's ABI", "WebAssembly, WASI", "Bare metal, Cortex-M0"]
LINKED = ["macOS, x86-64 and AArch64 in one library", "Windows, AArch64"]
COMPILED = {
    "iOS and watchOS": ["arm64-apple-ios12", "arm64_32-apple-watchos5"],
    "Android, x86-64, AArch64 and 32-bit Arm": [
        f"{cpu}-linux-android21" for cpu in ("x86_64", "aarch64", "armv7a")
    ],
    "Windows, 32-bit x86": ["i686-windows-msvc"],
    "FreeBSD and OpenBSD, x86-64": ["x86_64-freebsd", "x86_64-openbsd"],
    "Linux, x32": ["x86_64-linux-gnux32"],
    "WebAssembly, with no system": ["wasm32-unknown-unknown"],
}
# With more memory than a real one.
BOARD = "-M microbit -global nrf51-soc.sram-size=0x100000 -global nrf51-soc.flash-size=0x100000"
VECTORS = """
void _start(void);
__attribute__((section(".vectors"))) void *const vectors[] = {(void *)0x20100000, _start};
"""
# What the compiler calls by itself begins with two underscores, or has a name like these.
COMPILERS_OWN = r"_{0,2}(memcpy|memset|bzero|chkstk|_\w+)"
GENERATORS = r"_?(arc4random_buf|CCRandomGenerateBytes|SystemFunction036(@8)?|getentropy)"
PROBES = "_sysctlbyname"
LIBSYSTEM = """--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos, arm64-macos]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [x86_64-macos, arm64-macos]
    symbols: [_CCRandomGenerateBytes, _sysctlbyname, _memcpy, _memset, _bzero, ___bzero,
              ___stack_chk_fail, ___stack_chk_guard, dyld_stub_binder]
...
"""
WINDOWS_LIBRARIES = {
    "advapi32": "SystemFunction036",
    "kernel32": "IsProcessorFeaturePresent",
    "ntdll": "__chkstk memcpy memset",
}


@pytest.mark.parametrize("name", RUN)
def test_it_runs(workshop, name):
    platform = RUN[name]
    build = Build(find(platform.compiler), f"-O0 {platform.flags}")
    program = program_for(workshop, toy_kem(workshop), build)
    assert_exchanges_on(platform.targets(), workshop, program, platform.runner)


@pytest.mark.parametrize("name", WITH_NO_LIBC)
def test_it_runs_with_no_c_library(workshop, name):
    cpu, flags = WITH_NO_LIBC[name]
    build = Build(find("clang-22"), f"{flags} -O0 -fno-pic {NO_SDK}", ("-DFW_NO_SYSTEM_RNG",))
    library = workshop.compile(None, PROGRAM.with_name("no_libc.c"), build)
    link_flags = "-nostdlib", "-static", "-fuse-ld=lld", "-Wl,--entry=start"
    program = program_for(workshop, toy_kem(workshop), build, library, *link_flags)
    runner = partial(run, f"qemu-{cpu}")
    assert_exchanges_on(["portable"], workshop, program, runner, generator="none")


def test_it_runs_with_microsofts_abi(workshop, tmp_path):
    build = Build(find("clang-14"), f"--target=x86_64-windows-msvc -O0 {NO_SDK}")
    flags = in_place_of_microsofts_sdk(workshop, build, tmp_path)
    program = program_for(workshop, toy_kem(workshop), build, *flags)
    assert_exchanges_on(runnable(), workshop, program, under_wine)


def test_it_runs_as_webassembly(workshop):
    program = program_for(workshop, toy_kem(workshop), for_wasi("clang-14"))
    assert_exchanges_on(["portable"], workshop, program, under_wasi)


def test_it_runs_on_a_cortex_m0(workshop):
    def on_the_board(program, *arguments):
        options = *BOARD.split(), "-display", "none", "-semihosting"
        return run("qemu-system-arm", *options, "-kernel", program, "-append", " ".join(arguments))

    build = Build(find("arm-none-eabi-gcc"), "-O0 -mcpu=cortex-m0 --specs=rdimon.specs")
    vectors = workshop.compile(None, workshop.source("vectors.c", VECTORS), build)
    layout = "-Wl,--section-start=.vectors=0,-Tdata=0x20000000"
    program = program_for(workshop, toy_kem(workshop), build, vectors, layout)
    assert_exchanges_on(["portable"], workshop, program, on_the_board, generator="none")


def compile_for(triple, bundle, folder):
    flags = f"--target={triple} {NO_SDK} -Wall -Wextra -Werror -I{bundle.path}/include"
    run("clang-22", *flags.split(), "-c", *bundle.sources, cwd=folder)
    return list(folder.glob("*.o"))


@pytest.mark.parametrize("triple", [triple for row in COMPILED.values() for triple in row])
def test_it_compiles_and_lacks_nothing(workshop, tmp_path, triple):
    objects = compile_for(triple, toy_kem(workshop), tmp_path)

    def names(kind):
        listing = run("llvm-nm-14", kind, "--print-file-name", *objects)
        return {line.split()[-1] for line in listing.splitlines()}

    defined = names("--defined-only")
    assert defined & {"kem_decaps", "_kem_decaps"}
    lacking = names("--undefined-only") - defined
    allowed = f"{COMPILERS_OWN}|{GENERATORS}|{PROBES}"
    assert not [name for name in lacking if not re.fullmatch(allowed, name)]
    assert not [name for name in lacking if re.search("kem_|atomic|sync", name)]


def targets_among(symbols):
    return {name.replace("_", "-") for name in re.findall(r"kem__(\w+?)__decaps\b", symbols)}


def test_one_command_links_both_of_apples_architectures(workshop, tmp_path):
    bundle, library = toy_kem(workshop), tmp_path / "libkem.dylib"
    (tmp_path / "libSystem.tbd").write_text(LIBSYSTEM)
    (tmp_path / "lipo").symlink_to(find("llvm-lipo-14"))
    flags = f"--target=arm64-apple-macos11 -arch x86_64 -arch arm64 {NO_SDK} -Wall -Wextra -Werror"
    linking = "-dynamiclib", "-fuse-ld=lld", "-Wl,-fatal_warnings", f"-B{tmp_path}", f"-L{tmp_path}"
    sources = f"-I{bundle.path}/include", *bundle.sources
    run("clang-22", *flags.split(), *linking, *sources, "-o", library)
    for name, tuned in ("x86_64", X86_TARGETS), ("arm64", ARM_TARGETS):
        symbols = run("llvm-nm-14", f"--arch={name}", "--defined-only", library)
        assert targets_among(symbols) == {"portable", *tuned}


@pytest.mark.parametrize("abi", ["gnu", "msvc"])  # as assembly, and as intrinsics
def test_it_links_for_windows_on_arm(workshop, tmp_path, abi):
    objects = compile_for(f"aarch64-windows-{abi}", toy_kem(workshop), tmp_path)
    for name, exports in WINDOWS_LIBRARIES.items():
        text = "\n".join([f"LIBRARY {name}.dll", "EXPORTS", *exports.split()])
        (tmp_path / f"{name}.def").write_text(text)
        run("llvm-dlltool-14", *f"-m arm64 -d {name}.def -l {name}.lib".split(), cwd=tmp_path)
    options = "/dll /noentry /wx /debug:symtab /opt:noref /export:kem_decaps /out:kem.dll"
    run("lld-link-22", *options.split(), *objects, *tmp_path.glob("*.lib"), cwd=tmp_path)
    assert targets_among(run("llvm-nm-14", tmp_path / "kem.dll")) == {"portable", *ARM_TARGETS}
    if abi == "gnu":
        unwound = run("llvm-readobj-14", "--unwind", *tmp_path.glob("*_asm.o"))
        assert targets_among(unwound) == set(ARM_TARGETS)


def test_a_16_bit_processor_is_refused(bundle_of, tmp_path):
    bundle = Bundle(bundle_of("sum", "--r 7 --only poly_add --target portable"))
    with pytest.raises(ToolError, match="32- or 64-bit processor"):
        compile_for("msp430", bundle, tmp_path)


def test_a_wrong_secret_or_a_crash_under_wine_is_caught(workshop, tmp_path):
    for fault, error in ("ss[0] = 0; return 0;", AssertionError), ("__builtin_trap();", ToolError):
        bundle = toy_kem(workshop).with_c(tmp_path / error.__name__, fault, "decaps")
        program = program_for(workshop, bundle, Build(find(MINGW), "-O0"))
        with pytest.raises(error):
            assert_exchanges_on(runnable(), workshop, program, under_wine)


def test_the_support_table_is_these_lists():
    page = (ROOT / "docs/bundle.md").read_text().partition("## Platforms")[2]
    rows = re.findall(r"^\| (.+?) \| .+? \| (run|linked|compiled)\b.*\|$", page, re.MULTILINE)
    ran = [(name, "run") for name in (*RUN, *RUN_APART, *WITH_NO_LIBC)]
    assert rows == ran + [(name, "linked") for name in LINKED] + [
        (name, "compiled") for name in COMPILED
    ]
