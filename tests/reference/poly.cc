#include "reference/poly.h"

#include <algorithm>

namespace reference {

Poly Poly::of(std::initializer_list<size_t> exponents) {
    Poly sum;
    for (const size_t exponent : exponents) {
        sum.add_term(exponent);
    }
    return sum;
}

Poly Poly::from_bytes(const Bytes &bytes) {
    Poly poly;
    for (size_t i = 0; i < 8 * bytes.size(); ++i) {
        if (((bytes[i / 8] >> (i % 8)) & 1) != 0) {
            poly.add_term(i);
        }
    }
    return poly;
}

Bytes Poly::to_bytes(size_t size) const {
    Bytes bytes(size);
    for (size_t i = 0; i < length(); ++i) {
        if (coefficient(i)) {
            bytes.at(i / 8) |= static_cast<uint8_t>(1U << (i % 8));
        }
    }
    return bytes;
}

size_t Poly::length() const {
    return words_.empty()
               ? 0
               : 64 * words_.size() - static_cast<size_t>(__builtin_clzll(words_.back()));
}

size_t Poly::weight() const {
    size_t count = 0;
    for (const uint64_t word : words_) {
        count += static_cast<size_t>(__builtin_popcountll(word));
    }
    return count;
}

bool Poly::coefficient(size_t exponent) const {
    return exponent / 64 < words_.size() && ((words_[exponent / 64] >> (exponent % 64)) & 1) != 0;
}

void Poly::add_term(size_t exponent) {
    words_.resize(std::max(words_.size(), exponent / 64 + 1));
    words_[exponent / 64] ^= uint64_t{1} << (exponent % 64);
    trim();
}

void Poly::add_shifted(const Poly &other, size_t shift) {
    const size_t count = other.words_.size();
    const size_t words = shift / 64;
    const size_t bits = shift % 64;
    words_.resize(std::max(words_.size(), count + words + 1));
    for (size_t i = 0; i < count; ++i) {
        const uint64_t word = other.words_[i];
        words_[words + i] ^= word << bits;
        words_[words + i + 1] ^= bits == 0 ? 0 : word >> (64 - bits);
    }
    trim();
}

void Poly::trim() {
    while (!words_.empty() && words_.back() == 0) {
        words_.pop_back();
    }
}

Poly operator+(Poly a, const Poly &b) {
    a.add_shifted(b, 0);
    return a;
}

Poly operator*(const Poly &a, const Poly &b) {
    Poly product;
    for (size_t i = 0; i < a.length(); ++i) {
        if (a.coefficient(i)) {
            product.add_shifted(b, i);
        }
    }
    return product;
}

}  // namespace reference
