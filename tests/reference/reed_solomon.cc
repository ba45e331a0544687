#include "reed_solomon.h"

#include <algorithm>
#include <array>
#include <utility>

namespace reference {
namespace {

// z^exponent. The order of z is 255.
uint8_t field_power(size_t exponent) {
    static const auto powers = [] {
        std::array<uint8_t, 255> table{};
        unsigned value = 1;
        for (uint8_t &entry : table) {
            entry = static_cast<uint8_t>(value);
            value = value < 0x80 ? 2 * value : (2 * value) ^ 0x11D;
        }
        return table;
    }();
    return powers[exponent % 255];
}

size_t field_logarithm(uint8_t a) {
    static const auto logarithms = [] {
        std::array<size_t, 256> table{};
        for (size_t i = 0; i < 255; ++i) {
            table[field_power(i)] = i;
        }
        return table;
    }();
    return logarithms[a];
}

uint8_t field_product(uint8_t a, uint8_t b) {
    return a == 0 || b == 0 ? 0 : field_power(field_logarithm(a) + field_logarithm(b));
}

uint8_t field_quotient(uint8_t a, uint8_t b) {
    return field_product(a, field_power(255 - field_logarithm(b)));
}

uint8_t value_at(const Bytes &poly, uint8_t point) {
    uint8_t value = 0;
    for (size_t i = poly.size(); i-- > 0;) {
        value = field_product(value, point) ^ poly[i];
    }
    return value;
}

// a + factor Y^shift b, with no leading zeros.
Bytes plus_multiple(Bytes a, uint8_t factor, size_t shift, const Bytes &b) {
    a.resize(std::max(a.size(), shift + b.size()));
    for (size_t i = 0; i < b.size(); ++i) {
        a[shift + i] ^= field_product(factor, b[i]);
    }
    while (!a.empty() && a.back() == 0) {
        a.pop_back();
    }
    return a;
}

// Euclid's algorithm on Y^(2 delta) and the syndromes, stopped halfway: the locator, and then the
// evaluator.
std::pair<Bytes, Bytes> solve_key_equation(const Bytes &syndromes) {
    Bytes earlier = plus_multiple({}, 1, syndromes.size(), {1});
    Bytes remainder = plus_multiple({}, 1, 0, syndromes);
    Bytes earlier_factor;
    Bytes factor = {1};
    while (2 * remainder.size() > syndromes.size()) {
        while (earlier.size() >= remainder.size()) {
            const uint8_t term = field_quotient(earlier.back(), remainder.back());
            const size_t shift = earlier.size() - remainder.size();
            earlier = plus_multiple(earlier, term, shift, remainder);
            earlier_factor = plus_multiple(earlier_factor, term, shift, factor);
        }
        std::swap(earlier, remainder);
        std::swap(earlier_factor, factor);
    }
    return {factor, remainder};
}

}  // namespace

Bytes ReedSolomon::generator() const {
    Bytes product = {1};
    for (size_t i = 1; i <= 2 * delta(); ++i) {
        product = plus_multiple(joined({0}, product), field_power(i), 0, product);
    }
    return product;
}

Bytes ReedSolomon::encode(const Bytes &message) const {
    const Bytes divisor = generator();
    Bytes parity = joined(Bytes(2 * delta()), message);
    while (parity.size() >= divisor.size()) {
        parity = plus_multiple(parity, parity.back(), parity.size() - divisor.size(), divisor);
    }
    parity.resize(2 * delta());
    return joined(parity, message);
}

std::optional<Bytes> ReedSolomon::decode(const Bytes &word) const {
    Bytes syndromes;
    for (size_t i = 1; i <= 2 * delta(); ++i) {
        syndromes.push_back(value_at(word, field_power(i)));
    }
    const auto [locator, evaluator] = solve_key_equation(syndromes);
    Bytes derivative(locator.size());
    for (size_t i = 1; i < locator.size(); i += 2) {
        derivative[i - 1] = locator[i];
    }
    Bytes corrected = word;
    for (size_t j = 0; j < length; ++j) {
        const uint8_t point = field_power(255 - j);
        if (value_at(locator, point) == 0) {
            corrected[j] ^= field_quotient(value_at(evaluator, point), value_at(derivative, point));
        }
    }
    const Bytes message = slice(corrected, 2 * delta(), dimension);
    return encode(message) == corrected ? std::optional(message) : std::nullopt;
}

}  // namespace reference
