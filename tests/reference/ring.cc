#include "reference/ring.h"

#include <utility>

namespace reference {
namespace {

uint64_t power_of_two_modulo(uint32_t exponent, uint64_t modulus) {
    uint64_t power = 1;
    for (int bit = 31; bit >= 0; --bit) {
        power = ((power * power) << ((exponent >> bit) & 1)) % modulus;
    }
    return power;
}

}  // namespace

Poly Ring::from_bytes(const Bytes &bytes) const {
    Poly a = Poly::from_bytes(bytes);
    while (a.length() > r_) {
        a.add_term(a.length() - 1);
    }
    return a;
}

Poly Ring::mul(const Poly &a, const Poly &b) const {
    const Poly product = a * b;
    Poly folded;
    for (size_t i = 0; i < r_; ++i) {
        if (product.coefficient(i) != product.coefficient(i + r_)) {
            folded.add_term(i);
        }
    }
    return folded;
}

// Squaring is additive in characteristic 2, so each x^i goes to x^(i 2^k).
Poly Ring::sqr_k(const Poly &a, uint32_t k) const {
    const uint64_t factor = power_of_two_modulo(k, r_);
    Poly power;
    for (size_t i = 0; i < r_; ++i) {
        if (a.coefficient(i)) {
            power.add_term(static_cast<size_t>(i * factor % r_));
        }
    }
    return power;
}

// Euclid's algorithm, keeping u = a * u_factor and v = a * v_factor modulo x^r + 1.
std::optional<Poly> Ring::inv(const Poly &a) const {
    Poly u = a;
    Poly v = Poly::of({0, r_});
    Poly u_factor = Poly::of({0});
    Poly v_factor;
    while (u.length() > 1) {
        if (u.length() < v.length()) {
            std::swap(u, v);
            std::swap(u_factor, v_factor);
        }
        const size_t shift = u.length() - v.length();
        u.add_shifted(v, shift);
        u_factor.add_shifted(v_factor, shift);
    }
    if (u.length() == 0) {
        return std::nullopt;
    }
    return u_factor;
}

bool is_prime(size_t n) {
    for (size_t divisor = 2; divisor * divisor <= n; ++divisor) {
        if (n % divisor == 0) {
            return false;
        }
    }
    return n >= 2;
}

}  // namespace reference
