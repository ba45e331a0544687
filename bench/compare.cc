// Times one kernel of several builds and targets, and liboqs's, side by side. bench/run calls it:
//
//     compare ROUNDS K KERNEL,... TARGET,... LABEL MODULE [LABEL MODULE]...
//
// All the modules have the same r.
#include <array>
#include <cstdio>
#include <memory>
#include <random>

#include "comparison.h"

namespace {

// Holds an element of the largest ring, with any padding.
struct alignas(64) Buffer {
    std::array<uint8_t, 65536> bytes{};
};

// Every contender reads and writes these same addresses.
struct Operands {
    Buffer a;
    Buffer b;
    Buffer out;
    uint32_t k = 0;
};

// Of odd weight, which makes it invertible when 2 is primitive modulo r.
void fill_randomly(Buffer &poly, size_t r, std::mt19937 &random) {
    unsigned parity = 0;
    for (size_t i = 1; i < r; ++i) {
        const unsigned bit = random() & 1U;
        poly.bytes.at(i / 8) |= static_cast<uint8_t>(bit << (i % 8));
        parity ^= bit;
    }
    poly.bytes[0] |= static_cast<uint8_t>(parity ^ 1U);
}

// Empty if the bundle lacks the kernel.
Call our_call(const bundle_api &api, const std::string &kernel, Operands &operands) {
    uint8_t *out = operands.out.bytes.data();
    const uint8_t *a = operands.a.bytes.data();
    const uint8_t *b = operands.b.bytes.data();
    const uint32_t k = operands.k;
    const std::map<std::string, Call> calls = {
        {"from_bytes", [=, &api] { api.poly_from_bytes(out, a); }},
        {"to_bytes", [=, &api] { api.poly_to_bytes(out, a); }},
        {"add", [=, &api] { api.poly_add(out, a, b); }},
        {"weight", [=, &api] { *out = static_cast<uint8_t>(api.poly_weight(a)); }},
        {"sqr", [=, &api] { api.poly_sqr(out, a); }},
        {"sqr_k", [=, &api] { api.poly_sqr_k(out, a, k); }},
        {"mul", [=, &api] { api.poly_mul(out, a, b); }},
        {"inv", api.poly_inv != nullptr ? Call([=, &api] { api.poly_inv(out, a); }) : Call()},
    };
    return calls.at(kernel);
}

// Empty if liboqs has nothing to compare.
Call peer_call(const peer::Ring *ring, const std::string &kernel, Operands &operands) {
    uint8_t *out = operands.out.bytes.data();
    const uint8_t *a = operands.a.bytes.data();
    const uint8_t *b = operands.b.bytes.data();
    if (ring != nullptr && kernel == "mul") {
        return [=] { ring->mul(out, a, b); };
    }
    if (ring != nullptr && kernel == "inv") {
        return [=] { ring->inv(out, a); };
    }
    return {};
}

}  // namespace

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const Comparison comparison(load_builds(arguments, 4), split(arguments.at(3)), std::nullopt);
    const size_t r = comparison.r();

    const auto operands = std::make_unique<Operands>();
    std::mt19937 random(1);
    fill_randomly(operands->a, r, random);
    fill_randomly(operands->b, r, random);
    operands->k = static_cast<uint32_t>(std::stoul(arguments.at(1)));

    peer::initialise();
    comparison.print_heading();
    for (const std::string &kernel : split(arguments.at(2))) {
        const auto ours = [&](const Module &module) {
            return our_call(module.api(), kernel, *operands);
        };
        const Call theirs = peer_call(peer::ring(r), kernel, *operands);
        comparison.run({kernel, ours, theirs, operands->out.bytes.data(), (r + 7) / 8},
                       std::stoi(arguments.at(0)));
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "compare: %s\n", error.what());
    return 1;
}
