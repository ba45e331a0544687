// What must hold for every kernel. Each check runs on the target that is in use.
#ifndef FWGEN_TESTS_CHECKS_H
#define FWGEN_TESTS_CHECKS_H

#include <gtest/gtest.h>

#include "kernel.h"

testing::AssertionResult matches_on_edge_cases(const bundle_api &api, const Kernel &kernel);
testing::AssertionResult matches_on_random_cases(const bundle_api &api, const Kernel &kernel);
testing::AssertionResult overwrites_any_output(const bundle_api &api, const Kernel &kernel);
testing::AssertionResult allows_every_aliasing(const bundle_api &api, const Kernel &kernel);
testing::AssertionResult allows_any_byte_offset(const bundle_api &api, const Kernel &kernel);

// A stray access ends the process.
testing::AssertionResult stays_within_its_buffers(const bundle_api &api, const Kernel &kernel);

testing::AssertionResult leaves_no_secret_on_the_stack(const bundle_api &api, const Kernel &kernel);

#endif
