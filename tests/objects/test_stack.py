"""A call with too little stack gives an error or faults at the guard. Presets fit 128 KiB."""

import re
from dataclasses import replace

import pytest

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.programs import ToolError
from fwgen.params.presets import list_presets
from objects.builds import TEST_DRIVERS
from objects.bundles import Bundle
from objects.systems import for_wasi, under_wasi
from objects.tools import run

THREAD = 128 << 10
CALLER = 2 << 10  # what a thread's own start and its function may take
EXCHANGE = "--prefix kem --only keypair_seeded,encaps_seeded,decaps"


@pytest.fixture(scope="module")
def kem(workshop):
    def made(scheme, target="portable"):
        arguments = f"--scheme {scheme} {EXCHANGE} --target {target}"
        return Bundle(workshop.generated(f"exchange-{scheme}-{target}", arguments))

    return made


@pytest.fixture
def program(workshop):
    def built(bundle, build, stack, *link_flags):
        driver = replace(build, flags=f"{build.flags} -DSTACK_BYTES={stack}")
        objects = [workshop.compile(bundle, TEST_DRIVERS / "kem/overflow.c", driver)]
        return workshop.link(objects + workshop.objects(bundle, build), build, *link_flags)

    return built


def unchecked(bundle, folder):
    return bundle.edited(folder, "_kem.c", r"!\w+_FITS\(\w+\)", "0")


# The older linker puts the stack above the data, and the newer one below.
@pytest.mark.parametrize("compiler", ["clang-14", pytest.param("clang-22", marks=pytest.mark.long)])
@pytest.mark.parametrize("layout", [(), ("-Wl,--stack-first",)], ids=str)
def test_webassembly_gives_the_secret_or_an_error(kem, program, compiler, layout):
    found = under_wasi(program(kem("hqc-3"), for_wasi(compiler), 64 << 10, *layout))
    assert re.fullmatch("r+e+", found)


def test_without_the_check_webassembly_goes_wrong(kem, program, tmp_path):
    path = program(unchecked(kem("hqc-3"), tmp_path), for_wasi("clang-14"), 64 << 10)
    with pytest.raises((ToolError, AssertionError), match=r"W|RuntimeError"):
        assert re.fullmatch("r+", under_wasi(path))


@pytest.mark.parametrize("symbol", ["__StackLimit", "_end", "unknown"])
def test_bare_metal_stops_at_the_linkers_symbols(kem, program, symbol):
    build = Build("arm-none-eabi-gcc", "-O1 -mcpu=cortex-a7 --specs=rdimon.specs")
    # The linker's own script defines _end, and would override a plain --defsym.
    limit = f"-Wl,--wrap={symbol},--defsym=__wrap_{symbol}=memory+{THREAD}"
    found = run("qemu-arm", program(kem("hqc-1"), build, 40 << 10, limit))
    assert re.fullmatch("r+W+" if symbol == "unknown" else "r+e+", found)


@pytest.mark.parametrize("target", ["portable", "avx2"])
def test_no_frame_jumps_a_guard_page(kem, program, tmp_path, target):
    bundle = kem("hqc-1", "avx2")
    build = Build("gcc", "-O1 -fno-stack-clash-protection")
    build = build.without("avx2") if target == "portable" else build
    assert re.fullmatch("r+f+", run(program(bundle, build, 48 << 10)))
    assert "W" in run(program(unchecked(bundle, tmp_path), build, 48 << 10))


def test_a_host_may_say_what_is_left(kem, program):
    build = Build("gcc", "-O1 -fno-stack-clash-protection", ("-DFW_STACK_LEFT=stack_left",))
    assert re.fullmatch("r+e+", run(program(kem("hqc-1", "avx2"), build, 48 << 10)))


@pytest.mark.parametrize("switch", ["", "-DFW_NO_AVX2"])
@pytest.mark.parametrize("scheme", ["bike-l5", pytest.param("hqc-5", marks=pytest.mark.long)])
def test_level_5_runs_on_musls_default_thread(kem, program, scheme, switch):
    build = Build("musl-gcc", "-O1", tuple(switch.split()))
    assert run(program(kem(scheme, "avx2"), build, 0, "-static")) == "r"


def too_large(workshop, name, arguments, figure="stack_bytes_in_c"):
    functions = Bundle(workshop.generated(name, arguments)).manifest["functions"]
    return {f["name"] for f in functions if f[figure] > THREAD - CALLER}


@pytest.mark.parametrize(
    ("scheme", "only", "target"),
    [
        ("bike-l5", "decaps", "avx512"),
        ("hqc-5", "decaps", "avx512"),
        ("hqc-5", "decaps", "avx2"),
        ("ouroboros", "decode", "portable"),
    ],
)
def test_the_largest_functions_state_less_than_a_thread(workshop, scheme, only, target):
    arguments = f"--scheme {scheme} --only {only} --target {target}"
    assert too_large(workshop, f"largest-{scheme}", arguments) == set()


@pytest.mark.long
@pytest.mark.parametrize("scheme", [preset.name for preset in list_presets()])
def test_and_so_does_every_function_of_every_preset(workshop, scheme):
    assert too_large(workshop, scheme, f"--scheme {scheme}", "stack_bytes") == set()
    assert too_large(workshop, f"{scheme}-c", f"--scheme {scheme} --target portable") == set()
    as_intrinsics = too_large(workshop, scheme, f"--scheme {scheme}")
    assert as_intrinsics <= {"fw_ouroboros_decode", "fw_ouroboros_decode_passes"}
