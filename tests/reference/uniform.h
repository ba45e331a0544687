// Values that are uniform below q.
#ifndef FWGEN_REFERENCE_UNIFORM_H
#define FWGEN_REFERENCE_UNIFORM_H

#include "sampler.h"

namespace reference {

// The first values that the bytes give, at most L.
std::vector<size_t> parse(const Sampler &sampler, const Bytes &bytes);

std::vector<size_t> uniform_values(const Sampler &sampler, Stream &stream);

}  // namespace reference

#endif
