// What is asked of a Call. decoder/planted_fault_test.cc shows that each check can fail.
#ifndef FWGEN_TESTS_CALL_CHECKS_H
#define FWGEN_TESTS_CALL_CHECKS_H

#include "bundle_api.h"
#include "call.h"

// On a dirty stack; the calls take the placements in turn. A stray access ends the process.
testing::AssertionResult each_matches(const Calls &calls);

// Each call in every placement, and so against both guard pages.
testing::AssertionResult each_matches_anywhere(const Calls &calls);

// Against each guard page. For input that has no stated answer: the outputs may hold anything.
testing::AssertionResult stays_within_its_buffers(Call call);

// Calls of one function, which differ only in the secrets that their operands hold.
testing::AssertionResult leave_the_same_stack(const Calls &calls);

// What the manifest allows a function on the target in use.
size_t stated_stack_bytes(const bundle_api &api, const std::string &function);

testing::AssertionResult needs_no_more_stack(const Call &call, size_t bytes);
testing::AssertionResult runs_on_a_thread(const Call &call, size_t stack_bytes);

#endif
