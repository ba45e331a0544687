// The methods that combine random strings. Each picks n positions, and gives them ascending.
#ifndef FWGEN_REFERENCE_STRING_METHODS_H
#define FWGEN_REFERENCE_STRING_METHODS_H

#include "outputs.h"
#include "sampler.h"

namespace reference {

// Where a fresh string has its ones.
Positions read_string(const Sampler &sampler, Stream &stream);

// For ascending positions.
Positions without(const Positions &all, const Positions &some);
Positions all_positions(const Sampler &sampler);

Positions repeated_and(const Sampler &sampler, size_t n, Stream &stream);
Positions comparison(const Sampler &sampler, size_t n, Stream &stream);
Positions pool_halving(const Sampler &sampler, size_t n, Stream &stream);

// Pool halving from any pool, in fixed time if the seed is secret.
Positions halve(const Sampler &sampler, const Halving &halving, Positions pool, size_t n,
                Stream &stream);

}  // namespace reference

#endif
