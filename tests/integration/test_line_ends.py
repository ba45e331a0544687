"""A bundle that Git checks out with CRLF is still fwgen's, and still builds."""

import shutil

import pytest
from click.testing import CliRunner
from objects.bundles import Bundle
from objects.tools import run

import fwgen
from fwgen.cli.main import main
from integration.exchange import PROGRAM, assert_exchanges_on, runnable, toy_kem
from integration.test_vendored import cmake_build

RING = "--r 7 --name ring --only poly_add --target avx2 --target neon"


def cloned(bundle, folder):
    origin = shutil.copytree(bundle, folder / "origin")
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    run("git", "init", origin)
    run("git", "add", ".", cwd=origin)
    run("git", *author, "commit", "--no-gpg-sign", "--message", "Add the bundle", cwd=origin)
    run("git", "clone", "--config", "core.autocrlf=true", origin, folder / "clone")
    files = Bundle(folder / "clone").files("")
    assert all(b"\r\n" in path.read_bytes() for path in files)
    return folder / "clone"


def generate(arguments, folder):
    return CliRunner().invoke(main, [*arguments.split(), "-o", str(folder)])


@pytest.fixture
def ring(bundle_of, tmp_path):
    return cloned(bundle_of("line-ends", RING), tmp_path)


def test_it_is_current_and_generating_changes_nothing(ring):
    assert generate(f"{RING} --check", ring).exit_code == 0
    assert generate(RING, ring).exit_code == 0
    assert run("git", "status", "--porcelain", cwd=ring) == ""
    assert fwgen.load(ring).poly_add


def test_other_parameters_replace_it(ring):
    changed = "--r 11 --name ring --only poly_add --target portable"
    assert generate(f"{changed} --check", ring).exit_code == 1
    assert generate(changed, ring).exit_code == 0
    assert generate(f"{changed} --check", ring).exit_code == 0
    assert not list(ring.glob("src/*avx2*"))


@pytest.mark.parametrize("edit", [b"\r\n", b"\r", b"int x;\r\n"])
def test_an_edit_is_still_kept(ring, edit):
    with (ring / "src/fw_ring_dispatch.c").open("ab") as file:
        file.write(edit)
    assert "fw_ring_dispatch.c: this file was edited" in generate(RING, ring).output


def with_make(bundle, build):
    run("make", f"BUILD={build}", "CFLAGS=-O0", cwd=bundle)


def with_meson(bundle, build):
    run("meson", "setup", build, bundle, "-Doptimization=0")
    run("meson", "compile", "-C", build, "-j", 1, "kem")


def with_peachpy(bundle, build):
    cmake_build(bundle, build, "-DFW_PEACHPY=ON")


@pytest.mark.parametrize(
    "builder",
    [
        with_make,
        *(pytest.param(x, marks=pytest.mark.long) for x in (cmake_build, with_meson, with_peachpy)),
    ],
)
def test_it_builds(workshop, tmp_path, builder):
    clone, build = cloned(toy_kem(workshop).path, tmp_path), tmp_path / "build"
    builder(clone, build)
    run("cc", f"-I{clone}/include", PROGRAM, build / "libkem.a", "-o", build / "exchange")
    assert_exchanges_on(runnable(), workshop, build / "exchange")
