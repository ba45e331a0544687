#include "stack.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <climits>
#include <stdexcept>
#include <utility>

namespace {

constexpr size_t kDirtyBytes = size_t{512} << 10;
constexpr size_t kPrivateStackBytes = size_t{4} << 20;
constexpr uint8_t kUnwritten = 0xA5;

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
    std::fill(pages_.begin(), pages_.end(), kUnwritten);
    callee_.uc_stack.ss_sp = pages_.begin();
    callee_.uc_stack.ss_size = pages_.size();
    callee_.uc_link = &caller_;
    running = &function_;
    makecontext(&callee_, enter, 0);
    swapcontext(&caller_, &callee_);
    return {pages_.begin(), pages_.end()};
}

std::vector<uint8_t> run_on_a_thread(std::function<void()> function, size_t stack_bytes) {
    const GuardedPages pages(kPrivateStackBytes);
    std::fill(pages.begin(), pages.end(), kUnwritten);
    const auto start = [](void *argument) -> void * {
        (*static_cast<std::function<void()> *>(argument))();
        return nullptr;
    };
    // AArch64's least is 128 KiB. Callers judge by the depth that was written.
    stack_bytes = std::max(stack_bytes, static_cast<size_t>(PTHREAD_STACK_MIN));
    pthread_attr_t attributes;
    pthread_t thread{};
    pthread_attr_init(&attributes);
    const bool ran =
        pthread_attr_setstack(&attributes, pages.end() - stack_bytes, stack_bytes) == 0 &&
        pthread_create(&thread, &attributes, start, &function) == 0 &&
        pthread_join(thread, nullptr) == 0;
    pthread_attr_destroy(&attributes);
    if (!ran) {
        throw std::runtime_error("no thread could run on " + std::to_string(stack_bytes) +
                                 " bytes");
    }
    return {pages.begin(), pages.end()};
}

size_t depth_written(const std::vector<uint8_t> &stack) {
    static const std::vector<uint8_t> untouched(4096, kUnwritten);
    auto start = stack.begin();
    while (stack.end() - start >= 4096 && std::equal(untouched.begin(), untouched.end(), start)) {
        start += 4096;
    }
    const auto written = [](uint8_t byte) { return byte != kUnwritten; };
    return static_cast<size_t>(stack.end() - std::find_if(start, stack.end(), written));
}

testing::AssertionResult same_stack(const std::vector<uint8_t> &a, const std::vector<uint8_t> &b) {
    if (a == b) {
        return testing::AssertionSuccess();
    }
    const auto deepest = std::mismatch(a.begin(), a.end(), b.begin()).first;
    const auto highest = std::mismatch(a.rbegin(), a.rend(), b.rbegin()).first;
    return testing::AssertionFailure()
           << "bytes that depend on a secret are left, from " << highest - a.rbegin() + 1 << " to "
           << a.end() - deepest << " below the top of the stack";
}
