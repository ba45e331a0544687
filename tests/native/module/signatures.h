// The types of a bundle's samplers and symmetric functions, for Module::function.
#ifndef FWGEN_TESTS_SIGNATURES_H
#define FWGEN_TESTS_SIGNATURES_H

#include <cstddef>
#include <cstdint>

// The layout of fw_rng, which is the same in every bundle.
struct Rng {
    int (*fill)(void *state, uint8_t *out, size_t size);
    void *state;
};

namespace signature {

using SystemRng = const Rng *();
using Sample = int(void *out, const Rng *rng);
using SampleSeeded = int(void *out, const uint8_t *seed);
using Convert = void(void *out, const void *in);
using Parse = size_t(void *out, const uint8_t *bytes, size_t size);

using AesInit = void(void *state, const uint8_t *seed, uint32_t budget);
using AesRead = int(void *state, uint8_t *out, size_t size);
using RandomString = int(void *state, uint8_t *out, size_t bits);
using Sha256Ctr = void(uint8_t *out, size_t size, const uint8_t *seed);
using Shake = void(uint8_t *out, size_t out_size, const uint8_t *in, size_t in_size);
using Sha3 = void(uint8_t *out, const uint8_t *in, size_t in_size);
using ParallelHash = int(uint8_t *out, const uint8_t *in, size_t size);

}  // namespace signature

#endif
