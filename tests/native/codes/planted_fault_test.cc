// The cases for HQC and its codes must catch the faults that the known answers let through.
#include <algorithm>

#include "call_checks.h"
#include "kem/under_test.h"
#include "samplers/streams.h"
#include "subject.h"
#include "under_test.h"

namespace {

// The calls' first output comes from this function of their second operand instead.
Calls answered_by(Calls calls, const std::function<Bytes(const Bytes &)> &faulty) {
    for (Call &call : calls) {
        call.invoke = [answer = faulty(call.operands[1].before)](const Addresses &a) {
            std::copy(answer.begin(), answer.end(), a[0]);
            return 0;
        };
    }
    return calls;
}

class PlantedHqcFault : public OnTarget {
  protected:
    Calls rejections() const {
        Calls calls;
        for (const auto &[name, forged] : kem.model->forgeries(keys.public_key, seed)) {
            calls.push_back(
                kem.decaps(forged, keys.secret_key, hqc.decaps(forged, keys.secret_key)));
        }
        return calls;
    }

    const KemUnderTest kem{module(), false};
    const CodesUnderTest codes{module()};
    const reference::Hqc &hqc = codes.hqc;
    const reference::KeyPair keys = hqc.keypair(random_bytes(1, reference::Hqc::kSeedBytes));
    const Bytes seed = random_bytes(2, hqc.encaps_requests().total());
    const reference::Encapsulation sent = hqc.encaps(keys.public_key, seed);
    Random random{1};
};

TEST_F(PlantedHqcFault, AnOuterDecoderThatCorrectsOneErrorTooFew) {
    const reference::ReedSolomon &code = codes.outer;
    const auto weaker = [&code](const Bytes &word) {
        const Bytes message = code.decode(word).value();
        const Bytes errors = reference::exclusive_or(code.encode(message), word);
        const auto right = static_cast<size_t>(std::count(errors.begin(), errors.end(), 0));
        return right + code.delta() > code.length
                   ? message
                   : reference::slice(word, 2 * code.delta(), code.dimension);
    };
    EXPECT_TRUE(each_matches(answered_by(codes.rs_decodings(code.delta() - 1, random), weaker)));
    EXPECT_FALSE(each_matches(answered_by(codes.rs_decodings(code.delta(), random), weaker)));
}

TEST_F(PlantedHqcFault, AnInnerDecoderThatBreaksTiesAnotherWay) {
    using Choice = std::function<uint8_t(const Bytes &)>;
    const auto passes = [this, ties = codes.rm_ties(random)](const Choice &choose) {
        return each_matches(answered_by(ties, [&](const Bytes &bits) {
            const size_t size = codes.inner.block_bytes();
            Bytes symbols;
            for (size_t at = 0; at < bits.size(); at += size) {
                symbols.push_back(choose(codes.inner.nearest(reference::slice(bits, at, size))));
            }
            return symbols;
        }));
    };
    EXPECT_TRUE(passes([](const Bytes &tied) { return tied.front(); }));
    EXPECT_FALSE(passes([](const Bytes &tied) { return tied.back(); }));
    EXPECT_FALSE(
        passes([](const Bytes &tied) { return *std::min_element(tied.begin(), tied.end()); }));
}

TEST_F(PlantedHqcFault, AComparisonThatLeavesOutTheEdgeOfAField) {
    const size_t v = hqc.ring().byte_count();
    const auto blind_to = [this](size_t byte) {
        return [this, byte](const Bytes &ciphertext) {
            Bytes seen = ciphertext;
            seen.at(byte) = sent.ciphertext[byte];
            return seen == sent.ciphertext ? sent.shared_secret
                                           : hqc.rejection_secret(ciphertext, keys.secret_key);
        };
    };
    EXPECT_TRUE(each_matches(rejections()));
    for (const size_t byte : {size_t{0}, v - 1, v, v + hqc.v_bytes() - 1, v + hqc.v_bytes()}) {
        EXPECT_FALSE(each_matches(answered_by(rejections(), blind_to(byte)))) << byte;
    }
}

TEST_F(PlantedHqcFault, OneRequestInPlaceOfTwo) {
    Call call = kem.encaps(keys.public_key, {seed}).front();
    EXPECT_TRUE(each_matches({call}));
    call.invoke = [this,
                   seeded = kem.encaps_seeded(keys.public_key, seed).front().invoke](Addresses a) {
        Bytes drawn(seed.size());
        replay_request(a[3], drawn.data(), drawn.size());
        a[3] = drawn.data();
        return seeded(a);
    };
    EXPECT_FALSE(each_matches({call}));
}

}  // namespace
