"""A bundle stays small enough to review and to vendor."""

from pathlib import Path

from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan

COMMITTED = Path(__file__).parents[2] / "generated" / "bike-l1"  # CI checks that it is current
X86 = ["avx2", "avx2-vpclmul", "avx512"]


def size_of(folder, wanted=lambda _: True):
    files = (path for path in folder.rglob("*") if path.is_file() and wanted(path.name))
    return sum(path.stat().st_size for path in files)


def is_for_arm(name):
    return "_neon" in name or "_aarch64" in name


def is_assembly(path):
    return path.endswith((".S", ".inc")) and not path.endswith("_c.inc")


def test_bike_l1_with_every_form():
    assert len([*COMMITTED.glob("src/*avx512*.[cS]")]) == 2
    assert size_of(COMMITTED) - size_of(COMMITTED, is_for_arm) <= 2_800_000


def test_aarch64_adds_about_a_third():
    arm = size_of(COMMITTED, is_for_arm)
    assert 0 < arm <= 0.35 * (size_of(COMMITTED) - arm)


def test_its_assembly():
    for_x86 = size_of(COMMITTED / "src", lambda name: is_assembly(name) and not is_for_arm(name))
    assert 0 < for_x86 <= 750_000


def test_its_c():
    assert 0 < (COMMITTED / "src" / "fw_bike_l1_kem_portable.c").stat().st_size <= 330_000
    intrinsics = [*COMMITTED.glob("src/*avx*.c"), *COMMITTED.glob("src/*_c.inc")]
    assert 0 < sum(p.stat().st_size for p in intrinsics if not is_for_arm(p.name)) <= 850_000


def test_its_peachpy_folder():
    assert 0 < size_of(COMMITTED / "peachpy") <= 30_000


def test_an_exchange_of_hqc_1_as_assembly():
    flags = {"targets": X86, "only": ["keypair", "encaps", "decaps"], "forms": ["assembly"]}
    files = render_bundle(make_plan(load_scheme(Request("hqc-1", flags))))
    assert sum(path.endswith("_asm.S") for path in files) >= len(X86)
    assert sum(len(text) for path, text in files.items() if is_assembly(path)) <= 430_000
    assert len(files["src/fw_hqc_1_kem_portable.c"]) <= 200_000
    assert sum(len(text) for path, text in files.items() if path.startswith("src/")) <= 800_000
