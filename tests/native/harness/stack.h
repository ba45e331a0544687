// What a call finds on the stack, and what it leaves there.
#ifndef FWGEN_TESTS_STACK_H
#define FWGEN_TESTS_STACK_H

#include <gtest/gtest.h>
#include <ucontext.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "pages.h"

// Wiping leaves zeros below the caller, which would hide a kernel that reads unwritten scratch.
void dirty_the_stack(uint8_t dirt);

// Every run starts from the same registers and the same stack contents, at the same addresses.
class PrivateStack {
  public:
    explicit PrivateStack(std::function<void()> function);

    // Calls the function, and gives the whole stack as it is afterwards.
    std::vector<uint8_t> run();

  private:
    std::function<void()> function_;
    GuardedPages pages_;
    ucontext_t callee_{};
    ucontext_t caller_{};
};

// Gives the thread's stack as it is afterwards, and below it the memory that an overflow would hit.
std::vector<uint8_t> run_on_a_thread(std::function<void()> function, size_t stack_bytes);

// How far from the top of such a stack the deepest write was.
size_t depth_written(const std::vector<uint8_t> &stack);

// For what two runs with different secrets left.
testing::AssertionResult same_stack(const std::vector<uint8_t> &a, const std::vector<uint8_t> &b);

#endif
