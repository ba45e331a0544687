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
    return Poly::from_bytes(bytes).bits(0, r_);
}

Poly Ring::mul(const Poly &a, const Poly &b) const {
    const Poly product = a * b;
    return product.bits(0, r_) + product.bits(r_, r_);
}

// Squaring is additive in characteristic 2, so each x^i goes to x^(i 2^k).
Poly Ring::sqr_k(const Poly &a, uint32_t k) const {
    const uint64_t factor = power_of_two_modulo(k, r_);
    Bytes power(byte_count());
    for (size_t i = 0; i < r_; ++i) {
        const size_t exponent = i * factor % r_;
        power[exponent / 8] ^= (a.coefficient(i) ? 1 : 0) << (exponent % 8);
    }
    return Poly::from_bytes(power);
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
