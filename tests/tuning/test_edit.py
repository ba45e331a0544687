"""Editing a parameter file changes the keys asked for, and no other byte."""

import tomllib
from pathlib import Path

import pytest

from fwgen.errors import InputError
from fwgen.lab.tools import write_atomically
from fwgen.params.edit import Saved, edited
from fwgen.params.settings import RefusedError

WINNERS = {"ring.avx2.karatsuba_depth": 3, "ring.avx2.leaf": "vertical", "unroll": "full"}
BEFORE = """\
# Größe
R\u00a0= "587"   # prime

[Ring.AVX2]
Karatsuba-Depth = 1  # été
"""
AFTER = """\
# Größe
R\u00a0= "587"   # prime
unroll = "full"

[Ring.AVX2]
Karatsuba-Depth = 3  # été
leaf = "vertical"
"""


def edit(content, values, removed=()):
    Path("f.toml").write_bytes(content)
    return edited(Saved.read(Path("f.toml")), values, removed)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *((mark, name) for name in ("utf-8", "utf-16-le", "utf-16-be") for mark in ("", "\ufeff")),
        ("\ufeff", "utf-32-le"),
        ("", "latin-1"),
    ],
)
def test_comments_spellings_encoding_and_line_ends_survive(mark, encoding, end):
    def saved(text):
        return (mark + text.replace("\n", end)).encode(encoding)

    assert edit(saved(BEFORE), {}) == saved(BEFORE)
    assert edit(saved(BEFORE), WINNERS) == saved(AFTER)


def test_mixed_line_ends_and_an_end_of_file_mark_survive():
    after = edit(b"r = 5\r\n# a\n# b\r\nt = 2\x1a", {"decoder.grouping": 4})
    assert after == b"r = 5\r\n# a\n# b\r\nt = 2\r\n\r\n[decoder]\r\ngrouping = 4\r\n\x1a"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "r = 587",
        "ring.toom = 0\nr = 587\n",
        "ring.avx2.toom = 0\nring.avx2.leaf = 'auto'\nr = 587\n",
        "ring = { toom = 0 }\n",
        "ring = { avx2 = { toom = 0 } }\n",
        "ring = { avx2.toom = 0 }\n",
        "[ring]\navx2.toom = 0\n",
        "[ring]\navx2 = {}\n",
        "[ring.avx512]\ntoom = 0\n[decoder]\niterations = 3\n[ring.avx2]\ntoom = 0\n",
        "[ring.avx2]\ntoom = 0\n[decoder]\niterations = 3\n[ring]\ntoom = 3",
    ],
)
def test_every_way_of_writing_a_table(text):
    wanted = tomllib.loads(text) | {"unroll": "full"}
    wanted.setdefault("ring", {}).setdefault("avx2", {}).update(karatsuba_depth=3, leaf="vertical")
    assert tomllib.loads(edit(text.encode(), WINNERS).decode()) == wanted


def test_a_key_is_found_under_its_other_name_and_can_be_removed():
    before = b"w = 14\nL = 9\n[samplers.a]\nBound = 9\nW = 2\n"
    after = edit(before, {"d": 9, "samplers.vector.L": 7}, {"samplers.a.bound"})
    assert after == b"w = 18\nL = 7\n[samplers.a]\nW = 2\n"


def test_a_table_that_is_given_twice_is_refused():
    with pytest.raises(RefusedError, match="cannot be edited"):
        edit(b"[ring]\ntoom = 0\n[ring]\npadding = 1\n", WINNERS)


def test_a_write_keeps_the_mode_and_the_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o640,
    )


def test_a_failed_write_changes_nothing(tmp_path, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    (file := tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="no space left"):
        write_atomically(file, b"new")
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(file, b"old")]
