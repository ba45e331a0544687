"""Each system is asked for random bytes in the way that all its versions offer."""

import pytest
from objects.tools import run

from fwgen.lab.audit.builds import Build
from integration.exchange import PROGRAM, assert_exchanges_on, program_for, runnable, toy_kem

GENERATORS = {
    "arc4random_buf": [
        *("armv7a-linux-androideabi21", "aarch64-linux-android27", "x86_64-linux-android35"),
        *("x86_64-freebsd11", "aarch64-freebsd14", "x86_64-netbsd9", "x86_64-openbsd"),
        *("x86_64-dragonfly", "x86_64-solaris"),
    ],
    "_CCRandomGenerateBytes": [
        *("x86_64-apple-macos10.10", "arm64-apple-macos11", "arm64-apple-ios12"),
        *("arm64-apple-tvos12", "arm64_32-apple-watchos5"),
    ],
    "SystemFunction036": ["x86_64-windows-gnu", "x86_64-windows-msvc", "aarch64-windows-msvc"],
    "_SystemFunction036@8": ["i686-windows-gnu", "i686-windows-msvc"],
    "getentropy": ["wasm32-wasi", "wasm32-emscripten", "x86_64-cygwin"],
    None: ["wasm32-unknown-unknown", "thumbv6m-none-eabi"],
}
OLD_GLIBC = "#include <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 17\n"


@pytest.fixture
def compiled(workshop):
    bundle = toy_kem(workshop)
    (source,) = bundle.files("_system_rng.c")
    return lambda compiler, flags: workshop.compile(bundle, source, Build(compiler, flags))


def needs_of(path):
    names = run("llvm-nm-14", "--undefined-only", "--just-symbol-name", path).split()
    return set(names) - {"__stack_pointer", "__indirect_function_table", "__aeabi_unwind_cpp_pr0"}


@pytest.mark.parametrize(
    ("triple", "function"), [(triple, name) for name in GENERATORS for triple in GENERATORS[name]]
)
def test_each_system_is_asked_for_what_it_has(compiled, triple, function):
    flags = f"--target={triple} -O1 -ffreestanding -nostdlibinc -fno-stack-protector -Werror"
    assert needs_of(compiled("clang-14", flags)) == {function} - {None}


def test_an_object_for_microsofts_linker_names_its_library(compiled):
    path = compiled("clang-14", "--target=x86_64-windows-msvc -ffreestanding")
    assert "/DEFAULTLIB:advapi32.lib" in run("llvm-readobj-14", "--coff-directives", path)


@pytest.fixture(params=["musl", "glibc 2.17"])
def without_getentropy(request, workshop, compiled):
    if request.param == "musl":
        return Build("musl-gcc"), compiled("musl-gcc", "-O2 -Werror")
    return Build(), compiled("gcc", f"-O2 -Werror -include {workshop.source('old.h', OLD_GLIBC)}")


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("w", "www 0 600"),
        ("isiw", "isiwww 0 600"),
        ("n", "nRPUnRPUnRPU 0 600"),
        ("x", "xR -1 0"),
        ("we", "we -1 256"),
    ],
    ids=["whole", "interrupted", "old kernel", "no devices", "error"],
)
def test_other_c_libraries_ask_linux_itself(workshop, without_getentropy, answers, expected):
    build, generator = without_getentropy
    assert "getentropy" not in needs_of(generator)
    driver = workshop.compile(toy_kem(workshop), PROGRAM.with_name("faulty_linux.c"), build)
    program = workshop.link(
        [driver, generator], build, "-Wl,--wrap=syscall,--wrap=open,--wrap=poll"
    )
    assert run(program, answers) == expected


def test_a_switch_leaves_it_out(workshop):
    build = Build("gcc", "-O0", ("-DFW_NO_SYSTEM_RNG",))
    program = program_for(workshop, toy_kem(workshop), build)
    assert_exchanges_on(runnable(), workshop, program, generator="none")
    assert "getentropy" not in run("nm", program)
