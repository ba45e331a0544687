// What only BIKE is asked, besides kem_test.cc.
#include <algorithm>

#include "decoder/cases.h"
#include "suite.h"

namespace {

class BikeKem : public KemSuite {
  protected:
    const reference::Bike &bike = dynamic_cast<const reference::Bike &>(scheme);
    const size_t d = api().decoder.d;
};

TEST_P(BikeKem, SpareBitsOfACiphertextTakePart) {
    const size_t accepted = expect_spare_bits_to_match();
    EXPECT_TRUE(accepted > 0 || model.may_fail());
}

TEST_P(BikeKem, DecapsulatesWithClusteredKeys) {
    Random random(1);
    for (const auto &[name, indices] : clustered_lists(r, d)) {
        const reference::KeyPair pair =
            bike.keys_from({random_positions(d, r, random), indices}, seed);
        const Bytes ciphertext = bike.encaps(pair.public_key, seed).ciphertext;
        expect_secret({name, ciphertext}, pair.secret_key,
                      bike.decaps(ciphertext, pair.secret_key));
        EXPECT_TRUE(each_matches({described(kem.prepare(Half::kSecret, pair.secret_key), name)}));
    }
}

TEST_P(BikeKem, StaysWithinItsBuffersForMalformedIndices) {
    const auto [ciphertext, secret] = sent();
    Bytes key = keys().secret_key;
    for (const NamedIndices &list : malformed_lists(r, 2 * d)) {
        const Bytes indices = index_list(list.indices).before;
        std::copy(indices.begin(), indices.end(), key.begin());
        EXPECT_TRUE(stays_within_its_buffers(kem.decaps(ciphertext, key, secret)));
        EXPECT_TRUE(stays_within_its_buffers(kem.prepare(Half::kSecret, key)));
    }
    const Bytes prepared = kem.prepared_on(subject().target, Half::kSecret, key);
    EXPECT_TRUE(stays_within_its_buffers(kem.decaps_prepared(ciphertext, prepared, secret)));
}

SUITE_OVER_NAMES(BikeKem, kem_forms({"plain"}, "bike"));

}  // namespace
