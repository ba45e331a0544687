// Ciphertexts that no honest sender makes.
#ifndef FWGEN_TESTS_KEM_CIPHERTEXTS_H
#define FWGEN_TESTS_KEM_CIPHERTEXTS_H

#include "reference/bike.h"

struct NamedCiphertext {
    std::string name;
    reference::Bytes bytes;
};

// Alterations of the ciphertext of m, all of which must be rejected.
std::vector<NamedCiphertext> forged_ciphertexts(const reference::Bike &bike,
                                                const reference::Bytes &public_key,
                                                const reference::Bytes &m);

// Each spare bit set by itself, and with the coefficient that it stands for flipped too.
std::vector<NamedCiphertext> with_spare_bits(const reference::Ring &ring,
                                             const reference::Bytes &ciphertext);

#endif
