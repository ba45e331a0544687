// HQC of 2025-08-22 for any parameters, as liboqs has it.
#ifndef FWGEN_REFERENCE_HQC_H
#define FWGEN_REFERENCE_HQC_H

#include "kem.h"
#include "outputs.h"
#include "reed_muller.h"
#include "reed_solomon.h"

namespace reference {

struct HqcParameters {
    size_t r;
    size_t w;
    size_t wr;
    size_t n1;
    size_t k;
    size_t copies;
};

// One half of a secret key, and how many candidates its sampler dropped for each reason.
struct KeyVector {
    Positions ones;
    size_t too_large = 0;
    size_t repeated = 0;
};

struct HqcKey {
    KeyVector y;
    KeyVector x;
};

struct HqcNoise {
    Positions r2;
    Positions e;
    Positions r1;
};

class Hqc : public SeededKem {
  public:
    static constexpr size_t kSeedBytes = 32;  // also of a shared secret
    static constexpr size_t kSaltBytes = 16;

    explicit Hqc(const HqcParameters &given)
        : SeededKem(given.r), parameters(given), outer{given.n1, given.k}, inner{given.copies} {}

    Drbg::Kind generator() const override { return Drbg::Kind::kShake; }
    Requests keypair_requests() const override { return {{kSeedBytes}, kSeedBytes}; }
    Requests encaps_requests() const override {
        return {{parameters.k, kSaltBytes}, parameters.k + kSaltBytes};
    }

    KeyPair keypair(const Bytes &seed) const override;
    Encapsulation encaps(const Bytes &public_key, const Bytes &m_and_salt) const override;
    // Rejects what is beyond the code's reach. Another decoder may be lucky, and accept it.
    Bytes decaps(const Bytes &ciphertext, const Bytes &secret_key) const override;
    Bytes rejection_secret(const Bytes &ciphertext, const Bytes &secret_key) const override;

    // The steps, for tests that make keys and ciphertexts of their own.
    static Bytes key_seed_of(const Bytes &seed);
    HqcKey key_of(const Bytes &key_seed) const;
    HqcNoise noise_of(const Bytes &public_key, const Bytes &m_and_salt) const;
    Bytes encrypt(const Bytes &public_key, const Bytes &m_and_salt, const HqcNoise &noise) const;
    Bytes noisy_symbols(const Bytes &ciphertext, const Bytes &secret_key) const;

    size_t public_key_bytes() const { return kSeedBytes + ring().byte_count(); }
    size_t v_bytes() const { return parameters.n1 * inner.block_bytes(); }

    const HqcParameters parameters;
    const ReedSolomon outer;
    const ReedMuller inner;

  private:
    Poly uniform(const Bytes &seed) const;
};

struct PublishedHqc {
    Hqc hqc;
    Digests digests;
};

// Levels 1, 3 and 5.
const std::vector<PublishedHqc> &published_hqcs();

// Null unless these are the parameters of one of them.
const PublishedHqc *published_hqc(const HqcParameters &parameters);

}  // namespace reference

#endif
