// A chi-square test over every vector that a small fixed-weight sampler may give.
#ifndef FWGEN_REFERENCE_UNIFORMITY_H
#define FWGEN_REFERENCE_UNIFORMITY_H

#include <gtest/gtest.h>

#include "sampler.h"

namespace reference {

double count_vectors(const Sampler &sampler);

// Draws from one seeded stream. A uniform sampler would fail on about one seed in three million.
testing::AssertionResult is_uniform(const Sampler &sampler,
                                    const std::function<Sample(Stream &)> &draw);

// The shuffle as the RepeatedAND paper prints it, which swaps each place with any of the L.
Sample biased_shuffle(const Sampler &sampler, Stream &stream);

}  // namespace reference

#endif
