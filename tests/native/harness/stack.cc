#include "stack.h"

#include <algorithm>
#include <array>
#include <utility>

namespace {

constexpr size_t kDirtyBytes = size_t{512} << 10;
constexpr size_t kPrivateStackBytes = size_t{4} << 20;

// makecontext cannot pass a pointer portably.
const std::function<void()> *running;

void enter() {
    (*running)();
}

}  // namespace

[[gnu::noinline]] void dirty_the_stack(uint8_t dirt) {
    std::array<uint8_t, kDirtyBytes> area;
    area.fill(dirt);
    __asm__ volatile("" : : "r"(area.data()) : "memory");
}

PrivateStack::PrivateStack(std::function<void()> function)
    : function_(std::move(function)), pages_(kPrivateStackBytes) {
    getcontext(&callee_);
}

std::vector<uint8_t> PrivateStack::run() {
    std::fill(pages_.begin(), pages_.end(), 0xA5);
    callee_.uc_stack.ss_sp = pages_.begin();
    callee_.uc_stack.ss_size = pages_.size();
    callee_.uc_link = &caller_;
    running = &function_;
    makecontext(&callee_, enter, 0);
    swapcontext(&caller_, &callee_);
    return {pages_.begin(), pages_.end()};
}
