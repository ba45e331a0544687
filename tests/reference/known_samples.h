// Digests of what the schemes' own samplers give.
#ifndef FWGEN_REFERENCE_KNOWN_SAMPLES_H
#define FWGEN_REFERENCE_KNOWN_SAMPLES_H

#include "sampler.h"

namespace reference {

// The bytes of `prefix`, in hex, and then those of SHAKE256(label), each ANDed with `mask`.
struct KnownInput {
    std::string label;
    std::string prefix = {};
    uint8_t mask = 0xFF;

    Bytes operator()(size_t size) const;
};

constexpr size_t kSeeded = 0;

struct KnownSample {
    Sampler sampler;
    KnownInput input;
    size_t consumed;  // or kSeeded, if the input begins with the seed
    std::string sha256;
};

const std::vector<KnownSample> &known_samples();

// Whether `sampler` must give the same.
bool applies_to(const KnownSample &known, const Sampler &sampler);

// To compare with `sha256`.
std::string digest_of(const Sampler &sampler, const Sample &out);

}  // namespace reference

#endif
