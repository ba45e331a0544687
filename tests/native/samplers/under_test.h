// One sampler of a bundle: its parameters, for the reference, and its functions.
#ifndef FWGEN_TESTS_SAMPLERS_UNDER_TEST_H
#define FWGEN_TESTS_SAMPLERS_UNDER_TEST_H

#include <functional>
#include <string>
#include <vector>

#include "module.h"
#include "reference/sampler.h"
#include "signatures.h"

// Takes from the plan only numbers that the manual leaves to the planner, and what the user chose.
reference::Sampler parameters_of(const sampler_facts &facts);

std::vector<sampler_facts> samplers_of(const bundle_api &api);

// The names of the functions that sampler_test.cc calls.
std::vector<std::string> sampler_functions(const bundle_api &api);

struct SamplerUnderTest {
    SamplerUnderTest(const Module &module, const std::string &name);

    size_t output_size() const { return element_count(parameters) * element_size(parameters); }

    const bundle_api &api;
    sampler_facts facts;
    reference::Sampler parameters;
    std::function<signature::Sample> sample;
    std::function<signature::SampleSeeded> sample_seeded;
    std::function<signature::Convert> indices_to_bits;  // fixed weight only
    std::function<signature::Convert> bits_to_indices;
    std::function<signature::Parse> parse;  // uniform only
};

#endif
