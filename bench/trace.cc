#include "trace.h"

#include <ucontext.h>

#include <atomic>
#include <csignal>

namespace {

constexpr greg_t kTrapFlag = 0x100;

std::atomic<const std::vector<Landmark> *> watched;
std::atomic<const Landmark *> reached;

// Runs after each instruction, for as long as it leaves the processor's trap flag set.
void on_step(int /*signal*/, siginfo_t * /*info*/, void *context) {
    greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
    registers[REG_EFL] &= ~kTrapFlag;
    const std::vector<Landmark> *landmarks = watched;
    if (landmarks == nullptr) {
        return;
    }
    for (const Landmark &landmark : *landmarks) {
        if (registers[REG_RIP] == reinterpret_cast<greg_t>(landmark.function)) {
            reached = &landmark;
            return;
        }
    }
    registers[REG_EFL] |= kTrapFlag;
}

}  // namespace

std::string first_landmark(const std::function<void()> &call,
                           const std::vector<Landmark> &landmarks) {
    struct sigaction stepping = {};
    struct sigaction before = {};
    stepping.sa_sigaction = on_step;
    stepping.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &stepping, &before);

    reached = nullptr;
    watched = &landmarks;
    std::raise(SIGTRAP);
    call();
    watched = nullptr;

    sigaction(SIGTRAP, &before, nullptr);
    const Landmark *landmark = reached;
    return landmark != nullptr ? landmark->name : "none";
}
