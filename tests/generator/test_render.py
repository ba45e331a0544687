"""What a rendered bundle says of itself."""

import json
from hashlib import sha256

import pytest
from objects.cpu import X86_TARGETS

from fwgen.errors import InputError
from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan


def render(scheme=None, **flags):
    return render_bundle(make_plan(load_scheme(Request(scheme=scheme, flags=flags))))


@pytest.fixture(scope="module")
def small():
    return render(r=67, name="small", prefix="acme", spdx="MIT")


def test_level_1_is_small_enough_to_audit():
    assert sum(map(len, render(r=12323, targets=X86_TARGETS).values())) < 2_000_000


def test_only_a_new_kem_says_that_its_security_is_open_and_all_warn_of_failures():
    def header(*assignments):
        request = Request("bike-l1", {"name": "x", "targets": ["portable"]}, assignments)
        text = render_bundle(make_plan(load_scheme(request)))["include/fw_x.h"].decode()
        return " ".join(text.replace("\n *", " ").split())

    published, new = header(), header("r=523", "w=14", "t=6")
    assert "security is yours to establish" in new
    assert "yours to establish" not in published
    for text in (published, new):
        assert "failure rate is an estimate" in text
        assert "one-time keys are the safe use" in text


def test_a_bundle_holds_only_the_symmetric_parts_that_it_uses():
    text = b"".join(render(L=100, W=7, targets=["avx2"]).values())
    assert b"aes_expand_key" in text
    assert b"keccak" not in text
    assert b"_poly" not in text


def test_every_file_has_the_licence_the_command_and_a_digest(small):
    digests = json.loads(small["manifest.json"])["files"]
    assert {*digests, "manifest.json"} == set(small)
    for path, digest in digests.items():
        assert sha256(small[path]).hexdigest() == digest
        first_lines = small[path].decode("ascii").splitlines()[:4]
        assert "SPDX-License-Identifier: MIT" in first_lines[0]
        assert "--prefix acme" in "".join(first_lines)


def test_every_function_has_its_contract_in_the_header(small):
    header = small["include/acme.h"].decode()
    for function in json.loads(small["manifest.json"])["functions"]:
        comment = header[: header.index(function["signature"])].rsplit("/*", 1)[1]
        words = " ".join(comment.replace("\n *", " ").split())
        assert "secret" in function["contract"]
        assert all(clause in words for clause in function["contract"].values())


def test_a_composite_r_has_no_inversion(small):
    assert b"acme_poly_inv" in small["include/acme.h"]
    assert not any(b"poly_inv" in text for text in render(r=65, targets=["avx2"]).values())


def test_only_the_chosen_targets_are_written():
    paths = " ".join(render(r=67, targets=["avx2"]))
    assert "portable.c" in paths
    assert "avx2_asm.S" in paths
    assert "avx512" not in paths
    assert "vpclmul" not in paths


def test_a_function_too_large_for_any_stack_is_refused():
    keys = ["method=bounded-rejection", "form=coefficient", "bound=100000000"]
    request = Request(flags={"L": 100, "W": 5}, assignments=[f"samplers.vector.{k}" for k in keys])
    with pytest.raises(InputError, match="bytes of stack"):
        render_bundle(make_plan(load_scheme(request)))


def test_no_inner_symbol_is_a_public_one_of_a_similar_name():
    inner = render(r=67, name="my", targets=["avx2"])["src/fw_my_ring.h"].decode()
    similar = render(r=67, name="my-avx2", targets=["avx2"])
    functions = json.loads(similar["manifest.json"])["functions"]
    assert "poly_mul" in inner
    assert not any(function["name"] in inner for function in functions)
