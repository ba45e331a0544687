// Prints times for bench/counting, or nothing if the processor lacks the target:
//
//     counting ROUNDS TARGET D count FAKE_INDICES MODULE   constant-time, vartime, fake indices
//     counting ROUNDS TARGET D decode T MODULE...          each constant-time, then each vartime
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>

#include "../timing.h"
#include "module.h"
#include "operands.h"

namespace {

using Indices = std::vector<uint32_t>;
using Count = void(uint8_t *upc, const void *syndrome, const uint32_t *h);
using CountFake = void(uint8_t *upc, const void *syndrome, const uint32_t *indices,
                       const uint8_t *real);

// A vartime decoder's time depends on its input.
constexpr size_t kVartimeInputs = 8;

// In random order.
Indices distinct_below(size_t limit, size_t count, std::mt19937 &random) {
    Indices indices(limit);
    std::iota(indices.begin(), indices.end(), 0);
    std::shuffle(indices.begin(), indices.end(), random);
    indices.resize(count);
    return indices;
}

// A key, and the syndrome of an error of weight t.
struct Problem {
    Problem(const bundle_api &api, size_t d, size_t t, std::mt19937 &random)
        : h{distinct_below(api.r, d, random), distinct_below(api.r, d, random)},
          syndrome(api.poly_size) {
        std::vector<uint8_t> bits(api.poly_bytes);
        for (const uint32_t position : distinct_below(2 * api.r, t, random)) {
            for (const uint32_t index : h[position / api.r]) {
                const size_t bit = (position + index) % api.r;
                bits[bit / 8] ^= static_cast<uint8_t>(1U << bit % 8);
            }
        }
        api.poly_from_bytes(syndrome.data(), bits.data());
    }

    Indices h[2];
    Bytes syndrome;
};

Contender contender(std::function<void()> call) {
    return {[] {}, std::move(call)};
}

std::vector<double> time_counting(const Module &module, size_t d, size_t fakes, int rounds) {
    const size_t r = module.api().r;
    std::mt19937 random(1);
    Problem problem(module.api(), d, 2 * d, random);
    const void *syndrome = problem.syndrome.data();

    const Indices indices = distinct_below(r, d + fakes, random);
    std::vector<uint8_t> real(indices.size());
    Indices h;
    for (const uint32_t place : distinct_below(indices.size(), d, random)) {
        real[place] = 1;
        h.push_back(indices[place]);
    }

    Bytes counters(r);
    uint8_t *upc = counters.data();
    auto *count = module.function<Count>("count_upc");
    auto *count_vartime = module.function<Count>("count_upc_vartime");
    auto *count_fake = module.function<CountFake>("count_upc_fake_vartime");
    const std::vector<Contender> contenders = {
        contender([&] { count(upc, syndrome, h.data()); }),
        contender([&] { count_vartime(upc, syndrome, h.data()); }),
        contender([&] { count_fake(upc, syndrome, indices.data(), real.data()); }),
    };

    contenders[0].call();
    const std::vector<uint8_t> first(upc, upc + r);
    for (const Contender &each : contenders) {
        std::fill_n(upc, r, 0);
        each.call();
        require(std::equal(first.begin(), first.end(), upc), "the counters are equal");
    }
    return median_ticks(contenders, rounds);
}

std::vector<double> time_decoding(const std::vector<Module> &modules, size_t d, size_t t,
                                  int rounds) {
    const bundle_api &api = modules.at(0).api();
    std::mt19937 random(1);
    std::vector<Problem> problems;
    while (problems.size() < kVartimeInputs) {
        problems.emplace_back(api, d, t, random);
    }

    Bytes e(2 * api.poly_size);
    // One contender for each input: a call for all would be long enough to meet interrupts.
    std::vector<Contender> contenders;
    std::vector<size_t> inputs_of_each;
    for (const auto &[name, inputs] :
         {std::pair<std::string, size_t>{"decode", 1}, {"decode_vartime", kVartimeInputs}}) {
        for (const Module &module : modules) {
            auto *decode = module.function<Decode>(name);
            inputs_of_each.push_back(inputs);
            for (size_t i = 0; i < problems.size(); ++i) {
                const auto call = [decode, &e, &each = problems[i]] {
                    return decode(e.data(), each.syndrome.data(), each.h[0].data(),
                                  each.h[1].data());
                };
                require(call() == 0, name + " decodes every syndrome");
                if (i < inputs) {
                    contenders.push_back(contender(call));
                }
            }
        }
    }

    const std::vector<double> ticks = median_ticks(contenders, rounds);
    std::vector<double> means;
    const double *next = ticks.data();
    for (const size_t inputs : inputs_of_each) {
        means.push_back(std::accumulate(next, next + inputs, 0.0) / static_cast<double>(inputs));
        next += inputs;
    }
    return means;
}

}  // namespace

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const int rounds = std::stoi(arguments.at(0));
    const size_t d = std::stoul(arguments.at(2));
    const size_t weight = std::stoul(arguments.at(4));
    std::vector<Module> modules;
    for (size_t i = 5; i < arguments.size(); ++i) {
        if (modules.emplace_back(arguments[i]).api().use_target(arguments[1].c_str()) != 0) {
            return 0;
        }
    }
    for (const double ticks : arguments[3] == "count"
                                  ? time_counting(modules.at(0), d, weight, rounds)
                                  : time_decoding(modules, d, weight, rounds)) {
        std::printf("%.0f\n", ticks);
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "counting: %s\n", error.what());
    return 1;
}
