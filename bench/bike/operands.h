// What the programs that time the decoder and the KEM share.
#ifndef FWGEN_BENCH_BIKE_OPERANDS_H
#define FWGEN_BENCH_BIKE_OPERANDS_H

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

// Zeros, aligned as a polynomial must be.
class Bytes {
  public:
    explicit Bytes(size_t size) : lines_((size + sizeof(Line) - 1) / sizeof(Line)) {}

    uint8_t *data() { return reinterpret_cast<uint8_t *>(lines_.data()); }

  private:
    struct alignas(64) Line {
        uint8_t bytes[64];
    };

    std::vector<Line> lines_;
};

using Decode = uint32_t(void *e, const void *syndrome, const uint32_t *h0, const uint32_t *h1);

inline void require(bool condition, const std::string &claim) {
    if (!condition) {
        throw std::runtime_error("it is not true that " + claim);
    }
}

#endif
