#include "hqc.h"

#include <algorithm>
#include <tuple>

#include "index_methods.h"
#include "symmetric.h"

namespace reference {
namespace {

Stream xof(const Bytes &seed) {
    return Stream([seed](size_t size) { return shake("SHAKE256", joined(seed, {1}), size); });
}

Bytes hash_of_key(const Bytes &public_key) {
    return hash("SHA3-256", joined(public_key, {1}));
}

// The shared secret, and then the seed of the noise.
Bytes secret_and_theta(const Bytes &public_key, const Bytes &m_and_salt) {
    return hash("SHA3-512", joined(joined(hash_of_key(public_key), m_and_salt), {0}));
}

// The seed of the secret key, and then that of h.
Bytes both_seeds(const Bytes &seed) {
    return hash("SHA3-512", joined(xof(seed).request(Hqc::kSeedBytes), {2}));
}

Poly with_terms(const Positions &exponents) {
    Poly sum;
    for (const size_t exponent : exponents) {
        sum.add_term(exponent);
    }
    return sum;
}

// One candidate at a time and with no bound, unlike the generated code.
KeyVector key_vector(Stream &stream, size_t r, size_t weight) {
    KeyVector vector;
    while (vector.ones.size() < weight) {
        const size_t candidate = bit_field(stream.request(3), 0, 24);
        if (candidate >= (1 << 24) / r * r) {
            ++vector.too_large;
        } else if (std::count(vector.ones.begin(), vector.ones.end(), candidate % r) != 0) {
            ++vector.repeated;
        } else {
            vector.ones.push_back(candidate % r);
        }
    }
    return vector;
}

}  // namespace

KeyPair Hqc::keypair(const Bytes &seed) const {
    const Bytes sigma =
        slice(xof(seed).request(kSeedBytes + parameters.k), kSeedBytes, parameters.k);
    const Bytes key_seed = key_seed_of(seed);
    const Bytes h_seed = slice(both_seeds(seed), kSeedBytes, kSeedBytes);
    const auto [y, x] = key_of(key_seed);
    const Poly s = with_terms(x.ones) + ring().mul(with_terms(y.ones), uniform(h_seed));
    const Bytes public_key = joined(h_seed, ring().to_bytes(s));
    return {public_key, joined(joined(public_key, key_seed), joined(sigma, seed))};
}

Encapsulation Hqc::encaps(const Bytes &public_key, const Bytes &m_and_salt) const {
    return {encrypt(public_key, m_and_salt, noise_of(public_key, m_and_salt)),
            slice(secret_and_theta(public_key, m_and_salt), 0, kSeedBytes)};
}

Bytes Hqc::decaps(const Bytes &ciphertext, const Bytes &secret_key) const {
    if (const std::optional<Bytes> m = outer.decode(noisy_symbols(ciphertext, secret_key))) {
        const Bytes salt = slice(ciphertext, ciphertext.size() - kSaltBytes, kSaltBytes);
        const Encapsulation again =
            encaps(slice(secret_key, 0, public_key_bytes()), joined(*m, salt));
        if (again.ciphertext == ciphertext) {
            return again.shared_secret;
        }
    }
    return rejection_secret(ciphertext, secret_key);
}

Bytes Hqc::rejection_secret(const Bytes &ciphertext, const Bytes &secret_key) const {
    const Bytes key_hash = hash_of_key(slice(secret_key, 0, public_key_bytes()));
    const Bytes sigma = slice(secret_key, public_key_bytes() + kSeedBytes, parameters.k);
    return hash("SHA3-256", joined(joined(key_hash, sigma), joined(ciphertext, {3})));
}

Bytes Hqc::key_seed_of(const Bytes &seed) {
    return slice(both_seeds(seed), 0, kSeedBytes);
}

HqcKey Hqc::key_of(const Bytes &key_seed) const {
    Stream stream = xof(key_seed);
    const KeyVector y = key_vector(stream, parameters.r, parameters.w);
    return {y, key_vector(stream, parameters.r, parameters.w)};
}

HqcNoise Hqc::noise_of(const Bytes &public_key, const Bytes &m_and_salt) const {
    Stream stream = xof(slice(secret_and_theta(public_key, m_and_salt), kSeedBytes, kSeedBytes));
    Sampler sampler;
    sampler.length = parameters.r;
    HqcNoise noise;
    for (Positions *vector : {&noise.r2, &noise.e, &noise.r1}) {
        *vector = fisher_yates(sampler, parameters.wr, stream);
    }
    return noise;
}

Bytes Hqc::encrypt(const Bytes &public_key, const Bytes &m_and_salt, const HqcNoise &noise) const {
    const Poly h = uniform(slice(public_key, 0, kSeedBytes));
    const Poly s = Poly::from_bytes(slice(public_key, kSeedBytes, ring().byte_count()));
    const Poly r2 = with_terms(noise.r2);
    const Bytes u = ring().to_bytes(with_terms(noise.r1) + ring().mul(r2, h));
    const Bytes v = exclusive_or(inner.encode(outer.encode(slice(m_and_salt, 0, parameters.k))),
                                 ring().to_bytes(ring().mul(r2, s) + with_terms(noise.e)));
    return joined(joined(u, v), slice(m_and_salt, parameters.k, kSaltBytes));
}

Bytes Hqc::noisy_symbols(const Bytes &ciphertext, const Bytes &secret_key) const {
    const Poly y = with_terms(key_of(slice(secret_key, public_key_bytes(), kSeedBytes)).y.ones);
    const Poly u = Poly::from_bytes(slice(ciphertext, 0, ring().byte_count()));
    const Bytes v = slice(ciphertext, ring().byte_count(), v_bytes());
    return inner.decode(exclusive_or(v, ring().to_bytes(ring().mul(y, u))));
}

Poly Hqc::uniform(const Bytes &seed) const {
    return ring().from_bytes(xof(seed).request(ring().byte_count()));
}

const std::vector<PublishedHqc> &published_hqcs() {
    static const std::vector<PublishedHqc> levels = {
        {Hqc({17669, 66, 75, 46, 16, 3}),
         {"0f1f4fd014b32492ec6490d2ad9e9f75ccc0c2b27d72f34918c7f73f9698c2e4",
          "b3389b12e932373de55a14223acf2c7e67dddcf4df46a133bd3724fe0460b4d1"}},
        {Hqc({35851, 100, 114, 56, 24, 5}),
         {"b88d4cfe517446854b5d3c85e6602518a526c5eb95571348ce4ab5915faa05b6",
          "afe6382bfec5426317ca6c986731433fafb95bc08cc6d0b273c3736fcd8b3205"}},
        {Hqc({57637, 131, 149, 90, 32, 5}),
         {"87bf16803c53f3add0004097b8aa924053d9cd2c5fffc443fe3742ee3254428b",
          "8eda7cc337fb4c279f0c1199ececb142406735449faed24a9047b38956de7805"}},
    };
    return levels;
}

const PublishedHqc *published_hqc(const HqcParameters &parameters) {
    const auto numbers = [](const HqcParameters &p) {
        return std::tie(p.r, p.w, p.wr, p.n1, p.k, p.copies);
    };
    for (const PublishedHqc &published : published_hqcs()) {
        if (numbers(published.hqc.parameters) == numbers(parameters)) {
            return &published;
        }
    }
    return nullptr;
}

}  // namespace reference
