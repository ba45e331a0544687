// Pins the reference's HQC and its codes to what liboqs gives.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "hqc.h"
#include "long_tests.h"
#include "symmetric.h"

namespace reference {
namespace {

class ReferenceHqc : public testing::Test {
  protected:
    std::string secret_with(const Positions &flipped) const {
        Bytes ciphertext = record.sent.ciphertext;
        for (const size_t bit : flipped) {
            ciphertext = with_bit_flipped(ciphertext, bit);
        }
        return to_hex(hqc.decaps(ciphertext, record.keys.secret_key));
    }

    const Hqc &hqc = published_hqcs()[0].hqc;
    const size_t r = hqc.parameters.r;
    const Record record = known_answers(hqc.as_kem(), 1)[0];
};

TEST_F(ReferenceHqc, GivesThePublishedRecords) {
    for (const auto &[level, digests] : published_hqcs()) {
        EXPECT_EQ(digest_of(known_answers(level.as_kem(), 1)), digests.first_record);
        EXPECT_EQ(digest_of(known_answers(level.as_kem(), kPublishedRecords)), digests.all_records);
    }
}

TEST_F(ReferenceHqc, AlteredCiphertextsGiveTheKnownSecrets) {
    const size_t v = 8 * hqc.ring().byte_count();
    EXPECT_EQ(secret_with({0}), "f3016baa9db8551ea91c00b15e96ae8957c3fa9bb7c74e6ab68fabe9748a72fe");
    EXPECT_EQ(secret_with({v}), "970169de7aa6761f41c573427aaf9cc43ded89d7a7a7b6bc89b1711feb0a30d2");
    EXPECT_EQ(secret_with({v + 8 * hqc.v_bytes()}),
              "d8e568d6a3bd69767e77f31d6d1fdd86fd11fc6f238635642497652c49275408");
    // The same element of the ring, and yet rejected.
    EXPECT_EQ(secret_with({0, r}),
              "9ab36451deceda01e29a52e153d007b90479cd89b4011244b04b9275a9ce240f");
}

TEST_F(ReferenceHqc, ASpareBitOfAPublicKeyGivesTheKnownAnswer) {
    Drbg drbg(hqc.generator(), record.seed);
    const Bytes key = hqc.as_kem().keypair(drbg).public_key;
    const auto [ciphertext, secret] =
        hqc.as_kem().encaps(with_bit_flipped(key, 8 * Hqc::kSeedBytes + r), drbg);
    EXPECT_EQ(to_hex(hash("SHA256", ciphertext)),
              "1a81cc93235a094f46043fcfb1d54f128c9274f839eacd4ff2835a0e746d29af");
    EXPECT_EQ(to_hex(secret), "f957358114481597ff563ba673d3f141d26d2cb16e58c923209e0028bd6db97c");
}

TEST_F(ReferenceHqc, TheKeySamplerDropsCandidatesForBothReasons) {
    const auto [y, x] = hqc.key_of(joined({0xD2, 0x02}, Bytes(30)));
    EXPECT_EQ((Positions{y.too_large, y.repeated, x.too_large, x.repeated}),
              (Positions{1, 1, 0, 0}));
    EXPECT_EQ((Positions{y.ones.front(), y.ones.back(), x.ones.front(), x.ones.back()}),
              (Positions{17665, 1438, 16533, 10652}));
}

TEST(ReferenceReedSolomon, GeneratorsStartAndEndAsPublished) {
    const std::vector<Bytes> ends = {
        {89, 69, 153, 181, 1}, {45, 216, 239, 232, 1}, {49, 167, 49, 187, 1}};
    for (size_t i = 0; i < ends.size(); ++i) {
        const Bytes g = published_hqcs().at(i).hqc.outer.generator();
        EXPECT_EQ(joined(slice(g, 0, 3), slice(g, g.size() - 2, 2)), ends[i]);
    }
}

TEST(ReferenceReedSolomon, CorrectsExactlyDeltaErrors) {
    std::mt19937 random(1);
    for (const ReedSolomon code : {ReedSolomon{3, 1}, {10, 4}, {46, 16}, {90, 32}, {96, 32}}) {
        for (size_t trial = 0; trial < (kLongTests ? 10'000 : 200); ++trial) {
            Bytes message(code.dimension);
            std::generate(message.begin(), message.end(), std::ref(random));
            const size_t wrong = trial % (code.delta() + 2);
            Bytes errors(code.length);
            std::generate_n(errors.begin(), wrong, [&] { return 1 + random() % 255; });
            std::shuffle(errors.begin(), errors.end(), random);
            EXPECT_EQ(code.decode(exclusive_or(code.encode(message), errors)) == message,
                      wrong <= code.delta());
        }
    }
}

TEST(ReferenceReedMuller, BreaksTiesAsLiboqsDoes) {
    const Bytes bits = from_hex(
        "477339cb0c6ca6f3cfeebbab49cf9f32c73f8f67e81ea6293a762d8321a0fc28c28507d580d1a796c873f59e"
        "1b0483f41221967cac70b33cd4fb0a9e0df1b1c42b796872092f18dbc4acd8e76f39aa55d1113fe79c314053"
        "395e166518aea3a8");
    const ReedMuller code = {3};
    EXPECT_GT(code.nearest(slice(bits, 0, 48)).size(), 1U);
    EXPECT_GT(code.nearest(slice(bits, 48, 48)).size(), 1U);
    EXPECT_EQ(code.decode(bits), (Bytes{160, 26}));
}

}  // namespace
}  // namespace reference
