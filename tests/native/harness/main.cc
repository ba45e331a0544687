#include <gtest/gtest.h>

#include <fstream>
#include <iostream>

#include "host.h"
#include "subject.h"

namespace {

constexpr int kExitNotRun = 77;  // ctest's SKIP_RETURN_CODE

Subject the_subject;

bool read_subject(const std::vector<std::string> &arguments) {
    std::vector<std::string> words;
    for (const std::string &argument : arguments) {
        if (argument[0] != '-') {
            words.push_back(argument);
        }
    }
    words.resize(3);
    the_subject = {words[0], words[1], words[2], contains(arguments, "--any-parameters")};
    return !words[0].empty() && (words[1].empty() || contains(all_targets(), words[1]));
}

void record(const std::string &outcome) {
    if (!subject().record.empty()) {
        std::ofstream(subject().record) << subject().target << ' ' << outcome << '\n';
    }
}

}  // namespace

const Subject &subject() {
    return the_subject;
}

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (contains(arguments, "--host-targets")) {
        for (const std::string &target : all_targets()) {
            std::cout << (host_can_run(target) ? target + '\n' : "");
        }
        return 0;
    }
    if (!read_subject(arguments)) {
        std::cerr << "usage: " << argv[0]
                  << " MODULE [TARGET [RECORD]] [--any-parameters] [--gtest_...]\n";
        return 2;
    }
    record("failed");  // stands if a kernel crashes

    // SIMDe is compiled to the instructions of the avx2 target.
    const bool emulated = Module(subject().module).api().emulated;
    const std::string needed = emulated ? "avx2" : subject().target;
    if (!needed.empty() && !host_can_run(needed)) {
        std::cout << "not run: this CPU lacks " << needed << '\n';
        record("not-run");
        return kExitNotRun;
    }

    testing::InitGoogleTest(&argc, argv);
    if (RUN_ALL_TESTS() != 0 || testing::UnitTest::GetInstance()->successful_test_count() == 0) {
        return 1;
    }
    record(emulated ? "emulated" : "native");
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
