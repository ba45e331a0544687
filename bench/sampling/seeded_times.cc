// Times the seeded form of every sampler of some bundles, interleaved, on one target.
// Prints a sampler's name and its ticks a line. bench/sampler-times calls it:
//
//     seeded_times ROUNDS TARGET MODULE...
#include <cstdio>

#include "race.h"
#include "signatures.h"

// Timed together, because the time of one call varies with its seed.
constexpr int kCalls = 8;

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const auto memory = std::make_unique<Memory>();
    std::vector<Module> modules;
    std::vector<std::string> names;
    std::vector<Contender> contenders;
    for (size_t i = 2; i < arguments.size(); ++i) {
        const Module &module = modules.emplace_back(arguments[i]);
        Entrant{module, arguments[1], *memory}.select();
        for (const sampler_facts *facts = module.api().samplers; facts->name != nullptr; ++facts) {
            const std::string &name = names.emplace_back(facts->name);
            auto *sample = module.function<signature::SampleSeeded>("sample_" + name + "_seeded");
            const auto call = [sample, &memory, size = facts->seed_bytes] {
                return sample(memory->out.data(), memory->fresh(size));
            };
            require(call() == 0, name + " succeeds");
            contenders.push_back({[] {},
                                  [call] {
                                      for (int repeat = 0; repeat < kCalls; ++repeat) {
                                          call();
                                      }
                                  }});
        }
    }

    const std::vector<double> ticks = median_ticks(contenders, std::stoi(arguments.at(0)));
    for (size_t i = 0; i < names.size(); ++i) {
        std::printf("%s %.0f\n", names[i].c_str(), ticks[i] / kCalls);
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "seeded_times: %s\n", error.what());
    return 1;
}
