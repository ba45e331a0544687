"""Each way of building a bundle that is already generated, by its example."""

import os
import shutil

import pytest
from objects.tools import run

QUICKLY = {"CFLAGS": "-O0"}


def assert_exchanges(*command, **options):
    assert "They share a secret of 32 bytes, made on the avx2 target" in run(*command, **options)


def cmake_build(source, build, *options):
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", "-DCMAKE_C_FLAGS=-O0", *options)
    run("cmake", "--build", build, "--parallel", 1)


def assert_pkg_config_serves(prefix, examples):
    (folder,) = prefix.glob("**/pkgconfig")
    environment = os.environ | {"PKG_CONFIG_LIBDIR": str(folder)}
    flags = run("pkg-config", "--cflags", "--libs", "fw_bike_l1", env=environment).split()
    run("cc", examples / "key-exchange/key_exchange.c", *flags, "-o", prefix / "program")
    assert_exchanges(prefix / "program")


def test_fetch_content_takes_an_archive_and_installs_nothing_unasked(bike, examples, tmp_path):
    archive = shutil.make_archive(tmp_path / "bike", "gztar", bike.parent, bike.name)
    cmake_build(examples / "cmake-fetch", tmp_path / "build", f"-DBUNDLE={archive}")
    assert_exchanges(tmp_path / "build/key-exchange")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_two_bundles_install_side_by_side_and_can_be_moved(bike, bundle_of, examples, tmp_path):
    prefix, installed = tmp_path / "prefix", []
    for bundle in (bike, bundle_of("ring", "--r 7 --only poly_add")):
        cmake_build(bundle, tmp_path / bundle.name)
        run("cmake", "--install", tmp_path / bundle.name, "--prefix", prefix)
        installed += (tmp_path / bundle.name / "install_manifest.txt").read_text().splitlines()
        shutil.rmtree(tmp_path / bundle.name)
    assert len(installed) == len(set(installed))
    moved = prefix.rename(tmp_path / "moved")
    cmake_build(examples / "cmake-installed", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={moved}")
    assert_exchanges(tmp_path / "build/key-exchange")
    assert_pkg_config_serves(moved, examples)


def test_make_builds_and_installs(bike, examples, tmp_path):
    folder, environment = examples / "make", os.environ | QUICKLY
    run("make", f"BUNDLE={bike}", cwd=folder, env=environment)
    assert_exchanges(folder / "key-exchange")
    assert " -c " not in run("make", f"BUNDLE={bike}", cwd=folder, env=environment)
    run("make", "install", f"BUILD={folder}/build", f"DESTDIR={tmp_path}", "PREFIX=/opt", cwd=bike)
    assert_pkg_config_serves(tmp_path / "opt", examples)


def test_meson_takes_a_subproject(bike, examples):
    folder = examples / "meson"
    shutil.copytree(bike, folder / "subprojects/fw_bike_l1")
    run("meson", "setup", "build", "-Doptimization=0", cwd=folder)
    run("meson", "compile", "-C", "build", "-j", 1, cwd=folder)
    assert_exchanges(folder / "build/key-exchange")


@pytest.mark.long
def test_meson_installs(bike, examples, tmp_path):
    run("meson", "setup", tmp_path / "build", bike, "-Doptimization=0", f"--prefix={tmp_path}/opt")
    run("meson", "install", "-C", tmp_path / "build")
    assert_pkg_config_serves(tmp_path / "opt", examples)


def test_rusts_cc_crate_builds_it(bike, examples):
    environment = os.environ | {"BUNDLE": str(bike), "CARGO_PROFILE_DEV_DEBUG": "false"}
    assert_exchanges(
        "cargo", "run", "--locked", "--jobs", 1, cwd=examples / "rust", env=environment
    )
