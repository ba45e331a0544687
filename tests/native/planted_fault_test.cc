// No check may pass vacuously: each is given a real kernel with one fault added, and must object.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "checks.h"
#include "kernels.h"
#include "subject.h"

namespace {

using Call = std::function<void()>;
using Fault = std::function<void(const Arguments &, const Call &)>;

void read_byte(const volatile uint8_t *address) {
    [[maybe_unused]] const uint8_t value = *address;
}

[[gnu::noinline]] void leave_on_the_stack(uint8_t secret) {
    std::array<volatile uint8_t, 256> scratch;
    scratch[0] = secret;
}

class PlantedFault : public OnTarget {
  protected:
    // `fault` runs in place of the kernel, and is handed the real call.
    Kernel broken(const std::string &name, const Fault &fault) const {
        Kernel kernel = kernel_named(api(), name);
        kernel.call = [fault, real = kernel.call](const bundle_api &api, const Arguments &a) {
            fault(a, [&] { real(api, a); });
        };
        return kernel;
    }

    size_t last_byte() const { return api().poly_bytes - 1; }
    size_t last_padding_byte() const { return api().poly_padded_bytes - 1; }
};

TEST_F(PlantedFault, NoneIsFoundWhereNoneIsPlanted) {
    const Kernel kernel = broken("poly_add", [](const Arguments &, const Call &real) { real(); });
    for (const auto check : {matches_on_edge_cases, matches_on_random_cases, overwrites_any_output,
                             allows_every_aliasing, allows_any_byte_offset,
                             stays_within_its_buffers, leaves_no_secret_on_the_stack}) {
        EXPECT_TRUE(check(api(), kernel));
    }
}

TEST_F(PlantedFault, OneWrongBitInAnyKernel) {
    for (const Kernel &sound : kernels_of(api())) {
        const Kernel kernel = broken(sound.name, [](const Arguments &a, const Call &real) {
            real();
            a.out[0] ^= 1;
        });
        EXPECT_FALSE(matches_on_edge_cases(api(), kernel)) << kernel;
        EXPECT_FALSE(matches_on_random_cases(api(), kernel)) << kernel;
    }
}

TEST_F(PlantedFault, AMultiplierThatDropsSpareBits) {
    ASSERT_NE(api().r % 8, 0U);
    const Kernel kernel = broken("poly_mul", [&](const Arguments &a, const Call &) {
        api().poly_from_bytes(a.out, a.in[1]);
        api().poly_mul(a.out, a.in[0], a.out);
    });
    EXPECT_TRUE(matches_on_random_cases(api(), kernel));
    EXPECT_FALSE(matches_on_edge_cases(api(), kernel));
}

TEST_F(PlantedFault, PaddingLeftUnwritten) {
    const Kernel kernel = broken("poly_mul", [&](const Arguments &a, const Call &real) {
        const uint8_t before = a.out[last_padding_byte()];
        real();
        a.out[last_padding_byte()] = before & 0x02;  // a bit that the usual dirt lacks
    });
    EXPECT_FALSE(overwrites_any_output(api(), kernel));
}

TEST_F(PlantedFault, AnOutputWrittenBeforeTheInputsAreRead) {
    for (const size_t input : {0U, 1U}) {
        const Kernel kernel = broken("poly_mul", [&](const Arguments &a, const Call &real) {
            if (a.out != a.in[1 - input]) {
                std::fill_n(a.out, api().poly_bytes, 0);
            }
            real();
        });
        EXPECT_TRUE(matches_on_random_cases(api(), kernel));
        EXPECT_FALSE(allows_every_aliasing(api(), kernel));
    }
}

TEST_F(PlantedFault, AStoreJustOutsideAnUnalignedBuffer) {
    const Kernel kernel = broken("poly_to_bytes", [](const Arguments &a, const Call &real) {
        real();
        if (reinterpret_cast<uintptr_t>(a.out) % 64 == 63) {
            a.out[-1] = 0;
        }
    });
    EXPECT_FALSE(allows_any_byte_offset(api(), kernel));
}

TEST_F(PlantedFault, AStoreAfterTheOutput) {
    const Kernel kernel = broken("poly_to_bytes", [&](const Arguments &a, const Call &real) {
        real();
        a.out[last_byte() + 1] = 0;
    });
    // The first layout has the guard page in front, so it is the changed byte that is noticed.
    EXPECT_FALSE(stays_within_its_buffers(api(), kernel));
}

TEST_F(PlantedFault, OneSecretByteLeftOnTheStack) {
    const Kernel kernel = broken("poly_mul", [](const Arguments &a, const Call &real) {
        real();
        leave_on_the_stack(a.in[1][0]);
    });
    EXPECT_FALSE(leaves_no_secret_on_the_stack(api(), kernel));
}

TEST_F(PlantedFault, AListedFunctionThatNoTestCalls) {
    bundle_api longer = api();
    longer.listed_functions = "poly_mul poly_sqrt";
    EXPECT_EQ(untested_functions(longer), std::vector<std::string>{"poly_sqrt"});
}

class PlantedFaultDeathTest : public PlantedFault {
  protected:
    void expect_crash(const std::string &name,
                      const std::function<void(const Arguments &)> &stray) {
        const rlimit no_core_files = {0, 0};
        ASSERT_EQ(setrlimit(RLIMIT_CORE, &no_core_files), 0);
        const Kernel kernel = broken(name, [&](const Arguments &a, const Call &real) {
            real();
            stray(a);
        });
        EXPECT_DEATH(stays_within_its_buffers(api(), kernel), "");
    }
};

TEST_F(PlantedFaultDeathTest, AReadBeforeEachBuffer) {
    expect_crash("poly_mul", [](const Arguments &a) { read_byte(a.out - 1); });
    expect_crash("poly_mul", [](const Arguments &a) { read_byte(a.in[0] - 1); });
    expect_crash("poly_mul", [](const Arguments &a) { read_byte(a.in[1] - 1); });
    expect_crash("poly_from_bytes", [](const Arguments &a) { read_byte(a.in[0] - 1); });
}

TEST_F(PlantedFaultDeathTest, AReadAfterEachBuffer) {
    const size_t poly = last_padding_byte() + 1;
    const size_t bytes = last_byte() + 1;
    expect_crash("poly_mul", [=](const Arguments &a) { read_byte(a.out + poly); });
    expect_crash("poly_mul", [=](const Arguments &a) { read_byte(a.in[0] + poly); });
    expect_crash("poly_mul", [=](const Arguments &a) { read_byte(a.in[1] + poly); });
    expect_crash("poly_from_bytes", [=](const Arguments &a) { read_byte(a.in[0] + bytes); });
}

TEST_F(PlantedFaultDeathTest, AWriteToAnInput) {
    expect_crash("poly_sqr", [](const Arguments &a) { *const_cast<uint8_t *>(a.in[0]) = 0; });
}

}  // namespace
