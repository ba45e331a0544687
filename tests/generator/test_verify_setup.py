"""What `fwgen verify` needs before it tests anything: its tools, and its cached harness."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from fwgen import resources
from fwgen.cli.main import main
from fwgen.lab.processes import Processes
from fwgen.lab.verify.harness import PROGRAMS, Harness, harness_folder
from fwgen.lab.verify.toolchain import find_toolchain

pytestmark = pytest.mark.slow

# Stands in for the harness's sources. Its build counts itself, and waits while `hold` exists.
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(quick NONE)
add_custom_target(kernel_test sh "${CMAKE_SOURCE_DIR}/build.sh" "${CMAKE_SOURCE_DIR}")
add_custom_target(bundle_test)
"""
BUILD = """
echo $$ >>"$1/builds"
while [ -e "$1/hold" ]; do sleep 0.05; done
for name in kernel_test bundle_test; do
    printf '#!/bin/sh\\n' >$name && chmod +x $name
done
"""
BUILDER = """
import pathlib, sys
from fwgen import resources
from fwgen.cli.main import main
resources.NATIVE_TESTS = pathlib.Path(sys.argv[1])
main(["verify", "--r", "3", "--target", "portable"])
"""


def refusal():
    result = CliRunner().invoke(main, ["verify", "--scheme", "bike-l5"])
    assert (result.exit_code, result.stdout) == (2, ""), result.output
    assert "Generating" not in result.stderr
    return result.stderr


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, tmp_path):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setenv("FWGEN_CACHE", str(tmp_path / "a cache"))


@pytest.fixture
def project(monkeypatch, tmp_path):
    folder = tmp_path / "native/harness"
    folder.mkdir(parents=True)
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "build.sh").write_text(BUILD)
    (folder / "builds").touch()
    folder.with_name("module").symlink_to(resources.NATIVE_TESTS / "module")
    monkeypatch.setattr(resources, "NATIVE_TESTS", folder.parent)
    return folder


def builds(project):
    return (project / "builds").read_text().split()


def build(folder):
    folder.mkdir()
    with Processes(folder) as processes:
        harness = Harness(find_toolchain(), processes)
        harness.build(print)
    return harness.folder


def start(project):
    """Returns once the run is compiling the harness, or waiting to."""
    command = (sys.executable, "-c", BUILDER, project.parent)
    run = subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
    assert any("Compiling the tests" in line for line in run.stderr)
    while not builds(project):
        assert run.poll() is None
        time.sleep(0.02)
    return run


def test_all_missing_programs_are_named_at_once(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("CXX", "no-such-compiler -O1")
    message = refusal()
    for part in ("cc: not found", "no-such-compiler: not found", "cmake: not found", "Ninja"):
        assert part in message
    assert "apt-get install cmake" in message


def test_an_old_cmake_is_named(monkeypatch, tmp_path):
    (tmp_path / "cmake").write_text("#!/bin/sh\necho cmake version 3.16.3\n")
    (tmp_path / "cmake").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert "it is 3.16; verify needs 3.20" in refusal()


def test_missing_libraries_are_named(monkeypatch, tmp_path):
    hidden = (f"set(CMAKE_DISABLE_FIND_PACKAGE_{name} ON)\n" for name in ("GTest", "OpenSSL"))
    (tmp_path / "hide.cmake").write_text("".join(hidden))
    monkeypatch.setenv("CMAKE_TOOLCHAIN_FILE", str(tmp_path / "hide.cmake"))
    message = refusal()
    for part in ("GoogleTest:", "libgtest-dev", "OpenSSL:", "libssl-dev"):
        assert part in message


def test_the_harness_is_compiled_again_only_when_it_must_be(project, monkeypatch, tmp_path):
    cached = build(tmp_path / "first")
    assert (build(tmp_path / "second"), len(builds(project))) == (cached, 1)
    (cached / PROGRAMS[1]).write_bytes(b"\x7fELF")
    assert (build(tmp_path / "damaged"), len(builds(project))) == (cached, 2)

    (project / "new.h").touch()
    with_new_source = harness_folder(find_toolchain())
    monkeypatch.setenv("CXX", "c++ -O1")
    assert len({cached, with_new_source, harness_folder(find_toolchain())}) == 3


def test_the_users_files_in_the_cache_are_kept(project, tmp_path):
    cached = harness_folder(find_toolchain())
    mine = [cached / "notes", cached.with_name("draft-paper") / "notes"]
    for file in mine:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    build(tmp_path / "first")
    assert [file.read_text() for file in mine] == ["mine", "mine"]


def test_a_file_in_the_caches_way_is_named(project, tmp_path):
    (file := harness_folder(find_toolchain()).parent).write_text("mine")
    assert "FWGEN_CACHE" in CliRunner().invoke(main, ["verify", "--r", "3"]).stderr
    assert file.read_text() == "mine"


def test_two_runs_at_once_compile_it_once(project):
    (project / "hold").touch()
    runs = [start(project), start(project)]
    (project / "hold").unlink()
    assert all("Compiling it" in run.communicate()[1] for run in runs)
    assert len(builds(project)) == 1


def test_an_interruption_leaves_nothing_behind(project, tmp_path):
    (project / "hold").touch()
    run = start(project)
    try:
        run.send_signal(signal.SIGINT)
        assert (run.communicate()[1], run.returncode) == ("Interrupted\n", 130)
        assert not [*(tmp_path / "temporary").iterdir(), *(tmp_path / "a cache/verify").iterdir()]
        state = subprocess.run(
            ["cat", f"/proc/{builds(project)[0]}/cmdline"], capture_output=True, check=False
        )
        assert b"build.sh" not in state.stdout
    finally:
        (project / "hold").unlink()
    build(tmp_path / "again")


@pytest.mark.long
def test_the_real_harness_compiles_with_make_too(monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "ninja" else which(name))
    result = CliRunner().invoke(main, ["verify", "--r", "67"])
    assert result.exit_code == 0, result.output
    assert "Compiling the tests" in result.stderr
