#include "uniformity.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "fixed_weight.h"
#include "symmetric.h"

namespace reference {
namespace {

constexpr int kDraws = 20'000;
constexpr double kDeviations = 5;

double choose(size_t n, size_t k) {
    double ways = 1;
    for (size_t i = 0; i < std::min(k, n - k); ++i) {
        ways = ways * static_cast<double>(n - i) / static_cast<double>(i + 1);
    }
    return ways;
}

// By Wilson and Hilferty's approximation.
double critical_value(double freedom) {
    const double variance = 2 / (9 * freedom);
    return freedom * std::pow(1 - variance + kDeviations * std::sqrt(variance), 3);
}

}  // namespace

double count_vectors(const Sampler &sampler) {
    const double supports = choose(sampler.length, sampler.weight);
    if (!is_ternary(sampler)) {
        return supports;
    }
    return supports *
           (sampler.plus ? choose(sampler.weight, *sampler.plus) : std::pow(2, sampler.weight));
}

testing::AssertionResult is_uniform(const Sampler &sampler,
                                    const std::function<Sample(Stream &)> &draw) {
    Stream stream([](size_t size) { return aes256_ctr(Bytes(32, 1), size); });
    std::map<Bytes, int> outputs;
    int drawn = 0;
    for (int i = 0; i < kDraws; ++i) {
        if (const Sample out = draw(stream)) {
            ++outputs[*out];
            ++drawn;
        }
    }
    std::map<Coefficients, int> counts;
    for (const auto &[out, count] : outputs) {
        counts[decode(sampler.output, out, sampler.length)] += count;
    }

    const double vectors = count_vectors(sampler);
    if (static_cast<double>(counts.size()) != vectors) {
        return testing::AssertionFailure() << counts.size() << " vectors occur, not " << vectors;
    }
    const double expected = drawn / vectors;
    double statistic = 0;
    for (const auto &[vector, count] : counts) {
        statistic += std::pow(count - expected, 2) / expected;
    }
    if (statistic > critical_value(vectors - 1)) {
        return testing::AssertionFailure()
               << "chi-square is " << statistic << " over " << vectors << " vectors";
    }
    return testing::AssertionSuccess();
}

Sample biased_shuffle(const Sampler &sampler, Stream &stream) {
    Coefficients coefficients(sampler.weight, 1);
    coefficients.resize(sampler.length);
    for (size_t i = 0; i < sampler.length; ++i) {
        const size_t j = bit_field(stream.request(4), 0, 32) % sampler.length;
        std::swap(coefficients[i], coefficients[j]);
    }
    return encode(sampler.output, in_ascending_order(coefficients));
}

}  // namespace reference
