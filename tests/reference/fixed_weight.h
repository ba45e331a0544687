// What the fixed-weight methods share: the standards' choice of one, the complement and the signs.
#ifndef FWGEN_REFERENCE_FIXED_WEIGHT_H
#define FWGEN_REFERENCE_FIXED_WEIGHT_H

#include "outputs.h"
#include "sampler.h"

namespace reference {

Vector fixed_weight(const Sampler &sampler, Stream &stream);

bool is_ternary(const Sampler &sampler);

}  // namespace reference

#endif
