// The reference samplers against known answers, and against the distribution that they must have.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "known_symmetric.h"
#include "symmetric.h"
#include "uniformity.h"

namespace reference {
namespace {

Sampler small(const std::string &method, size_t length, size_t weight) {
    Sampler sampler;
    sampler.method = method;
    sampler.length = length;
    sampler.weight = weight;
    sampler.bound = method == "bounded-rejection" ? 24 : 1000;
    sampler.compare_bits = 3;
    sampler.compare_threshold = 3;
    sampler.halving = sampler.sign_halving = {1000, 0};
    return sampler;
}

testing::AssertionResult reference_is_uniform(const Sampler &sampler) {
    return is_uniform(sampler, [&](Stream &stream) { return sample(sampler, stream); });
}

TEST(ReferenceSampler, GivesTheKnownSamples) {
    for (const KnownSample &known : known_samples()) {
        const Sampler &sampler = known.sampler;
        SCOPED_TRACE(sampler.standard + " " + known.input.label);
        Stream stream(known.input);
        const Sample out = known.consumed == kSeeded
                               ? sample_seeded(sampler, known.input(seed_size(sampler)))
                               : sample(sampler, stream);
        EXPECT_EQ(digest_of(sampler, out), known.sha256);
        EXPECT_EQ(stream.consumed(), known.consumed);
    }
}

TEST(ReferenceSampler, BoundedRejectionGivesWhatRejectionDoes) {
    for (uint8_t seed = 0; seed < 100; ++seed) {
        Sampler rejection = small("rejection", 9, 4);
        Sampler bounded = small("bounded-rejection", 9, 4);
        rejection.bound = bounded.bound = 8;
        EXPECT_EQ(sample_seeded(rejection, Bytes(32, seed)),
                  sample_seeded(bounded, Bytes(32, seed)));
    }
}

class EachMethod : public testing::TestWithParam<const char *> {};

TEST_P(EachMethod, IsUniformOverSubsets) {
    EXPECT_TRUE(reference_is_uniform(small(GetParam(), 4, 2)));
    EXPECT_TRUE(reference_is_uniform(small(GetParam(), 7, 3)));
    EXPECT_TRUE(reference_is_uniform(small(GetParam(), 7, 5)));
}

TEST_P(EachMethod, IsUniformOverSigns) {
    Sampler sampler = small(GetParam(), 6, 3);
    sampler.output = "ternary";
    EXPECT_TRUE(reference_is_uniform(sampler));
    sampler.plus = 1;
    EXPECT_TRUE(reference_is_uniform(sampler));
}

INSTANTIATE_TEST_SUITE_P(, EachMethod,
                         testing::Values("rejection", "bounded-rejection", "fisher-yates", "sort",
                                         "repeated-and", "repeated-and-greedy", "comparison",
                                         "pool-halving"));

TEST(FixedTimeHalving, IsUniformEvenWhenItOftenGivesUp) {
    Sampler sampler = small("pool-halving", 9, 4);
    sampler.secret_seed = true;
    sampler.halving = {1, 5};
    EXPECT_TRUE(reference_is_uniform(sampler));
}

TEST(BiasedShuffle, GivesItsSixOutputs37To48TimesIn256) {
    std::map<Sample, int> counts;
    for (size_t choices = 0; choices < 256; ++choices) {
        Stream stream([=](size_t) {
            return little_endian({choices, choices / 4, choices / 16, choices / 64}, 4);
        });
        ++counts[biased_shuffle(small("", 4, 2), stream)];
    }
    std::vector<int> times;
    times.reserve(counts.size());
    for (const auto &[out, count] : counts) {
        times.push_back(count);
    }
    ASSERT_EQ(times.size(), 6U);
    EXPECT_EQ(*std::min_element(times.begin(), times.end()), 37);
    EXPECT_EQ(*std::max_element(times.begin(), times.end()), 48);
}

TEST(BiasedShuffle, FailsTheChiSquare) {
    for (const Sampler &sampler : {small("", 4, 2), small("", 7, 3)}) {
        const testing::AssertionResult result =
            is_uniform(sampler, [&](Stream &stream) { return biased_shuffle(sampler, stream); });
        EXPECT_FALSE(result);
        EXPECT_PRED_FORMAT2(testing::IsSubstring, "chi-square", result.message());
    }
}

TEST(ReferenceSymmetric, GivesTheKnownReads) {
    for (const KnownReads &known : known_reads()) {
        const size_t size = std::accumulate(known.sizes.begin(), known.sizes.end(), size_t{0});
        EXPECT_EQ(to_hex(hash("SHA256", aes256_ctr(known.seed(32), size))), known.sha256);
    }
}

TEST(ReferenceSymmetric, GivesTheKnownStrings) {
    for (const KnownString &known : known_strings()) {
        const Bytes bytes = aes256_ctr(known.seed(32), (known.bits + 7) / 8);
        EXPECT_EQ(to_hex(hash("SHA256", random_string(bytes, known.bits, known.odd))),
                  known.sha256);
    }
}

TEST(ReferenceSymmetric, GivesTheKnownParallelHashes) {
    for (const KnownParallelHash &known : known_parallel_hashes()) {
        EXPECT_EQ(parallel_hash(known.algorithm, known.message), from_hex(known.digest));
    }
}

}  // namespace
}  // namespace reference
