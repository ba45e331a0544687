// The KEM of one module, on one target, against the published digests and the reference.
#include <algorithm>

#include "call_checks.h"
#include "ciphertexts.h"
#include "decoder/cases.h"
#include "named_suite.h"
#include "plan_words.h"
#include "samplers/streams.h"
#include "under_test.h"

namespace {

using reference::Bike;
using reference::with_bit_flipped;

std::vector<std::string> if_there_is_a_kem(const std::vector<std::string> &forms) {
    return kem_functions(Module(subject().module).api()).empty() ? std::vector<std::string>()
                                                                 : forms;
}

Bytes request(size_t seed) {
    return random_bytes(seed, Bike::kRequestBytes);
}

class KemSuite : public OnTargetByName {
  protected:
    // The reference's inversion is slow, so the tests of a run share one key.
    const reference::KeyPair &keys() const {
        static const reference::KeyPair pair = bike.keypair(request(1));
        return pair;
    }

    reference::Encapsulation sent() const { return bike.encaps(keys().public_key, m); }
    Calls exchange() const { return kem.exchange(request(1), keys(), request(2)); }

    // With the secret key, and with the prepared one.
    void expect_secret(const NamedCiphertext &ciphertext, const Bytes &key, const Bytes &secret) {
        const Bytes prepared = kem.prepared_on(subject().target, key);
        EXPECT_TRUE(each_matches(
            {described(kem.decaps(ciphertext.bytes, key, secret), ciphertext.name),
             described(kem.decaps_prepared(ciphertext.bytes, prepared, secret), ciphertext.name)}));
    }

    const bool twins = GetParam() == "workspace";
    const KemUnderTest kem{module(), twins};
    const Bike &bike = kem.bike;
    const size_t r = api().r;
    const size_t d = api().decoder.d;
    const Bytes m = random_bytes(3, Bike::kSecretBytes);
};

class Kem : public KemSuite {};

TEST_P(Kem, HeaderAndManifestAgree) {
    const kem_facts &facts = api().kem;
    EXPECT_EQ(facts.public_key_bytes, keys().public_key.size());
    EXPECT_EQ(facts.secret_key_bytes, keys().secret_key.size());
    EXPECT_EQ(facts.ciphertext_bytes, sent().ciphertext.size());
    EXPECT_EQ(facts.shared_secret_bytes, Bike::kSecretBytes);
    EXPECT_EQ(facts.keypair_seed_bytes, Bike::kRequestBytes);
    EXPECT_EQ(facts.encaps_seed_bytes, Bike::kSecretBytes);
    EXPECT_EQ(facts.revision, PlanWords(facts.plan).text("revision"));
    for (const std::string &name : kem_functions(api())) {
        EXPECT_TRUE(contains(words_of(api().listed_functions), name)) << name;
    }
}

TEST_P(Kem, GivesTheKnownAnswers) {
    const auto records = [](const reference::Kem &of, size_t count) {
        return digest_of(known_answers(of, count));
    };
    if (const auto *published = reference::published_bike(r, d, bike.t())) {
        EXPECT_EQ(records(kem.as_kem(), 1), published->first_record_digest);
        EXPECT_EQ(records(kem.as_kem(), reference::kPublishedRecords),
                  published->all_records_digest);
    } else if (is_toy(bike.decoder(), bike.t())) {
        GTEST_SKIP() << "not run: this set is a toy, and its records do not decapsulate";
    } else {
        EXPECT_FALSE(PlanWords(api().kem.plan).flag("published"));
        EXPECT_EQ(records(kem.as_kem(), 20), records(bike.as_kem(), 20));
    }
}

// In a small ring, these have colliding indices, blocks with no error, and failing decodes.
TEST_P(Kem, MatchesOnManySeeds) {
    std::vector<Bytes> seeds = {Bytes(Bike::kRequestBytes), Bytes(Bike::kRequestBytes, 0xFF)};
    while (seeds.size() < std::min<size_t>(20'000 / r, 100)) {
        seeds.push_back(request(seeds.size()));
    }
    for (const Bytes &seed : seeds) {
        EXPECT_TRUE(each_matches(kem.exchange(seed, bike.keypair(seed), seed)));
    }
}

TEST_P(Kem, RejectsImplicitly) {
    const Bytes &key = keys().secret_key;
    for (const NamedCiphertext &forged : forged_ciphertexts(bike, keys().public_key, m)) {
        const Bytes secret = bike.decaps(forged.bytes, key);
        if (!is_toy(bike.decoder(), bike.t())) {
            ASSERT_EQ(secret, Bike::rejection_secret(forged.bytes, key)) << forged.name;
        }
        expect_secret(forged, key, secret);
    }
}

TEST_P(Kem, SigmaChangesOnlyARejectedSecret) {
    if (is_toy(bike.decoder(), bike.t())) {
        GTEST_SKIP() << "not run: this set is a toy";
    }
    const auto [honest, secret] = sent();
    const Bytes forged = with_bit_flipped(honest, 0);
    const size_t end = 8 * keys().secret_key.size();
    for (const size_t bit : {end - 8 * Bike::kSecretBytes, end - 1}) {
        const Bytes key = with_bit_flipped(keys().secret_key, bit);
        const Bytes rejected = Bike::rejection_secret(forged, key);
        ASSERT_NE(rejected, Bike::rejection_secret(forged, keys().secret_key));
        expect_secret({"an honest ciphertext", honest}, key, secret);
        expect_secret({"a forged ciphertext", forged}, key, rejected);
    }
}

TEST_P(Kem, SpareBitsOfACiphertextTakePart) {
    const Bytes &key = keys().secret_key;
    size_t accepted = 0;
    for (const NamedCiphertext &altered : with_spare_bits(bike.ring(), sent().ciphertext)) {
        const Bytes secret = bike.decaps(altered.bytes, key);
        accepted += secret == Bike::rejection_secret(altered.bytes, key) ? 0 : 1;
        expect_secret(altered, key, secret);
    }
    EXPECT_TRUE(accepted > 0 || is_toy(bike.decoder(), bike.t()));
}

TEST_P(Kem, SpareBitsOfAPublicKeyTakePart) {
    // With an error at the top of the second block, some terms of the product are lost.
    Bytes high;
    for (size_t seed = 0; high.empty() || bike.error_of(high)[1].length() < r; ++seed) {
        high = random_bytes(seed, Bike::kSecretBytes);
    }
    const Bytes &key = keys().public_key;
    Calls calls = {described(kem.encaps_seeded(Bytes(key.size()), m), "zeros"),
                   described(kem.encaps_seeded(Bytes(key.size(), 0xFF), high), "ones")};
    for (size_t bit = r; bit < 8 * key.size(); ++bit) {
        for (const Bytes &message : {m, high}) {
            calls.push_back(described(kem.encaps_seeded(with_bit_flipped(key, bit), message),
                                      "spare bit " + std::to_string(bit)));
        }
    }
    EXPECT_TRUE(each_matches(calls));
}

TEST_P(Kem, DecapsulatesWithClusteredKeys) {
    Random random(1);
    for (const auto &[name, indices] : clustered_lists(r, d)) {
        const reference::KeyPair pair =
            bike.keys_from({random_positions(d, r, random), indices}, m);
        const Bytes ciphertext = bike.encaps(pair.public_key, m).ciphertext;
        expect_secret({name, ciphertext}, pair.secret_key,
                      bike.decaps(ciphertext, pair.secret_key));
        EXPECT_TRUE(each_matches({described(kem.prepare_secret_key(pair.secret_key), name)}));
    }
}

TEST_P(Kem, TakesAKeyPreparedOnAnyTarget) {
    const Bytes ciphertext = sent().ciphertext;
    const Bytes secret = bike.decaps(ciphertext, keys().secret_key);
    Calls calls;
    for (const std::string &target : usable_targets(api())) {
        const Bytes prepared = kem.prepared_on(target, keys().secret_key);
        calls.push_back(described(kem.decaps_prepared(ciphertext, prepared, secret), target));
    }
    EXPECT_TRUE(each_matches(calls));
}

TEST_P(Kem, StaysWithinItsBuffersForMalformedKeys) {
    const Bytes ciphertext = sent().ciphertext;
    const auto garbage = [](size_t size) {
        return std::vector<Bytes>{Bytes(size), Bytes(size, 0x80), Bytes(size, 0xFF),
                                  random_bytes(1, size), random_bytes(2, size)};
    };
    std::vector<Bytes> secret_keys = garbage(api().kem.secret_key_bytes);
    for (const NamedIndices &list : malformed_lists(r, 2 * d)) {
        const Bytes indices = index_list(list.indices).before;
        std::copy(indices.begin(), indices.end(),
                  secret_keys.emplace_back(keys().secret_key).begin());
    }
    std::vector<Bytes> prepared_keys = garbage(api().kem.prepared_key_size);
    for (const Bytes &key : secret_keys) {
        EXPECT_TRUE(stays_within_its_buffers(kem.decaps(ciphertext, key, m)));
        EXPECT_TRUE(stays_within_its_buffers(kem.prepare_secret_key(key)));
    }
    prepared_keys.push_back(kem.prepared_on(subject().target, secret_keys.back()));
    for (const Bytes &key : prepared_keys) {
        EXPECT_TRUE(stays_within_its_buffers(kem.decaps_prepared(ciphertext, key, m)));
    }
}

SUITE_OVER_NAMES(Kem, if_there_is_a_kem({"plain"}));

class EachKemForm : public KemSuite {};

TEST_P(EachKemForm, MatchesAtAnyAddress) {
    EXPECT_TRUE(each_matches_anywhere(exchange()));
}

TEST_P(EachKemForm, RejectsImplicitly) {
    const Bytes forged = with_bit_flipped(sent().ciphertext, 1);
    expect_secret({"bit 1", forged}, keys().secret_key, bike.decaps(forged, keys().secret_key));
}

TEST_P(EachKemForm, GivesZerosWithoutRandomness) {
    Calls calls;
    for (const Randomness &broken :
         {Randomness{request(1), 1}, Randomness{request(1), -7}, Randomness{request(1), 0, true}}) {
        const int error = broken.missing ? api().error_argument : api().error_rng;
        calls.push_back(failing_with(error, kem.keypair(broken, keys())));
        calls.push_back(failing_with(error, kem.encaps(keys().public_key, broken)));
    }
    EXPECT_TRUE(each_matches_anywhere(calls));
}

TEST_P(EachKemForm, GivesZerosWithoutAWorkspace) {
    if (!twins) {
        GTEST_SKIP() << "not run: these forms take none";
    }
    for (const Call &call : exchange()) {
        EXPECT_TRUE(each_matches({failing_with(api().error_argument, without_workspace(call))}));
    }
}

TEST_P(EachKemForm, UsesNoMoreStackThanStated) {
    if (api().emulated) {
        GTEST_SKIP() << "not run: SIMDe has frames of its own";
    }
    for (const Call &call : exchange()) {
        EXPECT_TRUE(needs_no_more_stack(call, stated_stack_bytes(api(), call.function)));
    }
}

TEST_P(EachKemForm, RunsOnASmallThread) {
    const size_t level_3 = reference::published_bikes().at(1).bike.ring().r();
    if (api().emulated || (!twins && r > level_3)) {
        GTEST_SKIP() << "not run: nothing is promised";
    }
    for (const Call &call : exchange()) {
        EXPECT_TRUE(runs_on_a_thread(call, twins ? 32 << 10 : 128 << 10));
    }
}

TEST_P(EachKemForm, LeavesNoSecretOnTheStack) {
    if (!api().assembly) {
        GTEST_SKIP() << "not run: in C, the compiler decides what is spilled, and where";
    }
    const Calls first = exchange();
    const Calls second = kem.exchange(request(4), bike.keypair(request(4)), request(5));
    for (size_t i = 0; i < first.size(); ++i) {
        EXPECT_TRUE(leave_the_same_stack({first[i], second[i]}));
    }

    // Nor whether a ciphertext was rejected, nor what a failing generator wrote.
    const Bytes &key = keys().secret_key;
    Calls decapsulations;
    for (const Bytes &ciphertext : {sent().ciphertext, with_bit_flipped(sent().ciphertext, 0)}) {
        decapsulations.push_back(kem.decaps(ciphertext, key, bike.decaps(ciphertext, key)));
    }
    EXPECT_TRUE(leave_the_same_stack(decapsulations));
    EXPECT_TRUE(leave_the_same_stack(
        {failing_with(api().error_rng, kem.keypair({request(1), 1}, keys())),
         failing_with(api().error_rng, kem.keypair({request(2), 1}, keys()))}));
}

SUITE_OVER_NAMES(EachKemForm, if_there_is_a_kem({"plain", "workspace"}));

}  // namespace
