"""A bundle builds away from fwgen, by hand or with CMake, and says where it came from."""

import re
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from fwgen.lab.audit.builds import DRIVERS
from fwgen.lab.audit.driver import answers, calls_source
from fwgen.lab.audit.programs import ToolError
from objects.bundles import Bundle
from objects.cpu import best_target
from objects.driver import expected
from objects.machine_code import exported
from objects.marks import on_bundles
from objects.tools import MINGW, find, require_peachpy, run

PROJECT = Path(__file__).parent / "project"
KEY_EXCHANGE = Path(__file__).parents[2] / "examples" / "key-exchange"


def add_driver(folder, bundle):
    for name in ("calls.h", "main.c", "plain.c", "stream.c", "stream.h"):
        shutil.copy(DRIVERS / name, folder)
    (folder / "calls.c").write_text(calls_source(bundle))


def configure(source, build, *options):
    generator = ["-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={find('ninja')}"]
    return run("cmake", "-S", source, "-B", build, *generator, "-DCMAKE_C_FLAGS=-O0", *options)


def compile_all(build):
    return run("cmake", "--build", build, "--parallel", 1)


@on_bundles("mixed", long=["small"])
def test_a_copy_builds_with_only_a_compiler(workshop, bundle, tmp_path):
    copy = Bundle(shutil.copytree(bundle.path, tmp_path / "copy"))
    shutil.rmtree(copy.path / "peachpy")
    add_driver(copy.path, copy)
    (tmp_path / "bin").mkdir()
    for program in ("cc", "as", "ld"):
        (tmp_path / "bin" / program).symlink_to(find(program))
    command = "cc -O2 -Iinclude src/*.c src/*.S *.c -o driver"
    run("sh", "-c", command, cwd=copy.path, env={"PATH": str(tmp_path / "bin")})
    found = answers([copy.path / "driver"], copy, best_target(), forced=False)
    assert found == expected(workshop, bundle)


@on_bundles("small", "bike-l1", "symmetric")
def test_the_manifest_lists_each_file_and_each_file_names_its_origin(bundle):
    present = {path for path in bundle.path.rglob("*") if path.is_file()}
    assert present == {bundle.path / name for name in (*bundle.manifest["files"], "manifest.json")}
    for name, digest in bundle.manifest["files"].items():
        content = (bundle.path / name).read_bytes()
        assert sha256(content).hexdigest() == digest
        banner = re.sub(r"\n( \*|#) ", " ", content.decode().partition("\n\n")[0])
        facts = [bundle.manifest["generator"], bundle.manifest["command"]]
        for fact in facts + [f"r = {bundle.r}"] * bool(bundle.r):
            assert fact in banner, name
        assert "spdx" in banner.lower(), name


@on_bundles("tiny")
def test_the_check_mode_notices_an_edit(bundle, tmp_path):
    command = [sys.executable, "-m", *bundle.manifest["command"].split(), "--check", "-o"]
    run(*command, bundle.path)
    with pytest.raises(ToolError, match=r"(?s)exit 1\n.*_ring\.c"):
        run(*command, bundle.with_c(tmp_path, ";").path)


@pytest.mark.parametrize(
    "option", [pytest.param("", marks=pytest.mark.long), "FW_NO_ASM", "FW_PEACHPY"]
)
def test_cmake_follows_a_parameter_edit_in_a_path_with_spaces(workshop, generate, tmp_path, option):
    if option == "FW_PEACHPY":
        require_peachpy()
    source, build = shutil.copytree(PROJECT, tmp_path / "my project"), tmp_path / "my build"
    for like in (generate("tiny"), generate("small")):
        (source / "scheme.toml").write_text(f'name = "user"\nr = {like.r}\n')
        if not build.exists():
            add_driver(source, like)
            configure(
                source, build, f"-DPYTHON={sys.executable}", *[f"-D{option}=ON"] * bool(option)
            )
        (source / "calls.c").write_text(calls_source(like).replace(like.prefix, "fw_user"))
        compile_all(build)
        assert answers([build / "driver"], like, best_target()) == expected(workshop, like)
    from_peachpy = any(name.endswith("_subroutines") for name in exported(build / "driver"))
    assert from_peachpy == (option == "FW_PEACHPY")


@on_bundles("bike-l1")
def test_the_key_exchange_example(bundle, tmp_path):
    configure(KEY_EXCHANGE, tmp_path, f"-DBUNDLE={bundle.path}", "-DCMAKE_BUILD_TYPE=Debug")
    compile_all(tmp_path)
    assert run(tmp_path / "key-exchange").splitlines() == [
        "Alice sends a public key of 1541 bytes",
        "Bob sends a ciphertext of 1573 bytes",
        f"They share a secret of 32 bytes, made on the {best_target()} target",
    ]


@on_bundles("tiny")
@pytest.mark.parametrize("peachpy", ["OFF", "ON"])
def test_cmake_builds_for_windows(bundle, tmp_path, peachpy):
    require_peachpy()
    system = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={find(MINGW)}"]
    configure(bundle.path, tmp_path, *system, f"-DFW_PEACHPY={peachpy}")
    compile_all(tmp_path)
    add_driver(tmp_path, bundle)
    inputs = [*tmp_path.glob("*.c"), tmp_path / f"lib{bundle.prefix}.a"]
    run(MINGW, "-I", bundle.path / "include", *inputs, "-o", tmp_path / "driver.exe")
    assert bundle.entry(bundle.functions[0], "avx512") in exported(tmp_path / "driver.exe")


def test_without_peachpy_cmake_names_the_package(bundle, tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -E -S "$@"\n')
    python.chmod(0o755)
    with pytest.raises(ToolError, match=r"Debian's\s+python3-peachpy"):
        configure(
            bundle.path, tmp_path / "build", "-DFW_PEACHPY=ON", f"-DFW_PEACHPY_PYTHON={python}"
        )
