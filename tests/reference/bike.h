// BIKE v5.1 for any parameters. Nothing is validated or masked, so spare bits take part.
#ifndef FWGEN_REFERENCE_BIKE_H
#define FWGEN_REFERENCE_BIKE_H

#include "decoder.h"
#include "known_answers.h"

namespace reference {

class Bike {
  public:
    static constexpr size_t kSecretBytes = 32;   // of a seed, m, sigma and a shared secret
    static constexpr size_t kRequestBytes = 64;  // what each operation asks a generator for

    Bike(Decoder decoder, size_t t) : decoder_(std::move(decoder)), t_(t), ring_(decoder_.r) {}

    const Decoder &decoder() const { return decoder_; }
    const Ring &ring() const { return ring_; }
    size_t t() const { return t_; }

    KeyPair keypair(const Bytes &seed_and_sigma) const;
    Encapsulation encaps(const Bytes &public_key, const Bytes &m) const;
    Bytes decaps(const Bytes &ciphertext, const Bytes &secret_key) const;
    Kem as_kem() const;

    // The steps, for tests that make keys and ciphertexts of their own.
    KeyPair keys_from(const Key &key, const Bytes &sigma) const;
    Error error_of(const Bytes &m) const;
    Bytes encrypt(const Bytes &public_key, const Bytes &m, const Error &error) const;
    std::vector<Estimate> decode(const Bytes &ciphertext, const Bytes &secret_key) const;
    static Bytes rejection_secret(const Bytes &ciphertext, const Bytes &secret_key);

  private:
    Bytes masked(const Bytes &m, const Error &error) const;

    Decoder decoder_;
    size_t t_;
    Ring ring_;
};

struct PublishedBike {
    Bike bike;
    std::string first_record_digest;
    std::string all_records_digest;
};

// Levels 1, 3 and 5, with the digests that liboqs publishes.
const std::vector<PublishedBike> &published_bikes();

// Null unless these are the sizes of one of them.
const PublishedBike *published_bike(size_t r, size_t d, size_t t);

}  // namespace reference

#endif
