// Times one task on several builds and targets, and in liboqs, side by side.
#ifndef FWGEN_BENCH_COMPARISON_H
#define FWGEN_BENCH_COMPARISON_H

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "module.h"
#include "peer.h"
#include "timing.h"

using Call = std::function<void()>;

struct Build {
    std::string label;
    Module module;
};

// Every call must leave the same `size` bytes at `out`.
struct Task {
    std::string name;
    std::function<Call(const Module &)> ours;  // gives an empty call if the bundle lacks it
    Call theirs;                               // empty if liboqs has nothing to compare
    uint8_t *out;
    size_t size;
};

std::vector<std::string> split(const std::string &list);

// From LABEL MODULE [LABEL MODULE]..., which starts at `first`.
std::vector<Build> load_builds(const std::vector<std::string> &arguments, size_t first);

// Throws if the bundle cannot use the target.
void use_target(const Module &module, const std::string &target);

class Comparison {
  public:
    // All the builds have the same r. An x86 target meets liboqs's path of the same age, and the
    // portable one meets `portable_rival`: nothing is compared with liboqs's portable code.
    Comparison(std::vector<Build> builds, std::vector<std::string> targets,
               std::optional<peer::Path> portable_rival);

    const Module &first_module() const { return builds_.at(0).module; }
    size_t r() const { return first_module().api().r; }

    void print_heading() const;
    void run(const Task &task, int rounds) const;

  private:
    struct Row {
        std::string label;
        std::string path;
        Contender contender;
        std::optional<peer::Path> rival;
    };

    std::optional<peer::Path> rival_of(const std::string &target) const;
    std::vector<Row> our_rows(const Task &task) const;
    std::map<peer::Path, size_t> add_peer_rows(const Call &call, std::vector<Row> &rows) const;
    static void require_equal_outputs(const std::vector<Row> &rows, const Task &task);

    std::vector<Build> builds_;
    std::vector<std::string> targets_;
    std::optional<peer::Path> portable_rival_;
};

#endif
