// fuzzer --harness=encaps|decaps|samplers --module=FILE... [libFuzzer's options and folders]
#include <array>
#include <deque>
#include <iostream>
#include <map>

#include "harnesses.h"
#include "host.h"
#include "stack.h"
#include "subject.h"

namespace {

[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] std::array<uint8_t, 1 << 14> measures;

std::function<void(const Module &, Input)> harness;
std::deque<Module> modules;

std::optional<std::string> value_of(const std::string &option, const std::string &argument) {
    if (argument.rfind(option, 0) != 0) {
        return std::nullopt;
    }
    return argument.substr(option.size());
}

void read_argument(const std::string &argument) {
    const std::map<std::string, decltype(harness)> harnesses = {
        {"encaps", fuzz_encaps}, {"decaps", fuzz_decaps}, {"samplers", fuzz_samplers}};
    if (const auto name = value_of("--harness=", argument); name && harnesses.count(*name) != 0) {
        harness = harnesses.at(*name);
    }
    if (const auto file = value_of("--module=", argument)) {
        const bundle_api &api = modules.emplace_back(*file).api();
        std::cerr << *file << " runs on " << testing::PrintToString(usable_targets(api)) << '\n';
    }
}

}  // namespace

// It stands in for harness/main.cc. The models ask it whether the parameters are a user's.
const Subject &subject() {
    static const Subject any = {"", "", "", true};
    return any;
}

void require_on_each_target(const Module &module,
                            const std::function<testing::AssertionResult()> &check) {
    const bundle_api &api = module.api();
    for (const std::string &target : usable_targets(api)) {
        on_target(api, target, [&] {
            if (const testing::AssertionResult result = check(); !result) {
                std::cerr << "differs from the reference on " << api.target()
                          << (api.assembly ? "" : " in C") << ": " << result.message() << '\n';
                std::abort();
            }
        });
    }
}

void require_on_each_target(const Module &module, const Calls &calls, const Placement &placement) {
    for (const Call &call : calls) {
        PlacedCall placed(call, placement);
        require_on_each_target(module, [&] {
            placed.load(call);
            dirty_the_stack(placement.dirt);
            placed.invoke();
            return placed.did_as_expected();
        });
    }
}

void note_measure(size_t measure, size_t value) {
    constexpr size_t values = 64;
    measures[(measure * values + std::min(value, values - 1)) % measures.size()] = 1;
}

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) try {
    std::for_each(*argv + 1, *argv + *argc, read_argument);
    if (!harness || modules.empty()) {
        throw std::invalid_argument("give --harness=encaps|decaps|samplers and --module=FILE");
    }
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    std::_Exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (const Module &module : modules) {
        harness(module, {data, size});
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
