"""The count of AArch64 instructions under QEMU."""

import pytest
from toolchain import require

from bench import builds
from bench.commands import instructions


@pytest.mark.long
def test_sha3_instructions_shorten_a_hash_and_the_routines_add_up(monkeypatch, tmp_path):
    require("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu")
    require("qemu-aarch64", "qemu-user")
    require("llvm-mca-22", "llvm-22")
    monkeypatch.setattr(builds, "BUILD", tmp_path)
    monkeypatch.setattr(instructions, "BUILD", tmp_path)
    (scheme := tmp_path / "hash.toml").write_text('symmetric = ["sha3-256"]\n')
    *parts, totals = instructions.instructions.callback(
        schemes=[str(scheme)],
        targets=["neon-sha3", "neon"],
        functions=["sha3_256"],
        routines=99,
        cores=["neoverse-v2"],
        llvm_mca="llvm-mca-22",
        cflags="-O2",
    )

    def number(cell):
        return int(cell.replace(",", ""))

    def counts(table):
        return [number(row[2]) for row in table.rows]

    assert [sum(counts(table)) for table in parts] == counts(totals)
    # Two permutations of 24 rounds, each with an instruction or more for 25 lanes in two steps.
    assert 2 * 24 * 50 < counts(totals)[0] < counts(totals)[1]
    assert [table.rows[0][:2] for table in parts] == [["keccak_f", "2"]] * 2
    # No round is quicker than four vector pipes allow, or slower than one.
    assert all(1 <= counts(table)[0] / number(table.rows[0][3]) <= 4 for table in parts)
