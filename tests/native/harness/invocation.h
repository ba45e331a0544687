// One call of a kernel, with each of its buffers placed against a guard page.
#ifndef FWGEN_TESTS_INVOCATION_H
#define FWGEN_TESTS_INVOCATION_H

#include <gtest/gtest.h>

#include <deque>
#include <vector>

#include "kernel.h"
#include "pages.h"

struct Layout {
    enum class Guard { kAfter, kBefore };

    Guard guard = Guard::kAfter;
    size_t byte_offset = 0;  // between the guard and a buffer of Kind::kBytes
    uint8_t dirt = 0xA5;     // in the output, around every buffer, and on the stack
    // Which buffer each input is in; the output is in buffer 0. Empty: each has its own.
    std::vector<size_t> input_buffers;
};

class Invocation {
  public:
    Invocation(const bundle_api &api, const Kernel &kernel, Layout layout = {});

    // Writes the inputs, and makes read-only those that are not also the output.
    void load(const Case &inputs);
    void call() const { kernel_.call(api_, arguments_); }

    // With its padding.
    Bytes output() const { return {arguments_.out, arguments_.out + output_size_}; }

    // The output is `expected` and then zeros, and nothing around it has changed.
    testing::AssertionResult produced(Bytes expected) const;

    // All of the above, on a dirty stack.
    testing::AssertionResult run(const Case &inputs, const Bytes &expected);

  private:
    struct Buffer {
        Buffer(size_t size, size_t gap, Layout::Guard guard);

        GuardedPages pages;
        uint8_t *data;
    };

    const bundle_api &api_;
    const Kernel &kernel_;
    Layout layout_;
    size_t output_size_;
    std::deque<Buffer> buffers_;
    Arguments arguments_;
    Bytes output_pages_before_;
};

#endif
