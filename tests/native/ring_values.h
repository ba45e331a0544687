// Inputs for the ring's kernels.
#ifndef FWGEN_TESTS_RING_VALUES_H
#define FWGEN_TESTS_RING_VALUES_H

#include <vector>

#include "kernel.h"

Bytes random_bytes(const reference::Ring &ring, Random &random);  // spare bits included
Bytes random_element(const reference::Ring &ring, Random &random);
Bytes random_unit(const reference::Ring &ring, Random &random);

// Cases of one input. In a tiny ring, every element.
std::vector<Case> edge_elements(const reference::Ring &ring);

// Cases of one input, with bits from r up set in its last byte. None if 8 divides r.
std::vector<Case> values_with_spare_bits(const reference::Ring &ring);

// Edge elements and random ones that have no inverse, some of odd weight if the ring has such.
std::vector<Case> non_units(const reference::Ring &ring);

// Cases of two inputs: each of the left with each of the right.
std::vector<Case> pairs(const std::vector<Case> &left, const std::vector<Case> &right);

// Counts for k-fold squaring.
std::vector<uint32_t> edge_counts(const reference::Ring &ring);

#endif
