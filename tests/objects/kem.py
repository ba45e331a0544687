"""A bundle's KEM through a driver, many calls to a run, and NIST's known-answer records."""

from hashlib import sha256, shake_256

from generator.aes_model import encrypt, round_keys, xor

from fwgen.lab.audit.cases import Case
from fwgen.lab.audit.driver import answers

RANDOM_BYTES = 64  # in BIKE's one request for a key pair, or for an encapsulation


def sizes_of(bundle):
    return {a.name: a.size for n in ("keypair", "encaps") for a in bundle.function(n).arguments}


class Kem:
    def __init__(self, command, bundle, target):
        self._command, self.bundle, self._target = command, bundle, target

    def keypairs(self, randomness):
        return self._call("keypair", zip(randomness))

    def encapsulate(self, public_keys, randomness):
        return self._call("encaps", zip(public_keys, randomness, strict=True))

    def decapsulate(self, ciphertexts, secret_keys):
        return [ss for (ss,) in self._call("decaps", zip(ciphertexts, secret_keys, strict=True))]

    def _call(self, name, each_input):
        function = self.bundle.function(name)
        outputs = [bytes(argument.size) for argument in function.arguments if argument.written]
        calls = [Case(function, (*outputs, *inputs)) for inputs in each_input]
        results = []
        lines = answers(self._command, self.bundle, self._target, calls=calls)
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


class _Shake:
    """HQC's generator: one stream, however it is asked for."""

    def __init__(self, seed):
        self._stream, self._position = shake_256(seed + b"\0"), 0

    def request(self, size):
        self._position += size
        return self._stream.digest(self._position)[-size:]


def _randomness_of(bundle):
    """The generator of a KEM's records, and what a key pair and an encapsulation take from it."""
    if bundle.manifest["kem"]["name"] == "bike":
        return _Drbg, RANDOM_BYTES, RANDOM_BYTES
    seeded = (bundle.function(f"{name}_seeded") for name in ("keypair", "encaps"))
    return _Shake, *(function.arguments[-1].size for function in seeded)


def known_answer_digest(kem, count):
    """Of the text of the first records. Each ciphertext is decapsulated too."""
    generator, for_keys, for_secret = _randomness_of(kem.bundle)
    outer = generator(bytes(range(48)))
    seeds = [outer.request(48) for _ in range(count)]
    generators = [generator(seed) for seed in seeds]
    pks, sks = zip(*kem.keypairs([g.request(for_keys) for g in generators]), strict=True)
    made = kem.encapsulate(pks, [g.request(for_secret) for g in generators])
    cts, secrets = zip(*made, strict=True)
    assert kem.decapsulate(cts, sks) == list(secrets)
    fields = {"seed": seeds, "pk": pks, "sk": sks, "ct": cts, "ss": secrets}
    records = [
        f"count = {i}\n" + "".join(f"{name} = {v[i].hex().upper()}\n" for name, v in fields.items())
        for i in range(count)
    ]
    return sha256("\n".join(records).encode()).hexdigest()
