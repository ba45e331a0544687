#include "ciphertexts.h"

#include "samplers/streams.h"

using reference::Bytes;
using reference::Error;
using reference::with_bit_flipped;

std::vector<NamedCiphertext> forged_ciphertexts(const reference::Bike &bike,
                                                const Bytes &public_key, const Bytes &m) {
    const size_t r = bike.ring().r();
    const Error error = bike.error_of(m);
    const Bytes honest = bike.encrypt(public_key, m, error);
    std::vector<NamedCiphertext> forged = {
        {"zeros", Bytes(honest.size())},
        {"ones", Bytes(honest.size(), 0xFF)},
        {"random bytes", random_bytes(1, honest.size())},
        {"no errors", bike.encrypt(public_key, m, {})},
        {"another message's errors", bike.encrypt(public_key, with_bit_flipped(m, 0), error)},
    };
    for (const size_t bit :
         {size_t{0}, r - 1, 8 * bike.ring().byte_count(), 8 * honest.size() - 1}) {
        forged.push_back({"bit " + std::to_string(bit), with_bit_flipped(honest, bit)});
    }

    // These decode to m, and to an error that differs from m's in one place: its last one is gone,
    // or there is one more at an end. Only a comparison of every bit rejects them all.
    for (const size_t b : {0, 1}) {
        for (const size_t j : {std::max<size_t>(error[b].length(), 1) - 1, size_t{0}, r - 1}) {
            Error near = error;
            near[b].add_term(j);
            forged.push_back({"error " + std::to_string(j) + " of block " + std::to_string(b),
                              bike.encrypt(public_key, m, near)});
        }
    }
    return forged;
}

std::vector<NamedCiphertext> with_spare_bits(const reference::Ring &ring, const Bytes &ciphertext) {
    std::vector<NamedCiphertext> altered;
    for (size_t bit = ring.r(); bit < 8 * ring.byte_count(); ++bit) {
        const std::string name = "spare bit " + std::to_string(bit);
        const Bytes set = with_bit_flipped(ciphertext, bit);
        altered.push_back({name, set});
        altered.push_back({name + ", cancelled", with_bit_flipped(set, bit - ring.r())});
    }
    return altered;
}
