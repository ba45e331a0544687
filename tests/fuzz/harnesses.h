// Each harness puts one input through the reference, and through every target of one module.
#ifndef FWGEN_TESTS_FUZZ_HARNESSES_H
#define FWGEN_TESTS_FUZZ_HARNESSES_H

#include "call.h"
#include "input.h"
#include "module.h"

void fuzz_encaps(const Module &module, Input input);
void fuzz_decaps(const Module &module, Input input);
void fuzz_samplers(const Module &module, Input input);

// Aborts, and so makes libFuzzer keep the input, unless the check holds on every target.
void require_on_each_target(const Module &module,
                            const std::function<testing::AssertionResult()> &check);
void require_on_each_target(const Module &module, const Calls &calls, const Placement &placement);

// Constant-time code takes one path, so its coverage cannot guide the search. What happened in the
// reference does: an input is kept if it is the first to give some measure its value.
void note_measure(size_t measure, size_t value);

#endif
