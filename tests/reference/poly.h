// Polynomials over GF(2), of any degree.
#ifndef FWGEN_REFERENCE_POLY_H
#define FWGEN_REFERENCE_POLY_H

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "bytes.h"

namespace reference {

class Poly {
  public:
    Poly() = default;

    // The sum of x^e over the exponents.
    static Poly of(std::initializer_list<size_t> exponents);

    // Bit i of the string, which is bit i % 8 of byte i / 8, is the coefficient of x^i.
    static Poly from_bytes(const Bytes &bytes);
    Bytes to_bytes(size_t size) const;

    // One more than the degree; 0 for the zero polynomial.
    size_t length() const;
    size_t weight() const;
    bool coefficient(size_t exponent) const {
        return exponent / 64 < words_.size() && (words_[exponent / 64] >> (exponent % 64) & 1) != 0;
    }

    // So many coefficients from that of x^start on, moved down to x^0.
    Poly bits(size_t start, size_t count) const;

    void add_term(size_t exponent);

    // Adds other * x^shift. `other` must be another object.
    void add_shifted(const Poly &other, size_t shift);

    bool operator==(const Poly &other) const { return words_ == other.words_; }

  private:
    void trim();

    std::vector<uint64_t> words_;  // lowest first; the last is never zero
};

Poly operator+(Poly a, const Poly &b);
Poly operator*(const Poly &a, const Poly &b);

}  // namespace reference

#endif
