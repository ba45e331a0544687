"""Lends `fwgen verify` the test programs that scripts/test has compiled already."""

import shutil
from pathlib import Path

from fwgen.lab.verify.harness import PROGRAMS, harness_folder, harness_sources
from fwgen.lab.verify.toolchain import find_toolchain

BUILD = Path(__file__).resolve().parents[2] / "build"


def use_a_warm_cache(monkeypatch, folder):
    """Returns whether it is warm. If not, verify compiles into a cache that outlasts the test."""
    programs = [BUILD / "native/tests/native/harness" / name for name in PROGRAMS]
    changed = max(path.stat().st_mtime for path in harness_sources())
    if not all(map(Path.exists, programs)) or max(p.stat().st_mtime for p in programs) < changed:
        monkeypatch.setenv("FWGEN_CACHE", str(BUILD / "cache"))
        return False
    monkeypatch.setenv("FWGEN_CACHE", str(folder))
    cached = harness_folder(find_toolchain())
    cached.mkdir(parents=True)
    for program in programs:
        shutil.copy(program, cached)
    return True
