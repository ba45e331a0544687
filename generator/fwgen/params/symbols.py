"""The C names that a sampler's name gives, which must all differ."""

import re
from collections.abc import Iterator, Mapping

from fwgen.errors import Problem

# The masked ones are reserved at every order, so that masking a scheme never needs a new name.
_SYMBOLS = (
    *("sample_{}", "sample_{}_seeded", "sample_{}_masked", "sample_{}_masked_seeded"),
    *("{}_indices_to_bits", "{}_bits_to_indices", "{}_parse"),
    *("{}_indices_to_bits_masked", "{}_bits_to_indices_masked", "{}_has_weight_masked"),
    *("{}_length", "{}_weight", "{}_q", "{}_elements", "{}_seed_bytes"),
)
_RESERVED = {
    r"poly(_.*)?": "the ring's functions, poly_*",
    r"target|use_target|system_rng": "a function that every bundle has",
    r"keypair|encaps": "a KEM's macros, *_SEED_BYTES",
    r"rs": "the Reed-Solomon code's macro, RS_LENGTH",
    r"tables": "the bundle's constants, sample_tables",
    r"(aes256|parallel|random_string)(_.*)?|(sha|shake)([\d_].*)?": "the symmetric functions",
}


def symbol_collisions(places: Mapping[str, str]) -> Iterator[Problem]:
    """`places` says where each sampler's name was given."""
    owners: dict[str, str] = {}
    for name, place in places.items():
        for pattern, owner in _RESERVED.items():
            if re.fullmatch(pattern, name):
                fact = f"the symbols of a sampler named {name} would collide with {owner}"
                yield Problem(place, fact, f"Choose another name, such as my_{name}.")
        symbols = [pattern.format(name) for pattern in _SYMBOLS]
        if shared := next((symbol for symbol in symbols if symbol in owners), None):
            other = owners[shared]
            fact = f"the samplers {name} and {other} ({places[other]}) would collide in {shared}"
            yield Problem(place, fact, "Rename one of them.")
        owners |= dict.fromkeys(symbols, name)
