// Wraps sound samplers in faults, to show that the checks notice each. The module is small.toml's.
#include <gtest/gtest.h>

#include <algorithm>

#include "checks.h"
#include "reference/uniformity.h"
#include "subject.h"

namespace {

using reference::Bytes;
using Check = std::function<testing::AssertionResult(const SamplerUnderTest &)>;
using Fill = std::function<int(uint8_t *, size_t)>;

uint8_t *bytes_of(void *out) {
    return static_cast<uint8_t *>(out);
}

int call_fill(void *fill, uint8_t *out, size_t size) {
    return (*static_cast<Fill *>(fill))(out, size);
}

class PlantedFault : public OnTarget {
  protected:
    void expect_noticed(const Check &check, const char *symptom) const {
        expect_noticed(check, sound, faulty, symptom);
    }

    static void expect_noticed(const Check &check, const SamplerUnderTest &before,
                               const SamplerUnderTest &after, const char *symptom) {
        EXPECT_TRUE(check(before));
        const testing::AssertionResult result = check(after);
        EXPECT_FALSE(result);
        EXPECT_PRED_FORMAT2(testing::IsSubstring, symptom, result.message());
    }

    // Lets `tamper` change the output and the result of each call.
    void plant_afterwards(const std::function<int(uint8_t *, int)> &tamper) {
        faulty.sample = [=](void *out, const Rng *rng) {
            return tamper(bytes_of(out), sound.sample(out, rng));
        };
    }

    // Lets `request` stand between the sampler and its generator.
    void plant_in_requests(const std::function<int(const Rng &, uint8_t *, size_t)> &request) {
        faulty.sample = [=](void *out, const Rng *rng) {
            Fill fill = [&](uint8_t *bytes, size_t size) { return request(*rng, bytes, size); };
            const Rng wrapped = {call_fill, &fill};
            return sound.sample(out, &wrapped);
        };
    }

    const SamplerUnderTest sound{module(), "rejection"};
    SamplerUnderTest faulty = sound;
};

TEST_F(PlantedFault, SwappedIndices) {
    plant_afterwards([](uint8_t *out, int result) {
        std::swap_ranges(out, out + 4, out + 4);
        return result;
    });
    expect_noticed(matches_on_random_streams, "the output is");
}

TEST_F(PlantedFault, AWriteBeforeTheOutput) {
    plant_afterwards([](uint8_t *out, int result) {
        out[-1] ^= 1;
        return result;
    });
    expect_noticed(matches_on_random_streams, "outside the output");
}

TEST_F(PlantedFault, TheSameBytesInOtherRequests) {
    plant_in_requests([](const Rng &rng, uint8_t *out, size_t size) {
        rng.fill(rng.state, out, 1);
        return rng.fill(rng.state, out + 1, size - 1);
    });
    expect_noticed(matches_on_random_streams, "requests");
}

TEST_F(PlantedFault, ASecondTryAfterAFailure) {
    plant_in_requests([](const Rng &rng, uint8_t *out, size_t size) {
        return rng.fill(rng.state, out, size) == 0 ? 0 : rng.fill(rng.state, out, size);
    });
    expect_noticed(stops_when_the_generator_fails, "requests");
}

TEST_F(PlantedFault, AnOutputLeftAfterAnError) {
    plant_afterwards([](uint8_t *out, int result) {
        out[0] |= result != 0 ? 1 : 0;
        return result;
    });
    expect_noticed(stops_when_the_generator_fails, "the output is");
    expect_noticed(refuses_a_null_generator, "the output is");
}

TEST_F(PlantedFault, GivingUpInSilence) {
    plant_afterwards([](uint8_t * /*out*/, int /*result*/) { return 0; });
    expect_noticed([](const auto &sampler) { return matches_on(sampler, constant_sources()); },
                   "the result is 0");
}

TEST_F(PlantedFault, AnIgnoredByteOfTheSeed) {
    faulty.sample_seeded = [this](void *out, const uint8_t *seed) {
        Bytes most(seed, seed + 32);
        most.back() = 0;
        return sound.sample_seeded(out, most.data());
    };
    expect_noticed(matches_on_seeds, "from the seed");
}

TEST_F(PlantedFault, ASeedLeftOnTheStack) {
    const SamplerUnderTest wiping(module(), "fixed_halving");
    SamplerUnderTest careless = wiping;
    careless.sample_seeded = [&](void *out, const uint8_t *seed) {
        const int result = wiping.sample_seeded(out, seed);
        const volatile uint8_t copy = seed[0];
        static_cast<void>(copy);
        return result;
    };
    expect_noticed(leaves_no_secret_on_the_stack, wiping, careless, "depend on a secret");
}

TEST_F(PlantedFault, ASetBitBeyondTheLength) {
    faulty.indices_to_bits = [this](void *out, const void *in) {
        sound.indices_to_bits(out, in);
        bytes_of(out)[0] |= 0x80;
    };
    expect_noticed(converts_both_ways, "from indices to bits");
}

TEST_F(PlantedFault, ARepeatedOrDistantIndex) {
    const auto well_formed = [this](const std::vector<size_t> &indices) {
        return is_well_formed(sound.parameters, reference::little_endian(indices, 4));
    };
    EXPECT_TRUE(well_formed({6, 0, 2}));
    EXPECT_FALSE(well_formed({6, 0, 6}));
    EXPECT_FALSE(well_formed({7, 0, 2}));
}

TEST_F(PlantedFault, ThePapersBiasedShuffle) {
    faulty.sample = [this](void *out, const Rng *rng) {
        reference::Stream stream([rng](size_t size) {
            Bytes bytes(4 * size_t{7});
            rng->fill(rng->state, bytes.data(), bytes.size());
            bytes.resize(size);
            return bytes;
        });
        const Bytes indices = biased_shuffle(sound.parameters, stream).value_or(Bytes());
        std::copy(indices.begin(), indices.end(), bytes_of(out));
        return 0;
    };
    const Check check = [](const SamplerUnderTest &sampler) {
        return is_uniform(sampler.parameters, [&](auto &stream) { return draw(sampler, stream); });
    };
    expect_noticed(check, "chi-square");
}

TEST_F(PlantedFault, OneWrongValueAndADroppedCandidate) {
    const SamplerUnderTest uniform(module(), "uniform");
    SamplerUnderTest wrong = uniform;
    wrong.parse = [&](void *out, const uint8_t *bytes, size_t size) {
        const size_t count = uniform.parse(out, bytes, size);
        std::replace(static_cast<uint16_t *>(out), static_cast<uint16_t *>(out) + count, 12288, 0);
        return count;
    };
    expect_noticed(parses_every_candidate, uniform, wrong, "other values");
    wrong.parse = [&](void *out, const uint8_t *bytes, size_t size) {
        return uniform.parse(out, bytes, size / 4 * 4);
    };
    expect_noticed(parses_any_size, uniform, wrong, "values, not");
}

}  // namespace
