"""A bundle asks nothing of the project around it, and takes whatever that sets for itself."""

import os
import shutil

import pytest
from objects.cpu import best_target
from objects.tools import find, run

from integration.test_cmake_package import configure

RING = "--r 7 --L 9 --W 2 --name ring --only poly_add,sample_vector"
SHARED = '#include "fw_ring.h"\nconst char *target() { return fw_ring_target(); }\n'
MAIN = "#include <stdio.h>\nconst char *target();\nint main() { puts(target()); }\n"
# The bundle cannot be built with these.
FOR_CPLUSPLUS = "-std=c++98 -pedantic -Werror -Wnon-virtual-dtor -Wpadded"
CMAKE = f"""
cmake_minimum_required(VERSION 3.20)
project(host CXX)
set(BUILD_SHARED_LIBS ON)
set(CMAKE_C_STANDARD 90)
set(CMAKE_UNITY_BUILD ON)
add_compile_options({FOR_CPLUSPLUS})
%s
add_library(shared shared.cc)
target_link_libraries(shared PUBLIC fwgen::ring)
add_executable(program main.cc)
target_link_libraries(program PRIVATE shared)
"""
GENERATED = """
find_package(fwgen REQUIRED)
fwgen_add_library(ring SCHEME ring.toml)
add_library(fwgen::ring ALIAS ring)
"""
MESON = """
project('host', 'cpp', default_options: ['c_std=c89', 'unity=on', 'werror=true', 'optimization=0'])
ring = subproject('ring').get_variable('fw_ring_dep')
shared = shared_library('shared', 'shared.cc', dependencies: ring)
executable('program', 'main.cc', link_with: shared)
"""


@pytest.fixture
def ring(bundle_of):
    return bundle_of("host-ring", RING)


@pytest.fixture
def host(tmp_path):
    folder = tmp_path / "host"
    folder.mkdir()
    (folder / "shared.cc").write_text(SHARED)
    (folder / "main.cc").write_text(MAIN)
    return folder


def cmake_host(host, line, *options):
    (host / "CMakeLists.txt").write_text(CMAKE % line)
    configure(host, host / "build", "-G", "Ninja", *options)
    run("cmake", "--build", host / "build", "--parallel", 1)
    assert run(host / "build/program").strip() == best_target()
    return host / "build"


@pytest.mark.parametrize(
    ("c", "cplusplus"),
    [("gcc", "g++"), pytest.param("clang-14", "clang++-14", marks=pytest.mark.long)],
)
def test_cmake_with_only_cplusplus(ring, host, c, cplusplus):
    compilers = f"-DCMAKE_C_COMPILER={find(c)}", f"-DCMAKE_CXX_COMPILER={find(cplusplus)}"
    build = cmake_host(host, f"add_subdirectory({ring} ring)", *compilers, "-DFW_NO_SYSTEM_RNG=ON")
    commands = run("ninja", "-C", build, "-t", "commands").splitlines()
    own = [command for command in commands if " -c " in command and "/shared.dir/" in command]
    assert ["-DFW_NO_SYSTEM_RNG" in command for command in own] == [True]
    assert "system_rng" not in run("nm", "--defined-only", "-j", build / "ring/libfw_ring.a")


def test_and_generating_at_build_time(host):
    (host / "ring.toml").write_text('r = 7\nonly = ["poly_add"]\n')
    cmake_host(host, GENERATED)


def test_meson_with_only_cplusplus(ring, host):
    shutil.copytree(ring, host / "subprojects/ring")
    (host / "meson.build").write_text(MESON)
    run("meson", "setup", "build", cwd=host)
    run("meson", "compile", "-C", "build", "-j", 1, cwd=host)
    assert run(host / "build/program").strip() == best_target()


def test_make_with_an_old_standard_serves_a_shared_library(ring, host):
    run("make", f"BUILD={host}", "CC=gcc -fno-pie", "CFLAGS=-ansi -pedantic-errors", cwd=ring)
    inputs = f"-I{ring}/include", "shared.cc", "libfw_ring.a"
    run("g++", "-shared", "-fPIC", "-Wl,-z,text", *inputs, "-o", "libshared.so", cwd=host)
    run("g++", "main.cc", host / "libshared.so", "-o", "program", cwd=host)
    assert run(host / "program").strip() == best_target()


def cross_cmake(bundle, build, system, compiler, *options, **how):
    settings = f"-DCMAKE_SYSTEM_NAME={system}", f"-DCMAKE_C_COMPILER={find(compiler)}"
    unlinked = "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
    run("cmake", "-S", bundle, "-B", build, "-G", "Ninja", *settings, unlinked, *options, **how)
    run("cmake", "--build", build, "--parallel", 1, **how)


@pytest.mark.parametrize("system", ["make", "cmake"])
def test_firmware_needs_no_offset_table_and_no_atomics(ring, tmp_path, system):
    compiler, flags = "arm-none-eabi-gcc", "-mcpu=cortex-m0 -O1"
    if system == "make":
        run("make", f"BUILD={tmp_path}", f"CC={find(compiler)}", f"CFLAGS={flags}", cwd=ring)
    else:
        cross_cmake(ring, tmp_path, "Generic", compiler, f"-DCMAKE_C_FLAGS={flags}")
    relocations = run("readelf", "--relocs", "--wide", tmp_path / "libfw_ring.a")
    assert "R_ARM_ABS32" in relocations
    assert not [word for word in ("GOT", "R_ARM_REL32", "atomic", "__sync") if word in relocations]


def test_a_universal_library_for_macos_has_assembly_in_its_x86_half(ring, tmp_path):
    for name in ("lipo", "install_name_tool"):
        (tmp_path / name).symlink_to(find(f"llvm-{name.replace('_', '-')}-14"))
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    options = (
        f"-DCMAKE_OSX_SYSROOT={tmp_path}",
        "-DCMAKE_OSX_ARCHITECTURES=x86_64;arm64",
        "-DCMAKE_C_FLAGS=--target=x86_64-apple-macos11 -ffreestanding -O0",
    )
    cross_cmake(ring, tmp_path / "build", "Darwin", "clang-14", *options, env=environment)
    objects = list(tmp_path.glob("build/**/*_ring_avx512_asm.S.o"))
    halves = [run("llvm-nm-14", f"--arch={arch}", *objects) for arch in ("x86_64", "arm64")]
    assert ["__poly_add" in half for half in halves] == [True, False]
