// All that the checks need to know about one public function.
#ifndef FWGEN_TESTS_KERNEL_H
#define FWGEN_TESTS_KERNEL_H

#include <cstdint>
#include <functional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "bundle_api.h"
#include "reference/ring.h"

using reference::Bytes;
using Random = std::mt19937;

enum class Kind {
    kPoly,   // padded and aligned
    kBytes,  // ceil(r / 8) bytes, at any address
    kCount,  // a result returned by value, as four little-endian bytes
};

// Values stand without their padding, which is all zeros.
struct Case {
    std::string description;
    std::vector<Bytes> inputs;
    uint32_t k = 0;
};

struct Arguments {
    uint8_t *out = nullptr;
    std::vector<const uint8_t *> in;
    uint32_t k = 0;
};

struct Kernel {
    std::string name;     // as in the manifest, without the prefix
    std::string variant;  // tells apart entries for one function
    Kind output = Kind::kPoly;
    std::vector<Kind> inputs;
    std::function<void(const bundle_api &, const Arguments &)> call;
    std::function<Bytes(const reference::Ring &, const Case &)> expected;
    std::function<std::vector<Case>(const reference::Ring &)> edge_cases;
    // Only secrets vary from one random case to the next.
    std::function<Case(const reference::Ring &, Random &)> random_case;
};

inline std::ostream &operator<<(std::ostream &stream, const Kernel &kernel) {
    return stream << kernel.name << (kernel.variant.empty() ? "" : "_") << kernel.variant;
}

#endif
