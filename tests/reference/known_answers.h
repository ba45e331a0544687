// NIST's known-answer records, for any KEM.
#ifndef FWGEN_REFERENCE_KNOWN_ANSWERS_H
#define FWGEN_REFERENCE_KNOWN_ANSWERS_H

#include <functional>
#include <string>

#include "bytes.h"

namespace reference {

// AES-256 CTR-DRBG, with no derivation function. Two requests differ from one of their total size.
class Drbg {
  public:
    static constexpr size_t kSeedBytes = 48;

    explicit Drbg(const Bytes &seed) { update(seed); }

    Bytes request(size_t size);

  private:
    Bytes next_blocks(size_t size);
    void update(const Bytes &data);

    Bytes key_ = Bytes(32);
    Bytes counter_ = Bytes(16);  // big-endian
};

struct KeyPair {
    Bytes public_key;
    Bytes secret_key;
};

struct Encapsulation {
    Bytes ciphertext;
    Bytes shared_secret;
};

struct Kem {
    std::function<KeyPair(Drbg &)> keypair;
    std::function<Encapsulation(const Bytes &public_key, Drbg &)> encaps;
    std::function<Bytes(const Bytes &ciphertext, const Bytes &secret_key)> decaps;
};

struct Record {
    Bytes seed;
    KeyPair keys;
    Encapsulation sent;
};

constexpr size_t kPublishedRecords = 100;

// The first `count`. Throws std::runtime_error if one does not decapsulate to its shared secret.
std::vector<Record> known_answers(const Kem &kem, size_t count);

// The SHA-256 of their text, in hex.
std::string digest_of(const std::vector<Record> &records);

}  // namespace reference

#endif
