#include "symmetric.h"

#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace reference {
namespace {

void check(int result) {
    if (result != 1) {
        throw std::runtime_error("OpenSSL failed");
    }
}

std::shared_ptr<EVP_MD_CTX> absorb(const std::string &algorithm, const Bytes &message) {
    std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    check(EVP_DigestInit_ex(context.get(), EVP_get_digestbyname(algorithm.c_str()), nullptr));
    check(EVP_DigestUpdate(context.get(), message.data(), message.size()));
    return context;
}

}  // namespace

Bytes hash(const std::string &algorithm, const Bytes &message) {
    Bytes digest(EVP_MAX_MD_SIZE);
    unsigned size = 0;
    check(EVP_DigestFinal_ex(absorb(algorithm, message).get(), digest.data(), &size));
    return slice(digest, 0, size);
}

Bytes shake(const std::string &algorithm, const Bytes &message, size_t size) {
    Bytes stream(size + 1);  // some versions refuse to give nothing
    check(EVP_DigestFinalXOF(absorb(algorithm, message).get(), stream.data(), stream.size()));
    return slice(stream, 0, size);
}

Bytes aes256_blocks(const Bytes &key, Bytes blocks) {
    const std::shared_ptr<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    int written = 0;
    check(EVP_EncryptInit_ex(context.get(), EVP_aes_256_ecb(), nullptr, slice(key, 0, 32).data(),
                             nullptr));
    check(EVP_EncryptUpdate(context.get(), blocks.data(), &written, blocks.data(),
                            static_cast<int>(blocks.size())));
    return blocks;
}

Bytes aes256_ctr(const Bytes &key, size_t size, Counter order) {
    Bytes blocks((size / 16 + 1) * 16);
    for (size_t block = 0; block < blocks.size() / 16; ++block) {
        for (size_t i = 0; i < sizeof block; ++i) {
            const size_t place = order == Counter::kLittleEndian ? i : 15 - i;
            blocks[16 * block + place] = static_cast<uint8_t>(block >> (8 * i));
        }
    }
    return slice(aes256_blocks(key, std::move(blocks)), 0, size);
}

Bytes sha256_ctr(const Bytes &seed, size_t size) {
    Bytes stream;
    for (size_t k = 0; stream.size() < size; ++k) {
        stream = joined(std::move(stream), hash("SHA256", joined(seed, little_endian({k}, 4))));
    }
    return slice(stream, 0, size);
}

Bytes prf(const std::string &name, const Bytes &seed, size_t size) {
    if (name == "aes256-ctr") {
        return aes256_ctr(seed, size);
    }
    if (name == "aes256-ctr-hashed") {
        return aes256_ctr(hash("SHA3-256", seed), size);
    }
    if (name == "sha256-ctr") {
        return sha256_ctr(seed, size);
    }
    return shake(name, seed, size);
}

Bytes random_string(Bytes bytes, size_t bits, bool odd) {
    uint64_t weight = 0;
    for (size_t i = 0; i < 8 * bytes.size(); ++i) {
        if (i >= bits) {
            bytes[i / 8] &= static_cast<uint8_t>(~(1U << (i % 8)));
        }
        weight += bit_field(bytes, i, 1);
    }
    if (odd && weight % 2 == 0) {
        bytes.at(0) ^= 1;
    }
    return bytes;
}

std::optional<Bytes> parallel_hash(const std::string &algorithm, const Bytes &message) {
    const bool wide = algorithm == "SHA384";
    const size_t block = wide ? 128 : 64;
    const size_t slices = wide ? 8 : 16;
    const size_t tail = wide ? 111 : 55;
    if (message.size() < slices * tail) {
        return std::nullopt;
    }
    const size_t length = (message.size() / slices - tail) / block * block + tail;
    Bytes digests;
    for (size_t i = 0; i < slices; ++i) {
        digests = joined(digests, hash(algorithm, slice(message, i * length, length)));
    }
    const Bytes rest = slice(message, slices * length, message.size() - slices * length);
    return hash(algorithm, joined(digests, rest));
}

}  // namespace reference
