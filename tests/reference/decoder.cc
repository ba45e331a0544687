#include "decoder.h"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace reference {
namespace {

using Counters = std::array<Bytes, 2>;

constexpr size_t kDecimalPlaces = 24;

// The decimal times 10^kDecimalPlaces.
__int128 scaled(const std::string &decimal) {
    const size_t point = std::min(decimal.find('.'), decimal.size());
    std::string places = decimal.substr(std::min(point + 1, decimal.size()));
    if (places.size() > kDecimalPlaces) {
        throw std::invalid_argument("too many places in " + decimal);
    }
    places.resize(kDecimalPlaces, '0');
    __int128 number = 0;
    for (const char digit : decimal.substr(0, point) + places) {
        if (digit < '0' || digit > '9') {
            throw std::invalid_argument("not a plain decimal: " + decimal);
        }
        number = 10 * number + (digit - '0');
    }
    return number;
}

Positions counted_in(size_t pass, const Decoder &decoder, const Positions &h) {
    std::vector<bool> left_out(decoder.d);
    for (size_t i = 0; i < decoder.reduced_weight; ++i) {
        left_out[(pass * decoder.reduced_weight + i) % decoder.d] = true;
    }
    Positions counted;
    for (size_t k = 0; k < decoder.d; ++k) {
        if (!left_out[k]) {
            counted.push_back(h.at(k));
        }
    }
    return counted;
}

size_t threshold_of(const Decoder &decoder, size_t iteration, const Poly &syndrome,
                    const Counters &counters) {
    if (const auto *affine = std::get_if<AffineRule>(&decoder.rule)) {
        return affine_threshold(*affine, syndrome.weight());
    }
    if (const auto *fixed = std::get_if<FixedRule>(&decoder.rule)) {
        return fixed->values.at(std::min(iteration, fixed->values.size() - 1));
    }
    const size_t delta = std::get<LargestRule>(decoder.rule).delta;
    const size_t top = std::max(largest(counters[0]), largest(counters[1]));
    return top > delta ? top - delta : 1;
}

Poly both(const Poly &a, const Poly &b) {
    Poly common;
    for (size_t i = a.length(); i-- > 0;) {
        if (a.coefficient(i) && b.coefficient(i)) {
            common.add_term(i);
        }
    }
    return common;
}

}  // namespace

Bytes count_upc(size_t r, const Poly &syndrome, const Positions &h) {
    Bytes twice(2 * r);  // so that j + k needs no reduction
    for (size_t i = 0; i < r; ++i) {
        twice[i] = twice[r + i] = syndrome.coefficient(i) ? 1 : 0;
    }
    Bytes counters(r);
    for (const size_t k : h) {
        std::transform(counters.begin(), counters.end(), &twice.at(k), counters.begin(),
                       std::plus<>());
    }
    return counters;
}

Poly at_least(const Bytes &counters, size_t threshold) {
    Bytes chosen((counters.size() + 7) / 8);
    for (size_t j = 0; j < counters.size(); ++j) {
        chosen[j / 8] |= (counters[j] >= threshold ? 1 : 0) << (j % 8);
    }
    return Poly::from_bytes(chosen);
}

size_t largest(const Bytes &counters) {
    return *std::max_element(counters.begin(), counters.end());
}

size_t affine_threshold(const AffineRule &rule, size_t weight) {
    const __int128 line = (scaled(rule.base) + scaled(rule.slope) * weight) / scaled("1");
    return std::max(static_cast<size_t>(line), rule.floor);
}

Poly times_sparse(size_t r, const Poly &a, const Positions &h) {
    return Ring(r).mul(error_at(r, h)[0], a);
}

Poly syndrome_of(size_t r, const Error &error, const Key &key) {
    return times_sparse(r, error[0], key[0]) + times_sparse(r, error[1], key[1]);
}

Error error_at(size_t r, const Positions &positions) {
    Error error;
    for (const size_t position : positions) {
        error.at(position / r).add_term(position % r);
    }
    return error;
}

size_t pass_count(const Decoder &decoder) {
    return decoder.iterations + (decoder.black_gray ? 2 : 0);
}

std::vector<Estimate> decode(const Decoder &decoder, const Poly &syndrome, const Key &key) {
    std::vector<Estimate> estimates = {{{}, syndrome}};
    Error black;
    Error gray;
    size_t iteration = 0;
    for (size_t pass = 0; pass < pass_count(decoder); ++pass) {
        Estimate now = estimates.back();
        Counters counters;
        for (const size_t b : {0, 1}) {
            counters[b] = count_upc(decoder.r, now.syndrome, counted_in(pass, decoder, key[b]));
        }
        const bool masked = decoder.black_gray && (pass == 1 || pass == 2);
        now.threshold = masked ? decoder.masked_threshold
                               : threshold_of(decoder, iteration++, now.syndrome, counters);
        Error flips;
        for (const size_t b : {0, 1}) {
            flips[b] = at_least(counters[b], now.threshold);
            if (pass == 0) {
                const size_t lowest = now.threshold - std::min(now.threshold, decoder.gray_gap);
                black[b] = flips[b];
                gray[b] = at_least(counters[b], lowest) + black[b];
            } else if (masked) {
                flips[b] = both(flips[b], pass == 1 ? black[b] : gray[b]);
            }
            now.error[b] = now.error[b] + flips[b];
        }
        now.syndrome = now.syndrome + syndrome_of(decoder.r, flips, key);
        estimates.push_back(now);
    }
    return estimates;
}

}  // namespace reference
