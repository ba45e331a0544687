// GF(2)[x]/(x^r + 1), for any r from 2 up, written to be obviously right. Not constant time.
#ifndef FWGEN_REFERENCE_RING_H
#define FWGEN_REFERENCE_RING_H

#include <cstddef>
#include <cstdint>
#include <optional>

#include "reference/poly.h"

namespace reference {

class Ring {
  public:
    explicit Ring(size_t r) : r_(r) {}

    size_t r() const { return r_; }
    size_t byte_count() const { return (r_ + 7) / 8; }

    // Ignores the bits from r up.
    Poly from_bytes(const Bytes &bytes) const;
    Bytes to_bytes(const Poly &a) const { return a.to_bytes(byte_count()); }

    // The low r bits of Q + (Q >> r), where Q = a b. For elements of the ring that is their
    // product; it also defines the result for operands with bits from r up, as BIKE needs.
    Poly mul(const Poly &a, const Poly &b) const;

    // a^(2^k).
    Poly sqr_k(const Poly &a, uint32_t k) const;

    // Empty if a has no inverse.
    std::optional<Poly> inv(const Poly &a) const;

  private:
    size_t r_;
};

bool is_prime(size_t n);

}  // namespace reference

#endif
