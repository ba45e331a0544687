"""The samplers' streams in the interpreter: as built, after the passes, and after allocation."""

import hashlib
import random

import aes_model
import pytest

from fwgen.ir.builder import ModuleBuilder
from fwgen.ir.interpreter import interpret
from fwgen.kernels.symmetric.prfs import PRFS
from fwgen.params.scheme import HOST_TARGETS
from fwgen.passes import assign_registers, optimize
from fwgen.targets import TARGETS


def sha256_ctr(seed, size):
    blocks = (hashlib.sha256(seed + i.to_bytes(4, "little")).digest() for i in range(size // 32))
    return b"".join(blocks)


MODELS = {
    "aes256-ctr": aes_model.stream,
    "aes256-ctr-hashed": lambda seed, n: aes_model.stream(hashlib.sha3_256(seed).digest(), n),
    "ntrulpr": lambda seed, n: aes_model.stream(hashlib.sha512(b"\5" + seed).digest(), n, "big"),
    "sha256-ctr": sha256_ctr,
    "shake128": lambda seed, n: hashlib.shake_128(seed).digest(n),
    "shake256": lambda seed, n: hashlib.shake_256(seed).digest(n),
}


def check(name, target, seed_size, squeezes):
    prf, target = PRFS[name], TARGETS[target]
    sizes = [count * prf.block_size(target) for count in squeezes]
    module = ModuleBuilder(target)
    with module.function("stream", "", exported=True) as k:
        out = k.buffer("out", sum(sizes), writable=True)
        state = prf.start(k, k.buffer("seed", seed_size))
        for i, size in enumerate(sizes):
            prf.squeeze(k, state, out.part(sum(sizes[:i]), size))
    stages = [module.finish()]
    stages.append(optimize(stages[0], target))
    if target.is_x86:
        stages.append(assign_registers(stages[1], target))
    seed = random.Random(seed_size).randbytes(seed_size)
    for stage in stages:
        result = bytearray(sum(sizes))
        interpret(stage, "stream", result, seed)
        assert result == MODELS[name](seed, len(result))


def test_the_model_gives_the_example_of_fips_197():
    keys, block = aes_model.round_keys(bytes(range(32))), bytes(range(0, 256, 17))
    assert aes_model.encrypt(keys, block).hex() == "8ea2b7ca516745bfeafc49904b496089"


@pytest.mark.parametrize("target", HOST_TARGETS)
@pytest.mark.parametrize("name", PRFS)
def test_squeezes_continue_one_stream(name, target):
    batched = name == "aes256-ctr" and target != "portable"
    check(name, target, 32, (1, 31, 8) if batched else (1, 3))


@pytest.mark.parametrize("seed_size", [33, 34, 39, 64, 65, 135])
def test_shake_takes_any_seed_that_fits_a_block(seed_size):
    check("shake256", "avx512", seed_size, (1,))
