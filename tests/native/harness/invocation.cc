#include "invocation.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "stack.h"

namespace {

size_t size_of(Kind kind, const bundle_api &api) {
    if (kind == Kind::kCount) {
        return sizeof(uint32_t);
    }
    return kind == Kind::kPoly ? api.poly_padded_bytes : api.poly_bytes;
}

}  // namespace

Invocation::Buffer::Buffer(size_t size, size_t gap, Layout::Guard guard)
    : pages(size + gap),
      data(guard == Layout::Guard::kBefore ? pages.begin() + gap : pages.end() - gap - size) {}

Invocation::Invocation(const bundle_api &api, const Kernel &kernel, Layout layout)
    : api_(api),
      kernel_(kernel),
      layout_(std::move(layout)),
      output_size_(size_of(kernel.output, api)) {
    std::vector<size_t> &input_buffers = layout_.input_buffers;
    if (input_buffers.empty()) {
        input_buffers.resize(kernel.inputs.size());
        std::iota(input_buffers.begin(), input_buffers.end(), 1);
    }

    // Bytes that share a buffer with a polynomial lie at its start.
    std::vector<Kind> kinds(kernel.inputs.size() + 1, Kind::kBytes);
    kinds[0] = kernel.output;
    for (size_t i = 0; i < input_buffers.size(); ++i) {
        if (kernel.inputs[i] == Kind::kPoly) {
            kinds.at(input_buffers[i]) = Kind::kPoly;
        }
    }
    for (const Kind kind : kinds) {
        const size_t gap = kind == Kind::kBytes ? layout_.byte_offset : 0;
        buffers_.emplace_back(size_of(kind, api), gap, layout_.guard);
    }

    arguments_.out = buffers_[0].data;
    for (const size_t buffer : input_buffers) {
        arguments_.in.push_back(buffers_[buffer].data);
    }
}

void Invocation::load(const Case &inputs) {
    for (const Buffer &buffer : buffers_) {
        buffer.pages.set_writable(true);
        std::fill(buffer.pages.begin(), buffer.pages.end(), layout_.dirt);
    }
    for (size_t i = 0; i < kernel_.inputs.size(); ++i) {
        Bytes padded = inputs.inputs.at(i);
        padded.resize(size_of(kernel_.inputs[i], api_));
        std::copy(padded.begin(), padded.end(), buffers_[layout_.input_buffers[i]].data);
    }
    for (size_t i = 1; i < buffers_.size(); ++i) {
        buffers_[i].pages.set_writable(false);
    }
    arguments_.k = inputs.k;
    output_pages_before_.assign(buffers_[0].pages.begin(), buffers_[0].pages.end());
}

testing::AssertionResult Invocation::produced(Bytes expected) const {
    const GuardedPages &pages = buffers_[0].pages;
    expected.resize(output_size_);
    Bytes image = output_pages_before_;
    std::copy(expected.begin(), expected.end(), image.begin() + (arguments_.out - pages.begin()));

    const auto [found, wanted] = std::mismatch(pages.begin(), pages.end(), image.begin());
    if (found == pages.end()) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << kernel_ << " on " << api_.target() << ", r = " << api_.r << ": byte "
           << found - arguments_.out << " of the " << output_size_ << "-byte output is "
           << int{*found} << ", not " << int{*wanted};
}

testing::AssertionResult Invocation::run(const Case &inputs, const Bytes &expected) {
    load(inputs);
    dirty_the_stack(layout_.dirt);
    call();
    return produced(expected) << ", for " << inputs.description;
}
