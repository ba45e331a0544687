"""A bundle's KEM through a driver, many calls to a run, and NIST's known-answer records."""

from hashlib import sha256

from generator.aes_model import encrypt, round_keys, xor

from objects.cases import Case
from objects.driver import answers

RANDOM_BYTES = 64  # in BIKE's one request for a key pair, or for an encapsulation


def sizes_of(bundle):
    return {a.name: a.size for n in ("keypair", "encaps") for a in bundle.function(n).arguments}


class Kem:
    def __init__(self, command, bundle, target):
        self._command, self._bundle, self._target = command, bundle, target

    def keypairs(self, randomness):
        return self._call("keypair", zip(randomness))

    def encapsulate(self, public_keys, randomness):
        return self._call("encaps", zip(public_keys, randomness, strict=True))

    def decapsulate(self, ciphertexts, secret_keys):
        return [ss for (ss,) in self._call("decaps", zip(ciphertexts, secret_keys, strict=True))]

    def _call(self, name, each_input):
        function = self._bundle.function(name)
        outputs = [bytes(argument.size) for argument in function.arguments if argument.written]
        calls = [Case(function, (*outputs, *inputs)) for inputs in each_input]
        results = []
        lines = answers(self._command, self._bundle, self._target, calls=calls)
        for call, line in zip(calls, lines, strict=True):
            _, status, *fields = line.split()
            assert status == "0"
            # However many requests it makes, a call must use up its randomness.
            assert fields[len(outputs) :] == [str(len(call.values[-1]))] * function.takes("rng")
            results.append(tuple(map(bytes.fromhex, fields[: len(outputs)])))
        return results


class _Drbg:
    """NIST's AES-256 CTR-DRBG, without a derivation function."""

    def __init__(self, seed):
        self._keys, self._counter = round_keys(bytes(32)), 0
        self._update(seed)

    def request(self, size):
        out = self._blocks(size // 16)
        self._update(bytes(48))
        return out

    def _blocks(self, count):
        first, self._counter = self._counter + 1, self._counter + count
        counters = (n % 2**128 for n in range(first, first + count))
        return b"".join(encrypt(self._keys, n.to_bytes(16, "big")) for n in counters)

    def _update(self, data):
        state = bytes(xor(self._blocks(3), data))
        self._keys, self._counter = round_keys(state[:32]), int.from_bytes(state[32:], "big")


def known_answer_digest(kem, count):
    """Of the text of BIKE's first records. Each ciphertext is decapsulated too."""
    outer = _Drbg(bytes(range(48)))
    seeds = [outer.request(48) for _ in range(count)]
    generators = [_Drbg(seed) for seed in seeds]
    pks, sks = zip(*kem.keypairs([g.request(RANDOM_BYTES) for g in generators]), strict=True)
    made = kem.encapsulate(pks, [g.request(RANDOM_BYTES) for g in generators])
    cts, secrets = zip(*made, strict=True)
    assert kem.decapsulate(cts, sks) == list(secrets)
    fields = {"seed": seeds, "pk": pks, "sk": sks, "ct": cts, "ss": secrets}
    records = [
        f"count = {i}\n" + "".join(f"{name} = {v[i].hex().upper()}\n" for name, v in fields.items())
        for i in range(count)
    ]
    return sha256("\n".join(records).encode()).hexdigest()
