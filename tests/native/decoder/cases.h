// Keys and syndromes for a decoder, with those that random choice would hardly ever give.
#ifndef FWGEN_TESTS_DECODER_CASES_H
#define FWGEN_TESTS_DECODER_CASES_H

#include "kernel.h"
#include "under_test.h"

struct NamedIndices {
    std::string name;
    reference::Positions indices;
};

// Distinct, and in no order.
reference::Positions random_positions(size_t count, size_t length, Random &random);
reference::Poly random_poly(size_t r, Random &random);
reference::Poly all_ones(size_t r);

// Lists of d distinct indices below r, crowded where the counting kernels split the ring.
std::vector<NamedIndices> clustered_lists(size_t r, size_t d);

// Lists of d numbers that are repeated, or not all below r.
std::vector<NamedIndices> malformed_lists(size_t r, size_t d);

// A random key, and a random error of that weight.
Decoding random_decoding(const reference::Decoder &decoder, size_t weight, Random &random);

// Each of these three is missing if a search with many error weights does not find it.
std::optional<Decoding> ordinary_decoding(const reference::Decoder &decoder, size_t t);
std::optional<Decoding> slow_decoding(const reference::Decoder &decoder, size_t t);
std::optional<Decoding> failing_decoding(const reference::Decoder &decoder, size_t t);

// Syndromes that are zero, all ones and random, and errors at both ends of both blocks.
std::vector<Decoding> extreme_decodings(const reference::Decoder &decoder);

std::vector<Decoding> clustered_decodings(const reference::Decoder &decoder, size_t t);

// Too small or too dense to correct t errors.
bool is_toy(const reference::Decoder &decoder, size_t t);

#endif
