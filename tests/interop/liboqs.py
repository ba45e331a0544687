"""liboqs's BIKE, with the methods of objects.kem.Kem."""

import ctypes
from functools import cache
from pathlib import Path

from objects.kem import sizes_of
from objects.tools import find, run

_BUILD = Path(__file__).parents[2] / "scripts" / "build-liboqs"
_GENERATOR = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)


@cache
def _library(kem):
    for tool in ("cargo", "cmake", "ninja"):
        find(tool)
    library = ctypes.CDLL(run(_BUILD, kem).strip())
    library.OQS_init()
    return library


class Liboqs:
    def __init__(self, bundle):
        kem = bundle.manifest["name"].replace("-", "_")
        self._prefix = f"OQS_KEM_{kem}"
        self._sizes = sizes_of(bundle)
        self._library = _library(kem)

    def keypairs(self, randomness):
        return [self._call("keypair", ["pk", "sk"], [], each) for each in randomness]

    def encapsulate(self, public_keys, randomness):
        pairs = zip(public_keys, randomness, strict=True)
        return [self._call("encaps", ["ct", "ss"], [pk], each) for pk, each in pairs]

    def decapsulate(self, ciphertexts, secret_keys):
        pairs = zip(ciphertexts, secret_keys, strict=True)
        return [self._call("decaps", ["ss"], pair)[0] for pair in pairs]

    def _call(self, name, outputs, inputs, random_bytes=b""):
        requests = []

        @_GENERATOR
        def fill(out, size):
            requests.append(size)
            ctypes.memmove(out, random_bytes, min(size, len(random_bytes)))

        self._library.OQS_randombytes_custom_algorithm(fill)
        buffers = [ctypes.create_string_buffer(self._sizes[output]) for output in outputs]
        assert getattr(self._library, f"{self._prefix}_{name}")(*buffers, *inputs) == 0
        assert sum(requests) == len(random_bytes)
        return tuple(buffer.raw for buffer in buffers)
