// Byte strings, and the little-endian numbers in them.
#ifndef FWGEN_REFERENCE_BYTES_H
#define FWGEN_REFERENCE_BYTES_H

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace reference {

using Bytes = std::vector<uint8_t>;

Bytes joined(Bytes first, const Bytes &second);
Bytes slice(const Bytes &bytes, size_t start, size_t size);
Bytes exclusive_or(Bytes first, const Bytes &second);
Bytes with_bit_flipped(Bytes bytes, size_t bit);

Bytes from_hex(const std::string &hex);
std::string to_hex(const Bytes &bytes);

// The number in `count` bits from bit `start` on.
uint64_t bit_field(const Bytes &bytes, size_t start, size_t count);

// Each number as `size` bytes.
Bytes little_endian(const std::vector<size_t> &numbers, size_t size);

}  // namespace reference

#endif
