"""A peer is timed only if it gives our answers."""

import subprocess

import pytest

from bench import builds

SCHEME = """
r = 389
kem = "hqc"
prefix = "p"
hqc = { w = 1, wr = 1, n1 = 3, k = 1, copies = 1 }
only = ["poly_mul", "poly_add", "keypair", "encaps", "decaps"]
"""
PRODUCT = "void vect_mul(p_poly *c, const p_poly *a, const p_poly *b) { p_poly_%s(c, a, b); }"
KEM = """
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk) { return p_keypair(pk, sk, p_system_rng()); }
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    return p_encaps(ct, ss, pk, p_system_rng());
}
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    int status = p_decaps(ss, ct, sk);
    ss[0] ^= %d;
    return status;
}
"""


@pytest.mark.parametrize(
    ("source", "status", "expected"),
    [
        (PRODUCT % "mul" + KEM % 0, 0, "(twin) |"),
        (PRODUCT % "add", 1, "the product of twin for tiny.toml differs"),
        (KEM % 1, 1, "twin for tiny.toml gets another secret"),
        ("", 2, "exports none of vect_mul"),
    ],
    ids=["sound", "wrong product", "wrong secret", "no function"],
)
def test_a_peer_is_checked_and_then_timed(bench, tmp_path, monkeypatch, source, status, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(SCHEME)
    bundle = builds.generate("tiny.toml", ["portable"]).folder
    (place := tmp_path / "peers" / "tiny.toml" / "portable").mkdir(parents=True)
    (tmp_path / "twin.c").write_text(f'#include "p.h"\n{source}\n')
    sources = "twin.c", *bundle.glob("src/*.c")
    command = "cc", "-shared", "-fPIC", f"-I{bundle}/include", *sources, "-o", place / "twin.so"
    subprocess.run(command, check=True)
    options = "--target", "portable", "--rounds", 1, "--cflags", "-O0"
    assert expected in bench("hqc-peers", "peers", *options, status=status).output
