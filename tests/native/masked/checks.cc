#include "checks.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "call_checks.h"
#include "samplers/streams.h"
#include "shares.h"
#include "stack.h"

using reference::Bytes;
using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

namespace {

constexpr size_t kWidestVectorWords = 16;
constexpr size_t kLargestPoolBytes = 128 * size_t{64};

// The seed decides the inputs, the coins, and how both are shared.
Outcome run_example(const MaskedFunction &function, size_t seed, const Rng *masks) {
    const Masks coins(~seed);
    dirty_the_stack(static_cast<uint8_t>(0xFF - seed));
    return run(function, function.example(seed), coins.rng(), masks, seed);
}

AssertionResult gives(const MaskedFunction &function, const Values &inputs, const Bytes &expected,
                      size_t seed) {
    const Masks masks(seed);
    const Outcome outcome = run(function, inputs, nullptr, masks.rng(), seed);
    const Bytes value = combined(outcome.shares, function.shares);
    if (outcome.result == 0 && value == expected) {
        return AssertionSuccess();
    }
    AssertionResult failure = AssertionFailure();
    failure << function.name << " gives " << reference::to_hex(value) << " and the result "
            << outcome.result << ", not " << reference::to_hex(expected) << ", for";
    for (const Bytes &input : inputs) {
        failure << ' ' << reference::to_hex(input).substr(0, 32);
    }
    return failure;
}

Bytes number(size_t value) {
    return reference::little_endian({value}, 4);
}

// Bytes that are kept in place and served again, so that serving them leaves nothing on the stack.
struct Tape {
    static int fill(void *state, uint8_t *out, size_t size) {
        Tape &self = *static_cast<Tape *>(state);
        const volatile uint8_t *bytes = self.bytes.data();
        for (size_t i = 0; i < size; ++i) {
            out[i] = bytes[self.position++ % self.bytes.size()];
        }
        return 0;
    }

    Bytes bytes;
    size_t position = 0;
};

// One call on fixed values, at fixed addresses, that can be shared afresh.
class RepeatedCall {
  public:
    explicit RepeatedCall(const MaskedFunction &function)
        : function_(function), tapes_(function.shares + 1), inputs_(function.example(1)) {
        arrays_.emplace_back(function.shares * function.out.size);
        for (const Shape &shape : function.inputs) {
            arrays_.emplace_back(function.shares * shape.size);
        }
        for (Bytes &array : arrays_) {
            addresses_.push_back(array.data());
        }
        for (Tape &tape : tapes_) {
            tape.bytes.resize(kTapeBytes);
            generators_.push_back({Tape::fill, &tape});
        }
        share(0);
    }

    void share(size_t seed) {
        std::mt19937 random(seed);
        const size_t shares = function_.shares;
        for (size_t i = 0; i < inputs_.size(); ++i) {
            const Bytes all = split(inputs_[i], shares, random);
            std::copy(all.begin(), all.end(), addresses_[i + 1]);
        }
        const Bytes coins = split(coins_, shares, random);
        for (size_t i = 0; i < tapes_.size(); ++i) {
            const Bytes own =
                i < shares ? share_of(coins, shares, i) : random_bytes(seed, kTapeBytes);
            std::copy(own.begin(), own.end(), tapes_[i].bytes.begin());
            tapes_[i].position = 0;
        }
    }

    int operator()() const {
        return function_.invoke(addresses_, generators_.data(), &generators_.back());
    }

  private:
    static constexpr size_t kTapeBytes = 16381;  // a prime, so that no request repeats another

    const MaskedFunction &function_;
    std::vector<Tape> tapes_;  // the coins, and then the masks
    Values inputs_;
    Bytes coins_ = random_bytes(SIZE_MAX, kTapeBytes);
    Values arrays_;
    Addresses addresses_;
    std::vector<Rng> generators_;
};

}  // namespace

AssertionResult masks_change_only_the_shares(const MaskedFunction &function) {
    constexpr size_t most_tries = 40;  // a share may be a single bit
    // A sampler that gives up leaves zeros, whatever the masks.
    size_t example = 0;
    while (run_example(function, example, Masks(0).rng()).result != 0 && example < 1000) {
        ++example;
    }
    std::set<Bytes> values;
    std::vector<std::set<Bytes>> shares(function.shares);
    const auto is_constant = [](const std::set<Bytes> &seen) { return seen.size() < 2; };
    for (size_t seed = 0; std::any_of(shares.begin(), shares.end(), is_constant); ++seed) {
        if (seed == most_tries) {
            return AssertionFailure() << "a share of " << function.name << " ignores the masks";
        }
        const Masks masks(seed);
        const Outcome outcome = run_example(function, example, masks.rng());
        values.insert(combined(outcome.shares, function.shares));
        for (size_t share = 0; share < function.shares; ++share) {
            shares[share].insert(share_of(outcome.shares, function.shares, share));
        }
    }
    const Rng zeros = {[](void *, uint8_t *out, size_t size) {
                           std::fill_n(out, size, 0);
                           return 0;
                       },
                       nullptr};
    values.insert(combined(run_example(function, example, &zeros).shares, function.shares));
    if (values.size() != 1) {
        return AssertionFailure() << "the value of " << function.name << " depends on the masks";
    }
    return AssertionSuccess();
}

AssertionResult stops_when_the_masks_fail(const bundle_api &api, const MaskedFunction &function) {
    const Masks enough(0);
    run_example(function, 0, enough.rng());
    const size_t needed = enough.requests();
    for (const size_t good : std::set<size_t>{0, 1, 2, needed / 3, needed / 2, needed - 1}) {
        if (good >= needed) {
            continue;
        }
        const Masks masks(0, good);
        const int result = run_example(function, 0, masks.rng()).result;
        if (result != api.error_rng || masks.requests() != good + 1) {
            return AssertionFailure()
                   << function.name << " gives " << result << " after " << masks.requests()
                   << " requests for masks, when request " << good << " fails";
        }
    }
    return AssertionSuccess();
}

AssertionResult refuses_null_generators(const bundle_api &api, const MaskedFunction &function) {
    const Masks other(0);
    const Values inputs = function.example(0);
    if (run(function, inputs, other.rng(), nullptr, 0).result != api.error_argument) {
        return AssertionFailure() << function.name << " does not refuse null masks";
    }
    if (function.takes_coins &&
        run(function, inputs, nullptr, other.rng(), 1).result != api.error_argument) {
        return AssertionFailure() << function.name << " does not refuse null coins";
    }
    // Each share of the coins in turn, and then the masks.
    for (size_t i = function.takes_coins ? 0 : function.shares; i <= function.shares; ++i) {
        MaskedFunction without_fill = function;
        without_fill.invoke = [&](const Addresses &at, const Rng *, const Rng *) {
            std::vector<Rng> generators(function.shares + 1, *other.rng());
            generators[i].fill = nullptr;
            return function.invoke(at, generators.data(), &generators.back());
        };
        if (run(without_fill, inputs, nullptr, nullptr, i).result != api.error_argument) {
            return AssertionFailure() << function.name << " does not refuse a null fill";
        }
    }
    if (other.requests() != 0) {
        return AssertionFailure() << function.name << " reads one generator before it refuses";
    }
    return AssertionSuccess();
}

AssertionResult clears_unused_bits_in_each_share(const MaskedFunction &function, size_t bits) {
    for (size_t seed = 0; seed < 4; ++seed) {
        const Masks masks(seed);
        const Outcome outcome = run_example(function, seed, masks.rng());
        for (size_t share = 0; share < function.shares; ++share) {
            const Bytes own = share_of(outcome.shares, function.shares, share);
            if (reference::bit_field(own, bits, 8 * own.size() - bits) != 0) {
                return AssertionFailure()
                       << "share " << share << " of " << function.name << " has an unused bit set";
            }
        }
    }
    return AssertionSuccess();
}

AssertionResult draws_masks_for(const MaskedFunction &function, size_t words) {
    std::set<size_t> drawn;
    for (size_t seed = 0; seed < 3; ++seed) {
        const Masks masks(seed);
        run_example(function, seed, masks.rng());
        drawn.insert(masks.bytes());
    }
    const size_t bytes = *drawn.begin();
    if (drawn.size() != 1 || bytes < 4 * words ||
        bytes > 4 * words * kWidestVectorWords + kLargestPoolBytes) {
        return AssertionFailure() << function.name << " draws " << testing::PrintToString(drawn)
                                  << " bytes of masks, for a plan of " << words << " words";
    }
    return AssertionSuccess();
}

AssertionResult keeps_to_its_stack(const MaskedFunction &function, size_t bytes) {
    const RepeatedCall call(function);
    const auto invoke = [&call](const Addresses &) { return call(); };
    return needs_no_more_stack({function.name, {}, invoke}, bytes);
}

AssertionResult leaves_no_share_on_the_stack(const MaskedFunction &function) {
    RepeatedCall call(function);
    PrivateStack stack([&call] { call(); });
    call();  // one-time work, such as binding memset, is not what is compared
    call.share(1);
    const Bytes first = stack.run();
    call.share(2);
    return same_stack(stack.run(), first) << ", by " << function.name;
}

AssertionResult selects(const MaskedFunction &select) {
    for (size_t condition = 0; condition < 256; ++condition) {
        Values inputs = select.example(condition);
        inputs[0] = {static_cast<uint8_t>(condition)};
        if (auto result = gives(select, inputs, inputs[1 + condition % 2], condition); !result) {
            return result;
        }
    }
    return AssertionSuccess();
}

AssertionResult compares(const MaskedFunction &function,
                         const std::function<bool(size_t, size_t)> &relation) {
    std::mt19937 random(1);
    std::vector<std::pair<size_t, size_t>> pairs;
    for (const size_t a : {size_t{0}, size_t{UINT32_MAX}, size_t{random()}, size_t{random()}}) {
        pairs.emplace_back(a, a);
        for (size_t bit = 1; bit <= UINT32_MAX; bit *= 2) {
            // They differ first at this bit: in it alone, in every bit below too, or at random.
            for (const size_t below : {size_t{0}, bit - 1, random() % bit}) {
                pairs.emplace_back(a, a ^ bit ^ below);
            }
        }
    }
    size_t seed = 0;
    for (const auto &[a, b] : pairs) {
        const Bytes expected = {static_cast<uint8_t>(relation(a, b))};
        if (auto result = gives(function, {number(a), number(b)}, expected, seed++); !result) {
            return result;
        }
    }
    return AssertionSuccess();
}

AssertionResult tells_the_weight(const MaskedFunction &has_weight,
                                 const reference::Sampler &sampler) {
    // One that differs from W in a single bit, or by a power of two, finds a counter too short.
    std::set<size_t> weights = {0, sampler.weight, sampler.length};
    for (size_t bit = 1; bit <= sampler.length; bit *= 2) {
        weights.insert({sampler.weight ^ bit, sampler.weight + bit, sampler.weight - bit});
    }
    std::mt19937 random(1);
    std::vector<size_t> positions(sampler.length);
    std::iota(positions.begin(), positions.end(), 0);
    for (const size_t weight : weights) {
        if (weight > sampler.length) {
            break;
        }
        std::shuffle(positions.begin(), positions.end(), random);
        Bytes bits((sampler.length + 7) / 8);
        for (size_t i = 0; i < weight; ++i) {
            bits[positions[i] / 8] |= 1 << positions[i] % 8;
        }
        const Bytes expected = {static_cast<uint8_t>(weight == sampler.weight)};
        if (auto result = gives(has_weight, {bits}, expected, weight); !result) {
            return result << ", of weight " << weight;
        }
    }
    return AssertionSuccess();
}
