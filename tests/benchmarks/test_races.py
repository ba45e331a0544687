"""What is raced is what was asked for, and is checked first."""

import shutil

import click
import pytest

from bench import builds, peer
from bench.commands import against
from bench.comparison import Comparison
from fwgen.lab.bench.inputs import Inputs

RACE = "--function", "poly_add", "--target", "portable", "--rounds", 1, "--runs", 2


@pytest.fixture
def ring(tmp_path):
    def file(r):
        (path := tmp_path / f"ring{r}.toml").write_text(f'r = {r}\nonly = ["poly_add"]\n')
        return path

    return file


@pytest.fixture
def broken(bench, ring, tmp_path):
    """A bundle whose sum has an AND for an XOR."""
    folder = shutil.copytree(
        builds.generate(str(ring(67)), ["portable"]).folder, tmp_path / "broken"
    )
    (source,) = folder.glob("src/*_portable.c")
    source.write_text(source.read_text().replace("_vxor\n", "_vand\n"))
    return builds.Bundle("broken", folder)


@pytest.fixture
def no_history(monkeypatch):
    monkeypatch.setattr(against, "tree_of", lambda _commit: builds.ROOT)


def test_a_commit_is_built_once_and_raced_later(bench, ring):
    if not (builds.ROOT / ".git").exists():
        pytest.skip("this copy has no history")
    arguments = "against", "HEAD", "--scheme", ring(67), *RACE
    built, raced = bench(*arguments, "--build-only"), bench(*arguments)
    assert "Making commit" in built.stderr
    assert (built.stdout, raced.stderr) == ("", "")
    assert "| equal" in raced.stdout


def test_an_edited_scheme_is_generated_again(bench, ring):
    file = ring(67)
    assert builds.generate(str(file), ["portable"]).manifest["parameters"]["r"] == 67
    file.write_text(ring(61).read_text())
    assert builds.generate(str(file), ["portable"]).manifest["parameters"]["r"] == 61


def test_two_schemes_are_raced_but_not_compared(bench, ring, no_history):
    printed = bench("against", "old", "--scheme", f"{ring(67)}={ring(61)}", *RACE).stdout
    assert "they differ in r\n" in printed
    assert "| not compared" in printed


def test_a_changed_output_stops_the_race(bench, ring, broken, no_history):
    result = bench("against", "old", "--scheme", f"{ring(67)}={broken.folder}", *RACE, status=1)
    assert "the outputs of poly_add on portable differ" in result.stderr


def test_bundles_side_by_side_must_agree(ring, broken):
    sound = builds.generate(str(ring(67)), ["portable"])
    comparison = Comparison(["poly_add"], ["portable"], 1, Inputs.call, lambda _target: None)
    assert [time.bundle for time in comparison.times([sound], "-O2", 1)] == ["ring67"]
    with pytest.raises(click.ClickException, match="broken on portable differs"):
        comparison.times([sound, broken], "-O2", 1)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("against no-such-commit", "Name a commit"),
        ("ring --target z80", "does not run here. Use"),
        ("ring --rounds 0", "x>=1"),
        ("counting --r 5", "20483"),
        ("masked-cycles --set none", "The sets are"),
        ("hqc --scheme no-such-preset", "there is no preset"),
    ],
)
def test_bad_input_gets_a_remedy(bench, arguments, remedy):
    assert remedy in bench(*arguments.split(), status=2).stderr


def test_on_another_processor_only_ours_is_timed(bench, ring, monkeypatch):
    monkeypatch.setattr(peer.platform, "machine", lambda: "aarch64")
    only = "--function", "poly_add", "--target", "portable", "--rounds", 1
    assert "`portable` | `ring12323`" in bench("bike", "--scheme", ring(12323), *only).stdout
    assert "needs x86-64 Linux" in bench("dfr", status=2).stderr
