// What is asked of masked functions, besides the checks of every sampler. planted_fault_test.cc
// shows that each check can fail.
#ifndef FWGEN_TESTS_MASKED_CHECKS_H
#define FWGEN_TESTS_MASKED_CHECKS_H

#include <gtest/gtest.h>

#include "under_test.h"

// On the same input shares and coins: the XOR stays, and each share changes. For a function whose
// output passes through a gadget.
testing::AssertionResult masks_change_only_the_shares(const MaskedFunction &function);

testing::AssertionResult stops_when_the_masks_fail(const bundle_api &api,
                                                   const MaskedFunction &function);
testing::AssertionResult refuses_null_generators(const bundle_api &api,
                                                 const MaskedFunction &function);

// For an output of so many bits.
testing::AssertionResult clears_unused_bits_in_each_share(const MaskedFunction &function,
                                                          size_t bits);

// For a function that takes fixed time: the same whatever the secrets, and at least the `words`
// that 32-bit gadgets take. Wider ones may leave lanes idle, and the pool is filled whole.
testing::AssertionResult draws_masks_for(const MaskedFunction &function, size_t words);

testing::AssertionResult keeps_to_its_stack(const MaskedFunction &function, size_t bytes);

// Only the shares and the masks vary, so this holds for variable-time functions too.
testing::AssertionResult leaves_no_share_on_the_stack(const MaskedFunction &function);

testing::AssertionResult selects(const MaskedFunction &select);
testing::AssertionResult compares(const MaskedFunction &function,
                                  const std::function<bool(size_t, size_t)> &relation);
testing::AssertionResult tells_the_weight(const MaskedFunction &has_weight,
                                          const reference::Sampler &sampler);

#endif
