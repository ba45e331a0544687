#include "bytes.h"

#include <stdexcept>
#include <string_view>

namespace reference {

Bytes joined(Bytes first, const Bytes &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Bytes slice(const Bytes &bytes, size_t start, size_t size) {
    if (start + size > bytes.size()) {
        throw std::out_of_range("slice");
    }
    return {bytes.data() + start, bytes.data() + start + size};
}

Bytes exclusive_or(Bytes first, const Bytes &second) {
    for (size_t i = 0; i < first.size(); ++i) {
        first[i] ^= second.at(i);
    }
    return first;
}

Bytes with_bit_flipped(Bytes bytes, size_t bit) {
    bytes.at(bit / 8) ^= static_cast<uint8_t>(1U << (bit % 8));
    return bytes;
}

Bytes from_hex(const std::string &hex) {
    Bytes bytes;
    for (size_t i = 0; i < hex.size(); i += 2) {
        bytes.push_back(static_cast<uint8_t>(std::stoul(hex.substr(i, 2), nullptr, 16)));
    }
    return bytes;
}

std::string to_hex(const Bytes &bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const uint8_t byte : bytes) {
        hex += {digits[byte / 16], digits[byte % 16]};
    }
    return hex;
}

uint64_t bit_field(const Bytes &bytes, size_t start, size_t count) {
    uint64_t number = 0;
    for (size_t i = 0; i < count; ++i) {
        number |= (uint64_t{bytes.at((start + i) / 8)} >> ((start + i) % 8) & 1) << i;
    }
    return number;
}

Bytes little_endian(const std::vector<size_t> &numbers, size_t size) {
    Bytes bytes;
    for (size_t number : numbers) {
        for (size_t i = 0; i < size; ++i, number /= 256) {
            bytes.push_back(static_cast<uint8_t>(number % 256));
        }
    }
    return bytes;
}

}  // namespace reference
