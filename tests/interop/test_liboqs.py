"""Our BIKE and liboqs's use each other's keys and ciphertexts, and give the same bytes."""

import random

import pytest
from objects.cpu import require_target
from objects.kem import RANDOM_BYTES, Kem
from objects.marks import each_target, on_bundles

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import build_driver
from interop.liboqs import Liboqs

EXCHANGES = 3

each_level = on_bundles("bike-l1", long=["bike-l3", "bike-l5"])


@pytest.fixture
def theirs(bundle):
    return Liboqs(bundle)


@pytest.fixture
def ours(workshop, bundle, target):
    require_target(target)
    # Level 1's objects are shared with other checks. The larger ones are slow to optimise.
    build = Build() if bundle.manifest["name"] == "bike-l1" else Build(flags="-Og")
    return Kem([build_driver(workshop, bundle, build)], bundle, target)


def randomness(seed, count=EXCHANGES):
    source = random.Random(seed)
    return [source.randbytes(RANDOM_BYTES) for _ in range(count)]


def with_bits_flipped(string, bits):
    flipped = int.from_bytes(string, "little") ^ sum(1 << bit for bit in bits)
    return flipped.to_bytes(len(string), "little")


def alterations_of_a_polynomial(r):
    padding = range(r, -(-r // 8) * 8)
    return {
        "the first coefficient": [0],
        "the last coefficient": [r - 1],
        "many coefficients": random.Random(1).sample(range(r), r // 2),
        **{f"padding bit {bit - r}": [bit] for bit in padding},
        "all the padding": padding,
        # x^r is 1, so these leave the element as it was.
        "the first coefficient and the first padding bit": [0, r],
        "the second coefficient and the second padding bit": [1, r + 1],
    }


def altered_ciphertexts(ct, r):
    end = 8 * len(ct)
    alterations = alterations_of_a_polynomial(r)
    alterations |= {"the first bit of c1": [end - 256], "the last bit of c1": [end - 1]}
    altered = {name: with_bits_flipped(ct, bits) for name, bits in alterations.items()}
    return altered | {"zeros": bytes(len(ct)), "ones": b"\xff" * len(ct)}


@each_target
@each_level
def test_each_side_decapsulates_what_the_other_made_for_its_key(theirs, ours):
    for owner, sender in ((theirs, ours), (ours, theirs)):
        pks, sks = zip(*owner.keypairs(randomness("keys")), strict=True)
        cts, secrets = zip(*sender.encapsulate(pks, randomness("messages")), strict=True)
        assert len(set(secrets)) == EXCHANGES
        assert owner.decapsulate(cts, sks) == list(secrets)
        assert sender.decapsulate(cts, sks) == list(secrets), "the secret key can be moved too"


@each_target
@each_level
def test_equal_randomness_gives_equal_bytes(theirs, ours):
    coins = [*randomness("coins"), bytes(RANDOM_BYTES), b"\xff" * RANDOM_BYTES]
    keypairs = theirs.keypairs(coins)
    assert ours.keypairs(coins) == keypairs
    pks = [pk for pk, _ in keypairs]
    assert ours.encapsulate(pks, coins) == theirs.encapsulate(pks, coins)


def secrets_from_altered_ciphertexts(kem, r):
    ((pk, sk),) = kem.keypairs(randomness("key", 1))
    ((ct, _),) = kem.encapsulate([pk], randomness("message", 1))
    altered = {"nothing": ct} | altered_ciphertexts(ct, r)
    return dict(zip(altered, kem.decapsulate(altered.values(), [sk] * len(altered)), strict=True))


@each_target
@each_level
def test_altered_ciphertexts_give_the_same_secret(bundle, theirs, ours):
    wanted = secrets_from_altered_ciphertexts(theirs, bundle.r)
    assert len(set(wanted.values())) == len(wanted)
    assert secrets_from_altered_ciphertexts(ours, bundle.r) == wanted


@each_target
@each_level
def test_so_do_altered_public_keys(bundle, theirs, ours):
    ((pk, _),) = theirs.keypairs(randomness("key", 1))
    pks = [with_bits_flipped(pk, bits) for bits in alterations_of_a_polynomial(bundle.r).values()]
    coins = randomness("messages", len(pks))
    assert ours.encapsulate(pks, coins) == theirs.encapsulate(pks, coins)


@on_bundles("bike-l1")
def test_a_planted_clearing_of_the_padding_is_caught(workshop, bundle, theirs, tmp_path):
    size = -(-bundle.r // 8)
    clearing = f"((uint8_t *)ct)[{size - 1}] &= {2 ** (bundle.r % 8) - 1};"
    faulty = bundle.with_c(tmp_path, clearing, "decaps")
    ours = Kem([build_driver(workshop, faulty, Build())], faulty, "portable")
    found, wanted = (secrets_from_altered_ciphertexts(kem, bundle.r) for kem in (ours, theirs))
    differing = {name for name in wanted if found[name] != wanted[name]}
    assert differing == {name for name in wanted if "padding" in name} | {"ones"}
