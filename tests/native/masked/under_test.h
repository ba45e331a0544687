// The masked functions of a bundle, all called in one way.
#ifndef FWGEN_TESTS_MASKED_UNDER_TEST_H
#define FWGEN_TESTS_MASKED_UNDER_TEST_H

#include "call.h"
#include "samplers/under_test.h"

// The samplers that must have a twin.
std::vector<std::string> masked_samplers(const bundle_api &api);

// The names of the functions that masked_test.cc calls.
std::vector<std::string> masked_functions(const bundle_api &api);

// The size of one share of an array, and of its elements.
struct Shape {
    size_t size;
    size_t alignment = 1;
};

using Values = std::vector<reference::Bytes>;

struct MaskedFunction {
    std::string name;
    size_t shares;
    Shape out;
    std::vector<Shape> inputs;
    bool takes_coins;
    // The output is the first array. Coins are ignored by a function that takes none.
    std::function<int(const Addresses &arrays, const Rng *coins, const Rng *masks)> invoke;
    // Valid inputs, unshared, that differ with the seed.
    std::function<Values(size_t seed)> example;
};

MaskedFunction masked_function(const Module &module, const std::string &name);

struct Outcome {
    int result;
    reference::Bytes shares;
};

// Shares the inputs and the coins as the seed says, and places each array at a guard page. Throws
// if the call writes outside its output, reads its coins unevenly, or fails and leaves a share.
Outcome run(const MaskedFunction &function, const Values &inputs, const Rng *coins,
            const Rng *masks, size_t seed);

// A function that takes and gives plain values, with other shares and masks at each call.
using Unshared = std::function<int(void *out, const std::vector<const void *> &in, const Rng *rng)>;
Unshared unshared(const MaskedFunction &function);

// The sampler with its twins in place of its own functions, for the checks of samplers/checks.h.
// It has no `sample_seeded` unless that has a twin.
SamplerUnderTest through_its_twins(const Module &module, const std::string &name);

#endif
