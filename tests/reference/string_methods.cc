#include "string_methods.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace reference {
namespace {

Bytes string_bytes(const Sampler &sampler, Stream &stream) {
    return stream.request((sampler.length + 7) / 8);
}

// Those of the positions at which the string has a one.
Positions ones_among(Positions positions, const Bytes &string) {
    size_t count = 0;
    for (const size_t i : positions) {
        positions[count] = i;
        count += string[i / 8] >> (i % 8) & 1U;
    }
    positions.resize(count);
    return positions;
}

Positions in_either(const Positions &a, const Positions &b) {
    Positions either;
    std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(either));
    return either;
}

Positions greedy_half(const Positions &candidates, const Bytes &string, size_t missing) {
    const Positions first = ones_among(candidates, string);
    const Positions second = without(candidates, first);
    const bool second_is_better = second.size() <= missing && second.size() > first.size();
    return first.size() <= missing && !second_is_better ? first : second;
}

// The last part of fixed-time halving: each member joins with probability missing / left.
Positions select_in_order(const Positions &pool, size_t missing, const Bytes &words) {
    Positions picked;
    for (size_t i = 0; i < pool.size(); ++i) {
        const __uint128_t fraction = bit_field(words, 64 * i, 64) >> 8;
        if (fraction * (pool.size() - i) >> 56 < missing - picked.size()) {
            picked.push_back(pool[i]);
        }
    }
    return picked;
}

}  // namespace

Positions read_string(const Sampler &sampler, Stream &stream) {
    return ones_among(all_positions(sampler), string_bytes(sampler, stream));
}

Positions without(const Positions &all, const Positions &some) {
    Positions rest;
    std::set_difference(all.begin(), all.end(), some.begin(), some.end(), std::back_inserter(rest));
    return rest;
}

Positions all_positions(const Sampler &sampler) {
    Positions all(sampler.length);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

Positions repeated_and(const Sampler &sampler, size_t n, Stream &stream) {
    size_t strings = 0;
    const auto next_string = [&] {
        if (++strings > sampler.bound) {
            throw GaveUp();
        }
        return string_bytes(sampler, stream);
    };
    Positions picked;
    while (picked.size() < n) {
        const size_t missing = n - picked.size();
        Positions candidates = without(ones_among(all_positions(sampler), next_string()), picked);
        do {
            candidates = sampler.method == "repeated-and-greedy"
                             ? greedy_half(candidates, next_string(), missing)
                             : ones_among(candidates, next_string());
        } while (candidates.size() > missing);
        picked = in_either(picked, candidates);
    }
    return picked;
}

Positions comparison(const Sampler &sampler, size_t n, Stream &stream) {
    for (size_t attempt = 0; attempt < sampler.bound; ++attempt) {
        std::vector<size_t> values(sampler.length);
        for (size_t j = 0; j < sampler.compare_bits; ++j) {
            for (const size_t position : read_string(sampler, stream)) {
                values[position] += size_t{1} << j;
            }
        }
        Positions picked;
        for (size_t i = 0; i < sampler.length; ++i) {
            if (values[i] < sampler.compare_threshold) {
                picked.push_back(i);
            }
        }
        if (picked.size() == n) {
            return picked;
        }
    }
    throw GaveUp();
}

Positions pool_halving(const Sampler &sampler, size_t n, Stream &stream) {
    return halve(sampler, sampler.halving, all_positions(sampler), n, stream);
}

Positions halve(const Sampler &sampler, const Halving &halving, Positions pool, size_t n,
                Stream &stream) {
    Positions picked;
    const auto undecided = [&] { return picked.size() < n && n - picked.size() < pool.size(); };
    for (size_t split = 0; split < halving.splits && (sampler.secret_seed || undecided());
         ++split) {
        const Positions half = ones_among(pool, string_bytes(sampler, stream));
        if (half.size() <= n - picked.size()) {
            picked = in_either(picked, half);
            pool = without(pool, half);
        } else {
            pool = half;
        }
    }
    if (sampler.secret_seed) {
        if (pool.size() > halving.steps) {
            throw GaveUp();
        }
        const Bytes words = stream.request(8 * halving.steps);
        return in_either(picked, select_in_order(pool, n - picked.size(), words));
    }
    if (undecided()) {
        throw GaveUp();
    }
    return picked.size() < n ? in_either(picked, pool) : picked;
}

}  // namespace reference
