// Prints one row of the samplers' speed table. bench/samplers calls it:
//
//     table ROUNDS ROW MODULE TARGET...
#include <cstdio>
#include <map>

#include "../peer.h"
#include "sampler_races.h"
#include "symmetric_races.h"

namespace {

const std::map<std::string, RaceMaker> kRows = {
    {"sort", sort_races},
    {"repeated-and", repeated_and_races},
    {"pool-halving", pool_halving_races},
    {"bike-error", bike_error_races},
    {"uniform", uniform_races},
    {"ml-kem", ml_kem_races},
    {"keccak", keccak_races},
    {"aes", aes_races},
    {"parallel-hash", parallel_hash_races},
};

void report(const Race &race, const Entrant &entrant, int rounds) {
    const Contender ours = {[&entrant] { entrant.select(); }, race.ours};
    const std::vector<double> ticks = median_ticks({ours, race.baseline}, rounds);
    const double ratio = ticks[1] / ticks[0];
    std::printf("%-34s %-13s %8.0f %8.0f %6.2fx ", race.label.c_str(), entrant.target.c_str(),
                ticks[0], ticks[1], ratio);
    if (race.goal > 0) {
        std::printf("%4.1fx %-6s", race.goal, ratio >= race.goal ? "met" : "missed");
    } else {
        std::printf("%12s", "");
    }
    std::printf(" %s\n", race.baseline_path.c_str());
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::string &row = arguments.at(1);
    const Module module(arguments.at(2));
    const auto memory = std::make_unique<Memory>();
    peer::initialise();
    for (size_t i = 3; i < arguments.size(); ++i) {
        const Entrant entrant = {module, arguments[i], *memory};
        if (module.api().use_target(entrant.target.c_str()) != 0) {
            std::printf("%-34s %-13s not run\n", row.c_str(), entrant.target.c_str());
            continue;
        }
        for (const Race &race : kRows.at(row)(entrant)) {
            report(race, entrant, std::stoi(arguments[0]));
        }
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "table: %s\n", error.what());
    return 1;
}
