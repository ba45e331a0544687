// The methods that draw positions as numbers. Each picks n, and gives them in its own order.
#ifndef FWGEN_REFERENCE_INDEX_METHODS_H
#define FWGEN_REFERENCE_INDEX_METHODS_H

#include "outputs.h"
#include "sampler.h"

namespace reference {

Positions rejection(const Sampler &sampler, size_t n, Stream &stream);
Positions bounded_rejection(const Sampler &sampler, size_t n, Stream &stream);
Positions fisher_yates(const Sampler &sampler, size_t n, Stream &stream);
Positions mceliece(const Sampler &sampler, size_t n, Stream &stream);

}  // namespace reference

#endif
