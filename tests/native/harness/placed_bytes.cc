#include "placed_bytes.h"

#include <algorithm>

using reference::Bytes;

std::vector<Placement> placements(size_t element_size) {
    return {{true, 0, 0xFF},
            {false, 0, 0x00},
            {false, element_size, 0x5A},
            {false, 64 - element_size, 0xFF},
            {true, 7 * element_size, 0xA5}};
}

PlacedBytes::PlacedBytes(size_t size, const Placement &placement)
    : pages_(size + placement.gap + 1),
      size_(size),
      placement_(placement),
      data_(placement.at_end ? pages_.end() - placement.gap - size
                             : pages_.begin() + placement.gap) {
    std::fill(pages_.begin(), pages_.end(), placement.dirt);
}

PlacedBytes::PlacedBytes(const Bytes &bytes, const Placement &placement)
    : PlacedBytes(bytes.size(), placement) {
    refill(bytes, false);
}

void PlacedBytes::refill(const Bytes &bytes, bool writable) {
    pages_.set_writable(true);
    std::fill_n(data_, size_, placement_.dirt);
    std::copy(bytes.begin(), bytes.end(), data_);
    pages_.set_writable(writable);
}

testing::AssertionResult PlacedBytes::starts_with(const Bytes &expected) const {
    const auto is_dirt = [this](uint8_t byte) { return byte == placement_.dirt; };
    if (!std::all_of(pages_.begin(), data_, is_dirt) ||
        !std::all_of(data_ + size_, pages_.end(), is_dirt)) {
        return testing::AssertionFailure() << "a byte outside the output was written";
    }
    const auto [wanted, got] =
        std::mismatch(expected.begin(), expected.end(), data_, data_ + size_);
    if (wanted == expected.end()) {
        return testing::AssertionSuccess();
    }
    const auto start = static_cast<size_t>(got - data_);
    const auto excerpt = [start](const Bytes &all) {
        return reference::to_hex(
            reference::slice(all, start, std::min<size_t>(16, all.size() - start)));
    };
    return testing::AssertionFailure()
           << "from byte " << start << " of " << size_ << ", the output is " << excerpt(bytes())
           << " and not " << excerpt(expected);
}

testing::AssertionResult PlacedBytes::holds(const Bytes &expected) const {
    if (expected.size() != size_) {
        return testing::AssertionFailure() << size_ << " bytes, and not " << expected.size();
    }
    return starts_with(expected);
}
