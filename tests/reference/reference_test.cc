// The reference against values worked out on paper, and against the laws of a ring.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "reference/poly.h"
#include "reference/ring.h"

namespace reference {
namespace {

TEST(Poly, BytesAreLittleEndianInBitsAndInBytes) {
    const Bytes bytes = {0x05, 0x80, 0, 0, 0, 0, 0, 0, 0x01};
    EXPECT_EQ(Poly::from_bytes(bytes), Poly::of({0, 2, 15, 64}));
    EXPECT_EQ(Poly::of({0, 2, 15, 64}).to_bytes(9), bytes);
}

TEST(Poly, LengthAndWeight) {
    EXPECT_EQ(Poly().length(), 0U);
    EXPECT_EQ(Poly::of({63}).length(), 64U);
    EXPECT_EQ(Poly::of({1, 64}).length(), 65U);
    EXPECT_EQ(Poly::of({0, 63, 64, 200}).weight(), 4U);
}

TEST(Poly, EqualTermsCancel) {
    EXPECT_EQ(Poly::of({0, 100}) + Poly::of({1, 100}), Poly::of({0, 1}));
}

TEST(Poly, ProductsCrossWords) {
    EXPECT_EQ(Poly::of({0, 1}) * Poly::of({0, 1, 2}), Poly::of({0, 3}));
    EXPECT_EQ(Poly::of({1, 64}) * Poly::of({0, 63}), Poly::of({1, 127}));
}

TEST(Ring, FromBytesIgnoresSpareBits) {
    EXPECT_EQ(Ring(10).from_bytes({0x01, 0xFE}), Poly::of({0, 9}));
}

TEST(Ring, ProductsWrapAround) {
    EXPECT_EQ(Ring(5).mul(Poly::of({1, 3}), Poly::of({0, 4})), Poly::of({0, 1, 2, 3}));
}

TEST(Ring, SpareBitsAreFoldedOnce) {
    const Ring ring(5);
    EXPECT_EQ(ring.mul(Poly::of({6}), Poly::of({3})), Poly::of({4}));
    EXPECT_EQ(ring.mul(Poly::of({6}), Poly::of({4})), Poly());  // x^10 is lost, not 1
}

TEST(Ring, SquaresCollideWhenRIsEven) {
    EXPECT_EQ(Ring(6).sqr_k(Poly::of({1, 2, 4}), 1), Poly::of({4}));
}

TEST(Ring, TheLargestK) {
    // 2 has order 4 modulo 5, and 2^32 - 1 is 3 modulo 4.
    EXPECT_EQ(Ring(5).sqr_k(Poly::of({1}), UINT32_MAX), Poly::of({3}));
}

TEST(Ring, Inverses) {
    EXPECT_EQ(Ring(2).inv(Poly::of({1})), Poly::of({1}));
    EXPECT_EQ(Ring(5).inv(Poly::of({0, 1, 2})), Poly::of({1, 2, 4}));
    EXPECT_FALSE(Ring(5).inv(Poly()));
    EXPECT_FALSE(Ring(5).inv(Poly::of({0, 1})));
    EXPECT_FALSE(Ring(7).inv(Poly::of({0, 1, 3})));  // of odd weight, but a factor of x^7 + 1
}

// x^7 + 1 has irreducible factors of degrees 1, 3 and 3, so there are 1 * 7 * 7 units.
TEST(Ring, CountsTheUnits) {
    int units = 0;
    for (uint8_t bits = 0; bits < 128; ++bits) {
        units += Ring(7).inv(Poly::from_bytes({bits})) ? 1 : 0;
    }
    EXPECT_EQ(units, 49);
}

TEST(IsPrime, SmallNumbersAndSquares) {
    for (const size_t prime : {2U, 3U, 127U, 12323U}) {
        EXPECT_TRUE(is_prime(prime)) << prime;
    }
    for (const size_t other : {0U, 1U, 4U, 49U, 2047U}) {
        EXPECT_FALSE(is_prime(other)) << other;
    }
}

class Laws : public testing::TestWithParam<size_t> {
  protected:
    Poly element() {
        Bytes bytes(ring.byte_count());
        std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<uint8_t>(random()); });
        return ring.from_bytes(bytes);
    }

    Ring ring{GetParam()};
    std::mt19937 random{1};
};

TEST_P(Laws, MultiplicationCommutesAssociatesAndDistributes) {
    const Poly a = element();
    const Poly b = element();
    const Poly c = element();
    EXPECT_EQ(ring.mul(a, b), ring.mul(b, a));
    EXPECT_EQ(ring.mul(ring.mul(a, b), c), ring.mul(a, ring.mul(b, c)));
    EXPECT_EQ(ring.mul(a, b + c), ring.mul(a, b) + ring.mul(a, c));
}

TEST_P(Laws, KFoldSquaringIsRepeatedMultiplication) {
    const Poly a = element();
    Poly power = a;
    for (uint32_t k = 0; k < 70; ++k) {
        EXPECT_EQ(ring.sqr_k(a, k), power) << "k = " << k;
        power = ring.mul(power, power);
    }
}

TEST_P(Laws, AnInverseIsReducedAndGivesOne) {
    int inverted = 0;
    for (int i = 0; i < 40; ++i) {
        const Poly a = element();
        if (const auto inverse = ring.inv(a)) {
            EXPECT_LE(inverse->length(), ring.r());
            EXPECT_EQ(ring.mul(a, *inverse), Poly::of({0}));
            ++inverted;
        }
    }
    EXPECT_GT(inverted, 0);
}

INSTANTIATE_TEST_SUITE_P(R, Laws, testing::Values(2, 3, 63, 64, 65, 127, 1000, 1019),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace reference
