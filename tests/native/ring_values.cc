#include "ring_values.h"

#include <algorithm>
#include <set>
#include <string>

using reference::Poly;
using reference::Ring;

namespace {

constexpr size_t kLargestExhaustiveR = 5;

Poly every_nth_term(size_t n, size_t below) {
    Poly sum;
    for (size_t i = 0; i < below; i += n) {
        sum.add_term(i);
    }
    return sum;
}

Case single(const Ring &ring, const std::string &description, const Poly &value) {
    return {description, {ring.to_bytes(value)}};
}

// The sum of x^i over the powers i of 2 modulo r. It is its own square, so it divides zero.
Poly idempotent(const Ring &ring) {
    Poly sum;
    for (size_t i = 1; !sum.coefficient(i); i = 2 * i % ring.r()) {
        sum.add_term(i);
    }
    return sum;
}

}  // namespace

Bytes random_bytes(const Ring &ring, Random &random) {
    Bytes bytes(ring.byte_count());
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<uint8_t>(random()); });
    return bytes;
}

Bytes random_element(const Ring &ring, Random &random) {
    return ring.to_bytes(ring.from_bytes(random_bytes(ring, random)));
}

Bytes random_unit(const Ring &ring, Random &random) {
    while (true) {
        const Poly a = ring.from_bytes(random_bytes(ring, random));
        if (a.weight() % 2 == 1 && ring.inv(a)) {
            return ring.to_bytes(a);
        }
    }
}

std::vector<Case> edge_elements(const Ring &ring) {
    const size_t r = ring.r();
    std::vector<Case> cases;
    if (r <= kLargestExhaustiveR) {
        for (unsigned bits = 0; bits < 1U << r; ++bits) {
            cases.push_back({"byte " + std::to_string(bits), {{static_cast<uint8_t>(bits)}}});
        }
        return cases;
    }

    const Poly ones = every_nth_term(1, r);
    cases = {
        single(ring, "0", Poly()),
        single(ring, "all ones", ones),
        single(ring, "all ones but two", ones + Poly::of({1, r - 1})),
        single(ring, "alternate bits", every_nth_term(2, r)),
        single(ring, "the low bit of each word", every_nth_term(64, r)),
        single(ring, "1 + x + x^(r-1)", Poly::of({0, 1, r - 1})),
    };
    const size_t last_word = (r - 1) / 64 * 64;
    for (const size_t i : std::set<size_t>{0, 1, 63, 64, r / 2, last_word, r - 1}) {
        if (i < r) {
            cases.push_back(single(ring, "x^" + std::to_string(i), Poly::of({i})));
        }
    }
    return cases;
}

std::vector<Case> values_with_spare_bits(const Ring &ring) {
    const size_t bits = 8 * ring.byte_count();
    std::vector<Case> cases;
    if (bits == ring.r()) {
        return cases;
    }
    for (size_t i = ring.r(); i < bits; ++i) {
        cases.push_back(single(ring, "spare bit " + std::to_string(i), Poly::of({i})));
    }
    Random random(1);
    const Poly dense = ring.from_bytes(random_bytes(ring, random)) + Poly::of({ring.r()});
    cases.push_back(single(ring, "random bits and bit r", dense));
    cases.push_back(single(ring, "all bytes 0xFF", every_nth_term(1, bits)));
    return cases;
}

std::vector<Case> non_units(const Ring &ring) {
    Random random(1);
    const Poly dense = Poly::from_bytes(random_unit(ring, random));
    const Poly divisor = idempotent(ring);
    std::vector<Case> candidates = edge_elements(ring);
    candidates.push_back(single(ring, "a unit plus 1", dense + Poly::of({0})));
    candidates.push_back(single(ring, "a unit times e = e^2", ring.mul(divisor, dense)));
    candidates.push_back(
        single(ring, "a unit times 1 + e", ring.mul(divisor + Poly::of({0}), dense)));

    std::vector<Case> cases;
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(cases),
                 [&](const Case &a) { return !ring.inv(Poly::from_bytes(a.inputs[0])); });
    return cases;
}

std::vector<Case> pairs(const std::vector<Case> &left, const std::vector<Case> &right) {
    std::vector<Case> cases;
    for (const Case &a : left) {
        for (const Case &b : right) {
            cases.push_back({a.description + " and " + b.description, {a.inputs[0], b.inputs[0]}});
        }
    }
    return cases;
}

// The order of 2 divides r - 1 for a prime r, so the counts around that and its half are special.
std::vector<uint32_t> edge_counts(const Ring &ring) {
    const auto r = static_cast<uint32_t>(ring.r());
    std::set<uint32_t> counts = {(r - 1) / 2, (r + 1) / 2, r - 2, r - 1, r, 2 * r, UINT32_MAX};
    for (uint32_t k = 0; k <= 20; ++k) {
        counts.insert(k);
    }
    for (const uint32_t bit : {5U, 6U, 7U, 8U, 9U, 12U, 16U, 31U}) {
        counts.insert({(1U << bit) - 1, 1U << bit});
    }
    Random random(r);
    for (int i = 0; i < 8; ++i) {
        counts.insert(static_cast<uint32_t>(random() % r));
        counts.insert(static_cast<uint32_t>(random()));
    }
    return {counts.begin(), counts.end()};
}
