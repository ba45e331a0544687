// What a call finds on the stack, and what it leaves there.
#ifndef FWGEN_TESTS_STACK_H
#define FWGEN_TESTS_STACK_H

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

#endif
