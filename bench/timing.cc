#include "timing.h"

#include <x86intrin.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>

namespace {

// Long enough to hide the clock's own cost, short enough that most batches see no interrupt.
constexpr double kBatchTicks = 200'000;

uint64_t now() {
    _mm_lfence();
    const uint64_t ticks = __rdtsc();
    _mm_lfence();
    return ticks;
}

double ticks_per_call(const Contender &contender, int calls) {
    contender.select();
    contender.call();  // refills the caches that the last contender took
    const uint64_t start = now();
    for (int i = 0; i < calls; ++i) {
        contender.call();
    }
    return static_cast<double>(now() - start) / calls;
}

int batch_size(const Contender &contender) {
    const double ticks = std::min(ticks_per_call(contender, 1), ticks_per_call(contender, 1));
    return static_cast<int>(std::ceil(kBatchTicks / std::max(ticks, 1.0)));
}

double median(std::vector<double> samples) {
    std::sort(samples.begin(), samples.end());
    return samples[samples.size() / 2];
}

}  // namespace

std::vector<double> median_ticks(const std::vector<Contender> &contenders, int rounds) {
    std::vector<int> calls(contenders.size());
    std::transform(contenders.begin(), contenders.end(), calls.begin(), batch_size);

    // A new order each round, so that nobody always runs in the same neighbour's wake.
    std::vector<size_t> order(contenders.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    std::vector<std::vector<double>> samples(contenders.size());
    for (int round = 0; round < rounds; ++round) {
        std::shuffle(order.begin(), order.end(), random);
        for (const size_t i : order) {
            samples[i].push_back(ticks_per_call(contenders[i], calls[i]));
        }
    }

    std::vector<double> medians(contenders.size());
    std::transform(samples.begin(), samples.end(), medians.begin(), median);
    return medians;
}
