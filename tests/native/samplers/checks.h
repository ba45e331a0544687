// What is asked of every sampler. planted_fault_test.cc shows that each check can fail.
#ifndef FWGEN_TESTS_SAMPLERS_CHECKS_H
#define FWGEN_TESTS_SAMPLERS_CHECKS_H

#include <gtest/gtest.h>

#include "streams.h"
#include "under_test.h"

// The output, the result code and the size of every request.
testing::AssertionResult matches_on(const SamplerUnderTest &sampler,
                                    const std::vector<NamedSource> &sources);
testing::AssertionResult matches_on_random_streams(const SamplerUnderTest &sampler);
testing::AssertionResult matches_on_seeds(const SamplerUnderTest &sampler);

testing::AssertionResult stops_when_the_generator_fails(const SamplerUnderTest &sampler);
testing::AssertionResult refuses_a_null_generator(const SamplerUnderTest &sampler);

// For a sampler whose time does not depend on its seed.
testing::AssertionResult leaves_no_secret_on_the_stack(const SamplerUnderTest &sampler);

// Exact weight, signs and range, judged without the reference's methods.
testing::AssertionResult is_well_formed(const reference::Sampler &parameters,
                                        const reference::Bytes &out);

// Nothing if it gave up. Throws for any other error.
reference::Sample draw(const SamplerUnderTest &sampler, const Rng *rng);
reference::Sample draw(const SamplerUnderTest &sampler, reference::Stream &stream);
reference::Sample draw_seeded(const SamplerUnderTest &sampler, const reference::Bytes &seed);

testing::AssertionResult converts_both_ways(const SamplerUnderTest &sampler);
testing::AssertionResult parses_any_size(const SamplerUnderTest &sampler);
testing::AssertionResult parses_every_candidate(const SamplerUnderTest &sampler);

// Of the reference. A bound that a user sets may leave too few samples for some checks.
bool nearly_always_gives_up(const reference::Sampler &parameters);
bool can_look_uniform(const reference::Sampler &parameters);

#endif
