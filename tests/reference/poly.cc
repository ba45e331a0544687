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
    poly.words_.resize((bytes.size() + 7) / 8);
    for (size_t i = 0; i < bytes.size(); ++i) {
        poly.words_[i / 8] |= uint64_t{bytes[i]} << (8 * (i % 8));
    }
    poly.trim();
    return poly;
}

Bytes Poly::to_bytes(size_t size) const {
    Bytes bytes(size);
    for (size_t i = 0, used = (length() + 7) / 8; i < used; ++i) {
        bytes.at(i) = static_cast<uint8_t>(words_[i / 8] >> (8 * (i % 8)));
    }
    return bytes;
}

Poly Poly::bits(size_t start, size_t count) const {
    const auto word = [this](size_t i) { return i < words_.size() ? words_[i] : 0; };
    Poly part;
    for (size_t i = start / 64; 64 * part.words_.size() < count; ++i) {
        part.words_.push_back(word(i) >> (start % 64) | word(i + 1) << 1 << (63 - start % 64));
    }
    if (count % 64 != 0) {
        part.words_.back() &= (uint64_t{1} << (count % 64)) - 1;
    }
    part.trim();
    return part;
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
    const uint64_t *from = other.words_.data();
    uint64_t *to = &words_[words];
    for (size_t i = 0; i < count; ++i) {
        to[i] ^= from[i] << bits;
    }
    for (size_t i = 0; bits != 0 && i < count; ++i) {
        to[i + 1] ^= from[i] >> (64 - bits);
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

// Takes together the terms of `a` that need the same shift within a word.
Poly operator*(const Poly &a, const Poly &b) {
    Poly product;
    for (size_t bit = 0, length = a.length(); bit < 64; ++bit) {
        Poly part;
        for (size_t i = bit; i < length; i += 64) {
            if (a.coefficient(i)) {
                part.add_shifted(b, i - bit);
            }
        }
        product.add_shifted(part, bit);
    }
    return product;
}

}  // namespace reference
