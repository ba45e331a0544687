#include "comparison.h"

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <stdexcept>

std::vector<std::string> split(const std::string &list) {
    std::vector<std::string> items;
    std::istringstream stream(list);
    for (std::string item; std::getline(stream, item, ',');) {
        items.push_back(item);
    }
    return items;
}

std::vector<Build> load_builds(const std::vector<std::string> &arguments, size_t first) {
    std::vector<Build> builds;
    for (size_t i = first; i < arguments.size(); i += 2) {
        builds.push_back({arguments[i], Module(arguments.at(i + 1))});
    }
    return builds;
}

void use_target(const Module &module, const std::string &target) {
    const bundle_api &api = module.api();
    if (api.use_target(target.c_str()) != 0 || target != api.target()) {
        throw std::runtime_error(target + " was asked for, but " + api.target() + " is in use");
    }
}

Comparison::Comparison(std::vector<Build> builds, std::vector<std::string> targets,
                       std::optional<peer::Path> portable_rival)
    : builds_(std::move(builds)), targets_(std::move(targets)), portable_rival_(portable_rival) {}

void Comparison::print_heading() const {
    std::printf("\nr = %zu, against liboqs %s\n", r(), peer::version().c_str());
    for (const Build &build : builds_) {
        for (const std::string &target : targets_) {
            if (build.module.api().use_target(target.c_str()) != 0) {
                std::printf("%s on %s: not run\n", build.label.c_str(), target.c_str());
            }
        }
    }
    std::printf("%-15s %-22s %-13s %10s %10s %7s  %s\n", "kernel", "bundle", "target", "ticks",
                "liboqs", "ratio", "liboqs's path");
}

void Comparison::run(const Task &task, int rounds) const {
    std::vector<Row> rows = our_rows(task);
    const size_t ours = rows.size();
    const std::map<peer::Path, size_t> peer_row = add_peer_rows(task.theirs, rows);
    require_equal_outputs(rows, task);

    std::vector<Contender> contenders(rows.size());
    std::transform(rows.begin(), rows.end(), contenders.begin(),
                   [](const Row &row) { return row.contender; });
    const std::vector<double> ticks = median_ticks(contenders, rounds);

    for (size_t i = 0; i < ours; ++i) {
        std::printf("%-15s %-22s %-13s %10.0f", task.name.c_str(), rows[i].label.c_str(),
                    rows[i].path.c_str(), ticks[i]);
        if (rows[i].rival && !peer_row.empty()) {
            const size_t rival = peer_row.at(*rows[i].rival);
            std::printf(" %10.0f %6.2fx  %s", ticks[rival], ticks[rival] / ticks[i],
                        rows[rival].path.c_str());
        }
        std::printf("\n");
    }
    std::fflush(stdout);
}

std::optional<peer::Path> Comparison::rival_of(const std::string &target) const {
    if (target == "portable") {
        return portable_rival_;
    }
    return target == "avx512" ? peer::Path::kAvx512 : peer::Path::kAvx2;
}

std::vector<Comparison::Row> Comparison::our_rows(const Task &task) const {
    std::vector<Row> rows;
    for (const std::string &target : targets_) {
        for (const Build &build : builds_) {
            const Call call = task.ours(build.module);
            if (call && build.module.api().use_target(target.c_str()) == 0) {
                const Call select = [&build, target] { use_target(build.module, target); };
                rows.push_back({build.label, target, {select, call}, rival_of(target)});
            }
        }
    }
    return rows;
}

// Appends a row for each path that one of ours is paired with, and says where it is.
std::map<peer::Path, size_t> Comparison::add_peer_rows(const Call &call,
                                                       std::vector<Row> &rows) const {
    std::map<peer::Path, size_t> positions;
    const size_t ours = rows.size();
    for (size_t i = 0; call && i < ours; ++i) {
        const std::optional<peer::Path> path = rows[i].rival;
        if (path && positions.emplace(*path, rows.size()).second) {
            peer::require_path(*peer::ring(r()), *path, call);
            const Call select = [path] { peer::select(*path); };
            rows.push_back({"liboqs", peer::describe(*path), {select, call}, std::nullopt});
        }
    }
    return positions;
}

void Comparison::require_equal_outputs(const std::vector<Row> &rows, const Task &task) {
    std::vector<uint8_t> first;
    for (const Row &row : rows) {
        std::fill_n(task.out, task.size, 0);
        row.contender.select();
        row.contender.call();
        if (first.empty()) {
            first.assign(task.out, task.out + task.size);
        }
        if (!std::equal(first.begin(), first.end(), task.out)) {
            throw std::runtime_error(task.name + ": the output of " + row.label + " on " +
                                     row.path + " differs from that of " + rows[0].label + " on " +
                                     rows[0].path);
        }
    }
}
