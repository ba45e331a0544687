// AES-256-CTR and its strings, of one module, on one target, against OpenSSL.
#include <gtest/gtest.h>

#include <random>

#include "functions.h"
#include "host.h"
#include "named_suite.h"
#include "placed_bytes.h"
#include "reference/known_symmetric.h"
#include "reference/stream.h"
#include "reference/symmetric.h"
#include "samplers/streams.h"
#include "signatures.h"
#include "stack.h"

namespace {

using reference::Bytes;
using testing::AssertionResult;

// A bundle's stream, in step with OpenSSL's.
class TwinStreams {
  public:
    TwinStreams(const Module &module, const std::string &init, const Bytes &seed,
                uint32_t budget = UINT32_MAX, const Placement &placement = {})
        : module_(module),
          placement_(placement),
          state_(module.api().aes_state_size, placement),
          expected_([=](size_t size) {
              const bool hashed = init == "aes256_ctr_init_hashed";
              return reference::prf(hashed ? "aes256-ctr-hashed" : "aes256-ctr", seed, size);
          }) {
        const PlacedBytes placed_seed(seed, placement);
        module.function<signature::AesInit>(init)(state_.data(), placed_seed.data(), budget);
    }

    AssertionResult reads(size_t size) {
        return gives("aes256_ctr_read", size, expected_.request(size), 0);
    }

    AssertionResult reads_string(const std::string &function, size_t bits) {
        const bool odd = function == "random_string_odd";
        const Bytes bytes = expected_.request((bits + 7) / 8);
        return gives(function, bits, reference::random_string(bytes, bits, odd), 0);
    }

    AssertionResult refuses(const std::string &function, size_t amount, size_t size) {
        return gives(function, amount, Bytes(size), module_.api().error_exhausted);
    }

    // All that the bundle has given.
    std::string digest() const { return reference::to_hex(reference::hash("SHA256", given_)); }

  private:
    AssertionResult gives(const std::string &function, size_t amount, const Bytes &expected,
                          int code) {
        const PlacedBytes out(expected.size(), placement_);
        dirty_the_stack(placement_.dirt);
        const int result =
            module_.function<signature::AesRead>(function)(state_.data(), out.data(), amount);
        given_ = reference::joined(std::move(given_), out.bytes());
        AssertionResult outcome = result == code
                                      ? out.holds(expected)
                                      : testing::AssertionFailure() << "the result is " << result;
        if (outcome) {
            outcome = state_.starts_with({});
        }
        return outcome << ", from " << function << " of " << amount;
    }

    const Module &module_;
    Placement placement_;
    PlacedBytes state_;
    reference::Stream expected_;
    Bytes given_;
};

// Some bundles have only the hashed form.
std::string first_init() {
    return listed(kAesInits).at(0);
}

using EachAesKeying = OnTargetByName;
using PlainAes = OnTargetByName;
using EachRandomString = OnTargetByName;

SUITE_OVER_NAMES(EachAesKeying, listed(kAesInits));
SUITE_OVER_NAMES(PlainAes, listed({"aes256_ctr_init"}));
SUITE_OVER_NAMES(EachRandomString, listed(kRandomStrings));

TEST_P(EachAesKeying, GivesAnySizeFromTheStart) {
    for (size_t size = 0; size < 600; size += size < 70 ? 1 : 7) {
        TwinStreams streams(module(), GetParam(), random_bytes(size, 32));
        ASSERT_TRUE(streams.reads(size));
        ASSERT_TRUE(streams.reads(17));
    }
}

TEST_P(EachAesKeying, ReadsOfAnySizesMakeOneStream) {
    std::mt19937 random(1);
    for (const Placement &placement : placements()) {
        TwinStreams streams(module(), GetParam(), random_bytes(random(), 32), UINT32_MAX,
                            placement);
        for (int read = 0; read < 100; ++read) {
            ASSERT_TRUE(streams.reads(random() % (read % 4 == 0 ? 1200 : 40))) << ", read " << read;
        }
    }
}

TEST_P(EachAesKeying, CarriesIntoTheCountersThirdByte) {
    TwinStreams streams(module(), GetParam(), Bytes(32, 0xFF));
    EXPECT_TRUE(streams.reads(35));
    EXPECT_TRUE(streams.reads(size_t{16} * 65600));
}

TEST_P(EachAesKeying, GivesExactlyItsBudget) {
    for (const uint32_t budget : {0U, 1U, 2U, 7U, 8U, 16U, 17U, 33U, 300U}) {
        SCOPED_TRACE(budget);
        const size_t size = size_t{16} * budget;
        TwinStreams greedy(module(), GetParam(), random_bytes(budget, 32), budget);
        EXPECT_TRUE(greedy.refuses("aes256_ctr_read", size + 1, size + 1));

        TwinStreams exact(module(), GetParam(), random_bytes(budget, 32), budget);
        EXPECT_TRUE(exact.reads(size / 3));
        EXPECT_TRUE(exact.reads(size - size / 3));
        EXPECT_TRUE(exact.reads(0));
        EXPECT_TRUE(exact.refuses("aes256_ctr_read", 1, 1));
        EXPECT_TRUE(exact.refuses("aes256_ctr_read", 100, 100));
    }
}

TEST_P(EachAesKeying, GoesOnAcrossAChangeOfTarget) {
    for (const std::string &other : usable_targets(api())) {
        TwinStreams streams(module(), GetParam(), random_bytes(0, 32));
        EXPECT_TRUE(streams.reads(21));
        ASSERT_EQ(api().use_target(other.c_str()), 0);
        EXPECT_TRUE(streams.reads(700)) << " on " << other;
        ASSERT_EQ(api().use_target(subject().target.c_str()), 0);
        EXPECT_TRUE(streams.reads(700)) << " after " << other;
    }
}

TEST_P(PlainAes, GivesTheKnownReads) {
    for (const reference::KnownReads &known : reference::known_reads()) {
        TwinStreams streams(module(), GetParam(), known.seed(32));
        for (const size_t size : known.sizes) {
            EXPECT_TRUE(streams.reads(size));
        }
        EXPECT_EQ(streams.digest(), known.sha256);
    }
}

TEST_P(EachRandomString, HasAnyLength) {
    for (const Placement &placement : placements()) {
        TwinStreams streams(module(), first_init(), random_bytes(placement.gap, 32), UINT32_MAX,
                            placement);
        for (size_t bits = 1; bits < 1100; bits += bits < 140 ? 1 : 31) {
            ASSERT_TRUE(streams.reads_string(GetParam(), bits));
        }
    }
}

TEST_P(EachRandomString, KeepsToTheBudget) {
    TwinStreams exact(module(), first_init(), Bytes(32), 2);
    EXPECT_TRUE(exact.reads_string(GetParam(), 256));
    EXPECT_TRUE(exact.refuses(GetParam(), 1, 1));
    EXPECT_TRUE(TwinStreams(module(), first_init(), Bytes(32), 2).refuses(GetParam(), 257, 33));
}

TEST_P(EachRandomString, GivesTheKnownStrings) {
    if (first_init() != "aes256_ctr_init") {
        GTEST_SKIP() << "not run: the bundle keys AES only with a hash";
    }
    for (const reference::KnownString &known : reference::known_strings()) {
        if (known.odd == (GetParam() == "random_string_odd")) {
            TwinStreams streams(module(), first_init(), known.seed(32));
            EXPECT_TRUE(streams.reads_string(GetParam(), known.bits));
            EXPECT_EQ(streams.digest(), known.sha256);
        }
    }
}

}  // namespace
