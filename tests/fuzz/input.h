// Reads a fuzzer's input as a series of choices. Past its end every byte is zero.
#ifndef FWGEN_TESTS_FUZZ_INPUT_H
#define FWGEN_TESTS_FUZZ_INPUT_H

#include <algorithm>

#include "placed_bytes.h"

class Input {
  public:
    using Bytes = reference::Bytes;

    Input(const uint8_t *data, size_t size) : next_(data), end_(data + size) {}

    size_t left() const { return static_cast<size_t>(end_ - next_); }

    Bytes bytes(size_t size) {
        Bytes taken(size);
        const size_t count = std::min(size, left());
        std::copy_n(next_, count, taken.begin());
        next_ += count;
        return taken;
    }

    size_t below(size_t limit) {
        const size_t size = limit <= 256 ? 1 : 3;
        return reference::bit_field(bytes(size), 0, 8 * size) % limit;
    }

    bool flag() { return below(2) != 0; }

    Placement placement() { return {flag(), flag() ? below(64) : 0, bytes(1)[0]}; }

    // With a few bits flipped, or with the rest of the input added from some byte on.
    Bytes edited(Bytes value) {
        constexpr size_t most_flips = 15;
        const size_t flips = below(most_flips + 2);
        if (flips > most_flips) {
            for (size_t at = below(value.size()); at < value.size() && left() != 0; ++at) {
                value[at] ^= bytes(1)[0];
            }
            return value;
        }
        for (size_t flip = 0; flip < flips; ++flip) {
            value = reference::with_bit_flipped(value, below(8 * value.size()));
        }
        return value;
    }

  private:
    const uint8_t *next_;
    const uint8_t *end_;
};

#endif
