// The hashes of one module, on one target, against OpenSSL.
#include <gtest/gtest.h>

#include "functions.h"
#include "named_suite.h"
#include "placed_bytes.h"
#include "reference/known_symmetric.h"
#include "reference/symmetric.h"
#include "samplers/streams.h"
#include "signatures.h"
#include "stack.h"

namespace {

using reference::Bytes;
using testing::AssertionResult;
using Mapping = std::function<void(uint8_t *out, const uint8_t *in)>;

AssertionResult maps(const Mapping &call, const Bytes &input, const Bytes &expected) {
    for (const Placement &placement : placements()) {
        const PlacedBytes in(input, placement);
        const PlacedBytes out(expected.size(), placement);
        dirty_the_stack(placement.dirt);
        call(out.data(), in.data());
        if (AssertionResult result = out.holds(expected); !result) {
            return result << ", for " << input.size() << " bytes of input";
        }
    }
    return testing::AssertionSuccess();
}

// What the name of a Keccak function, such as sha3_256_x4, says.
class Keccak : public OnTargetByName {
  protected:
    static size_t lanes() { return GetParam().find("_x4") == std::string::npos ? 1 : 4; }
    static std::string bits() { return GetParam().substr(5, 3); }
    static size_t rate() { return 200 - std::stoul(bits()) / 4; }

    // Hashes each lane's message, and joins the results.
    static Bytes each_lane(const Bytes &in, const std::function<Bytes(const Bytes &)> &hash) {
        const size_t size = in.size() / lanes();
        Bytes out;
        for (size_t lane = 0; lane < lanes(); ++lane) {
            out = reference::joined(out, hash(reference::slice(in, lane * size, size)));
        }
        return out;
    }

    // Every length within a block, and those around the ends of later ones.
    static std::vector<size_t> sizes() {
        std::vector<size_t> all = {2 * rate() - 1, 2 * rate(), 2 * rate() + 1, 3 * rate(), 5000};
        for (size_t size = 0; size <= rate() + 9; ++size) {
            all.push_back(size);
        }
        return all;
    }
};

class EachShake : public Keccak {
  protected:
    AssertionResult expands(size_t in_size, size_t out_size) const {
        auto *shake = module().function<signature::Shake>(GetParam());
        const Bytes input = random_bytes(in_size, lanes() * in_size);
        const Bytes expected = each_lane(input, [&](const Bytes &message) {
            return reference::shake("SHAKE" + bits(), message, out_size);
        });
        return maps([=](uint8_t *out, const uint8_t *in) { shake(out, out_size, in, in_size); },
                    input, expected);
    }
};

using EachSha3 = Keccak;
using Sha256Ctr = OnTargetByName;

class EachParallelHash : public OnTargetByName {
  protected:
    static bool wide() { return GetParam() == "parallel_sha384"; }
    static std::string algorithm() { return wide() ? "SHA384" : "SHA256"; }
    static size_t shortest() { return wide() ? 888 : 880; }

    AssertionResult hashes(const Bytes &message, const Bytes &digest, int result) const {
        auto *hash = module().function<signature::ParallelHash>(GetParam());
        const Mapping call = [&](uint8_t *out, const uint8_t *in) {
            EXPECT_EQ(hash(out, in, message.size()), result) << message.size() << " bytes";
        };
        return maps(call, message, digest);
    }
};

SUITE_OVER_NAMES(EachShake, listed(kShakes));
SUITE_OVER_NAMES(EachSha3, listed(kSha3s));
SUITE_OVER_NAMES(Sha256Ctr, listed(kCounterHashes));
SUITE_OVER_NAMES(EachParallelHash, listed(kParallelHashes));

TEST_P(EachShake, AbsorbsAnySize) {
    for (const size_t size : sizes()) {
        ASSERT_TRUE(expands(size, 41));
    }
}

TEST_P(EachShake, SqueezesAnySize) {
    for (const size_t size : sizes()) {
        ASSERT_TRUE(expands(34, size));
    }
    EXPECT_TRUE(expands(1000, 1001));
}

TEST_P(EachSha3, HashesAnySize) {
    auto *sha3 = module().function<signature::Sha3>(GetParam());
    for (const size_t size : sizes()) {
        const Bytes input = random_bytes(size, lanes() * size);
        const Bytes expected = each_lane(
            input, [](const Bytes &message) { return reference::hash("SHA3-" + bits(), message); });
        ASSERT_TRUE(
            maps([=](uint8_t *out, const uint8_t *in) { sha3(out, in, size); }, input, expected));
    }
}

TEST_P(Sha256Ctr, GivesAnySize) {
    auto *expand = module().function<signature::Sha256Ctr>(GetParam());
    // The last needs a second byte of the counter.
    std::vector<size_t> sizes = {255, 256, 257, 511, 512, 513, 1024, 1025, 9001};
    for (size_t size = 0; size < 70; ++size) {
        sizes.push_back(size);
    }
    for (const size_t size : sizes) {
        const Bytes seed = random_bytes(size, 32);
        ASSERT_TRUE(maps([=](uint8_t *out, const uint8_t *in) { expand(out, size, in); }, seed,
                         reference::sha256_ctr(seed, size)));
    }
}

TEST_P(EachParallelHash, HashesAnySize) {
    // The last hash's padding repeats every 128 bytes, and the slices grow every 1024.
    std::vector<size_t> sizes = {shortest() + 1023, shortest() + 1024, 3000, 8192, 70001};
    for (size_t extra = 0; extra < 140; ++extra) {
        sizes.push_back(shortest() + extra);
    }
    for (const size_t size : sizes) {
        const Bytes message = random_bytes(size, size);
        ASSERT_TRUE(
            hashes(message, reference::parallel_hash(algorithm(), message).value_or(Bytes()), 0));
    }
}

TEST_P(EachParallelHash, RefusesAShortMessage) {
    for (const size_t size : {size_t{0}, size_t{1}, size_t{128}, shortest() - 1}) {
        EXPECT_TRUE(
            hashes(random_bytes(size, size), Bytes(wide() ? 48 : 32), api().error_argument));
    }
}

TEST_P(EachParallelHash, GivesTheKnownDigests) {
    for (const reference::KnownParallelHash &known : reference::known_parallel_hashes()) {
        if (known.algorithm == algorithm()) {
            EXPECT_TRUE(hashes(known.message, reference::from_hex(known.digest), 0));
        }
    }
}

}  // namespace
