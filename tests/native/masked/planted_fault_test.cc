// Wraps sound masked functions in faults, to show that the checks notice each. The module is
// second-order.toml's.
#include <gtest/gtest.h>

#include <algorithm>

#include "checks.h"
#include "plan_words.h"
#include "reference/uniformity.h"
#include "samplers/checks.h"
#include "shares.h"
#include "subject.h"

namespace {

using reference::Bytes;
using Check = std::function<testing::AssertionResult(const MaskedFunction &)>;

int fill_with_zeros(void * /*state*/, uint8_t *out, size_t size) {
    std::fill_n(out, size, 0);
    return 0;
}

class PlantedMaskingFault : public OnTarget {
  protected:
    void start_from(const std::string &name) { faulty = sound = masked_function(module(), name); }

    void expect_noticed(const Check &check, const char *symptom) const {
        EXPECT_TRUE(check(sound));
        std::string complaint;
        try {
            const testing::AssertionResult result = check(faulty);
            complaint = result ? "" : result.message();
        } catch (const std::runtime_error &error) {
            complaint = error.what();
        }
        EXPECT_PRED_FORMAT2(testing::IsSubstring, symptom, complaint);
    }

    // Lets `tamper` change the output and the result of each call.
    void plant_afterwards(const std::function<int(uint8_t *, int)> &tamper) {
        faulty.invoke = [=](const Addresses &at, const Rng *coins, const Rng *masks) {
            return tamper(at[0], sound.invoke(at, coins, masks));
        };
    }

    SamplerUnderTest sampling_by(const MaskedFunction &function) const {
        SamplerUnderTest sampler(module(), "shuffle");
        sampler.sample = [call = unshared(function)](void *out, const Rng *rng) {
            return call(out, {}, rng);
        };
        return sampler;
    }

    const Check matches = [this](const MaskedFunction &function) {
        return matches_on_random_streams(sampling_by(function));
    };
    const Check stops = [this](const MaskedFunction &function) {
        return stops_when_the_masks_fail(api(), function);
    };
    MaskedFunction sound = masked_function(module(), "sample_shuffle_masked");
    MaskedFunction faulty = sound;
};

TEST_F(PlantedMaskingFault, ALostShare) {
    plant_afterwards([this](uint8_t *out, int result) {
        std::fill_n(out + 2 * sound.out.size, sound.out.size, 0);
        return result;
    });
    expect_noticed(matches, "the output is");
    expect_noticed(masks_change_only_the_shares, "ignores the masks");
}

TEST_F(PlantedMaskingFault, AnOutputInTheClear) {
    plant_afterwards([this](uint8_t *out, int result) {
        Bytes value = combined({out, out + sound.shares * sound.out.size}, sound.shares);
        value.resize(sound.shares * sound.out.size);
        std::copy(value.begin(), value.end(), out);
        return result;
    });
    EXPECT_TRUE(matches(faulty));
    expect_noticed(masks_change_only_the_shares, "ignores the masks");
}

TEST_F(PlantedMaskingFault, AMaskInTheValue) {
    plant_afterwards([this](uint8_t *out, int result) {
        out[0] ^= out[sound.out.size] & 6;
        return result;
    });
    expect_noticed(masks_change_only_the_shares, "depends on the masks");
}

TEST_F(PlantedMaskingFault, MasksThatAreNotDrawn) {
    faulty.invoke = [this](const Addresses &at, const Rng *coins, const Rng * /*masks*/) {
        const Rng zeros = {fill_with_zeros, nullptr};
        return sound.invoke(at, coins, &zeros);
    };
    const size_t words = PlanWords(api().masking.mask_words).number("shuffle");
    expect_noticed([=](const auto &f) { return draws_masks_for(f, words); }, "bytes of masks");
    expect_noticed(masks_change_only_the_shares, "ignores the masks");
    expect_noticed([this](const auto &f) { return refuses_null_generators(api(), f); },
                   "null masks");
}

TEST_F(PlantedMaskingFault, OneShareOfTheCoinsIgnored) {
    faulty.invoke = [this](const Addresses &at, const Rng *coins, const Rng *masks) {
        const std::array<Rng, 3> most = {coins[0], coins[1], {fill_with_zeros, nullptr}};
        return sound.invoke(at, most.data(), masks);
    };
    expect_noticed(matches, "unevenly");
}

TEST_F(PlantedMaskingFault, AFailureInSilence) {
    plant_afterwards([](uint8_t * /*out*/, int /*result*/) { return 0; });
    expect_noticed(stops, "gives 0");
}

TEST_F(PlantedMaskingFault, SharesOfZeroAfterAnError) {
    plant_afterwards([this](uint8_t *out, int result) {
        if (result != 0) {
            out[0] = out[sound.out.size] = 1;
        }
        return result;
    });
    expect_noticed(stops, "left a share");
}

TEST_F(PlantedMaskingFault, AWriteBeforeTheOutput) {
    plant_afterwards([](uint8_t *out, int result) {
        out[-1] ^= 1;
        return result;
    });
    expect_noticed(masks_change_only_the_shares, "outside its output");
}

TEST_F(PlantedMaskingFault, AnUnusedBitInTwoShares) {
    plant_afterwards([this](uint8_t *out, int result) {
        out[0] ^= 0x80;
        out[sound.out.size] ^= 0x80;
        return result;
    });
    EXPECT_TRUE(matches(faulty));
    expect_noticed([](const auto &f) { return clears_unused_bits_in_each_share(f, 6); },
                   "unused bit");
}

TEST_F(PlantedMaskingFault, OneSampleInPlaceOfAnotherNowAndThen) {
    plant_afterwards([this, calls = 0](uint8_t *out, int result) mutable {
        if (++calls % 25 == 0) {
            out[0] ^= combined({out, out + sound.shares}, sound.shares)[0] ^ 0b11;
        }
        return result;
    });
    const Check check = [this](const MaskedFunction &function) {
        const SamplerUnderTest sampler = sampling_by(function);
        return is_uniform(sampler.parameters, [&](auto &stream) { return draw(sampler, stream); });
    };
    expect_noticed(check, "chi-square");
}

TEST_F(PlantedMaskingFault, SharesLeftOnTheStack) {
    start_from("select_masked");
    faulty.invoke = [this](const Addresses &at, const Rng *coins, const Rng *masks) {
        const int result = sound.invoke(at, coins, masks);
        const volatile uint8_t copy = at[0][0];
        static_cast<void>(copy);
        return result;
    };
    EXPECT_FALSE(leaves_no_share_on_the_stack(faulty));
}

TEST_F(PlantedMaskingFault, AStackFigureThatIsTooLow) {
    EXPECT_FALSE(keeps_to_its_stack(sound, 256));
}

TEST_F(PlantedMaskingFault, ASelectionByTheWholeByte) {
    start_from("select_masked");
    faulty.invoke = [this](const Addresses &at, const Rng *coins, const Rng *masks) {
        Bytes condition(sound.shares);
        condition[0] = combined({at[1], at[1] + sound.shares}, sound.shares)[0] != 0 ? 1 : 0;
        return sound.invoke({at[0], condition.data(), at[2], at[3]}, coins, masks);
    };
    expect_noticed(selects, "select_masked gives");
}

TEST_F(PlantedMaskingFault, OtherRelations) {
    start_from("less_masked");
    EXPECT_FALSE(compares(sound, std::less_equal<>()));
    EXPECT_FALSE(
        compares(sound, [](size_t a, size_t b) { return (a ^ 1U << 31) < (b ^ 1U << 31); }));
    start_from("equal_masked");
    EXPECT_FALSE(compares(sound, [](size_t a, size_t b) { return (a ^ b) % (1U << 31) == 0; }));
}

TEST_F(PlantedMaskingFault, AnotherWeight) {
    reference::Sampler sampler = SamplerUnderTest(module(), "shuffle").parameters;
    ++sampler.weight;
    EXPECT_FALSE(tells_the_weight(masked_function(module(), "shuffle_has_weight_masked"), sampler));
}

}  // namespace
