// The methods that give the signs together with the positions.
#ifndef FWGEN_REFERENCE_SIGNED_METHODS_H
#define FWGEN_REFERENCE_SIGNED_METHODS_H

#include "outputs.h"
#include "sampler.h"

namespace reference {

Coefficients sort_tagged(const Sampler &sampler, Stream &stream);
Coefficients ntru_hps(const Sampler &sampler, Stream &stream);
Coefficients sample_in_ball(const Sampler &sampler, Stream &stream);

}  // namespace reference

#endif
