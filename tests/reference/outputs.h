// A fixed-weight vector, and the forms in which a sampler gives it.
#ifndef FWGEN_REFERENCE_OUTPUTS_H
#define FWGEN_REFERENCE_OUTPUTS_H

#include <string>

#include "bytes.h"

namespace reference {

using Positions = std::vector<size_t>;
using Coefficients = std::vector<int8_t>;  // each is -1, 0 or 1

struct Vector {
    Coefficients coefficients;
    Positions order;  // those that are not 0, as `indices` lists them
};

Vector with_ones_at(const Positions &positions, size_t length);
Vector in_ascending_order(const Coefficients &coefficients);

Bytes encode(const std::string &output, const Vector &vector);

// Throws std::out_of_range unless the bytes are what `encode` gives for some vector.
Coefficients decode(const std::string &output, const Bytes &bytes, size_t length);

}  // namespace reference

#endif
