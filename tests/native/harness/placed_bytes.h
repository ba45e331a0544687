// A buffer of any size next to a guard page, with known bytes all around it.
#ifndef FWGEN_TESTS_PLACED_BYTES_H
#define FWGEN_TESTS_PLACED_BYTES_H

#include <gtest/gtest.h>

#include "pages.h"
#include "reference/bytes.h"

struct Placement {
    bool at_end = true;  // or at the start
    size_t gap = 0;      // from the guard page
    uint8_t dirt = 0xA5;
};

// Against each guard, and at odd addresses, as far as elements of that size allow.
std::vector<Placement> placements(size_t element_size = 1);

class PlacedBytes {
  public:
    // An output, full of dirt.
    PlacedBytes(size_t size, const Placement &placement);
    // An input, which is read-only.
    PlacedBytes(const reference::Bytes &bytes, const Placement &placement);

    // Starts again, with these bytes first and dirt after them.
    void refill(const reference::Bytes &bytes, bool writable);

    uint8_t *data() const { return data_; }
    reference::Bytes bytes() const { return {data_, data_ + size_}; }

    // Also that nothing around the buffer was written.
    testing::AssertionResult starts_with(const reference::Bytes &expected) const;
    testing::AssertionResult holds(const reference::Bytes &expected) const;

  private:
    GuardedPages pages_;
    size_t size_;
    Placement placement_;
    uint8_t *data_;
};

#endif
