// Times one kernel of several builds and targets, and liboqs's, side by side. bench/run calls it:
//
//     compare ROUNDS K KERNEL,... TARGET,... LABEL MODULE [LABEL MODULE]...
//
// All the modules have the same r.
#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "module.h"
#include "peer.h"
#include "timing.h"

namespace {

// Holds an element of the largest ring, with any padding.
struct alignas(64) Buffer {
    std::array<uint8_t, 65536> bytes{};
};

// Every contender reads and writes these same addresses.
struct Operands {
    Buffer a;
    Buffer b;
    Buffer out;
    uint32_t k = 0;
};

struct Build {
    std::string label;
    Module module;
};

struct Row {
    std::string label;
    std::string path;
    Contender contender;
    std::optional<peer::Path> rival;
};

using Call = std::function<void()>;

std::vector<std::string> split(const std::string &list) {
    std::vector<std::string> items;
    std::istringstream stream(list);
    for (std::string item; std::getline(stream, item, ',');) {
        items.push_back(item);
    }
    return items;
}

// Of odd weight, which makes it invertible when 2 is primitive modulo r.
void fill_randomly(Buffer &poly, size_t r, std::mt19937 &random) {
    unsigned parity = 0;
    for (size_t i = 1; i < r; ++i) {
        const unsigned bit = random() & 1U;
        poly.bytes.at(i / 8) |= static_cast<uint8_t>(bit << (i % 8));
        parity ^= bit;
    }
    poly.bytes[0] |= static_cast<uint8_t>(parity ^ 1U);
}

// Empty if the bundle lacks the kernel.
Call our_call(const bundle_api &api, const std::string &kernel, Operands &operands) {
    uint8_t *out = operands.out.bytes.data();
    const uint8_t *a = operands.a.bytes.data();
    const uint8_t *b = operands.b.bytes.data();
    const uint32_t k = operands.k;
    const std::map<std::string, Call> calls = {
        {"from_bytes", [=, &api] { api.poly_from_bytes(out, a); }},
        {"to_bytes", [=, &api] { api.poly_to_bytes(out, a); }},
        {"add", [=, &api] { api.poly_add(out, a, b); }},
        {"weight", [=, &api] { *out = static_cast<uint8_t>(api.poly_weight(a)); }},
        {"sqr", [=, &api] { api.poly_sqr(out, a); }},
        {"sqr_k", [=, &api] { api.poly_sqr_k(out, a, k); }},
        {"mul", [=, &api] { api.poly_mul(out, a, b); }},
        {"inv", api.poly_inv != nullptr ? Call([=, &api] { api.poly_inv(out, a); }) : Call()},
    };
    return calls.at(kernel);
}

// Empty if liboqs has nothing to compare.
Call peer_call(const peer::Ring *ring, const std::string &kernel, Operands &operands) {
    uint8_t *out = operands.out.bytes.data();
    const uint8_t *a = operands.a.bytes.data();
    const uint8_t *b = operands.b.bytes.data();
    if (ring != nullptr && kernel == "mul") {
        return [=] { ring->mul(out, a, b); };
    }
    if (ring != nullptr && kernel == "inv") {
        return [=] { ring->inv(out, a); };
    }
    return {};
}

// liboqs's path of the same age. Nothing is compared with its portable code.
std::optional<peer::Path> rival_of(const std::string &target) {
    if (target == "portable") {
        return std::nullopt;
    }
    return target == "avx512" ? peer::Path::kAvx512 : peer::Path::kAvx2;
}

void use_target(const bundle_api &api, const std::string &target) {
    if (api.use_target(target.c_str()) != 0 || target != api.target()) {
        throw std::runtime_error(target + " was asked for, but " + api.target() + " is in use");
    }
}

void require_equal_outputs(const std::vector<Row> &rows, size_t size, Buffer &out) {
    std::vector<uint8_t> first;
    for (const Row &row : rows) {
        out.bytes.fill(0);
        row.contender.select();
        row.contender.call();
        if (first.empty()) {
            first.assign(out.bytes.data(), out.bytes.data() + size);
        }
        if (!std::equal(first.begin(), first.end(), out.bytes.begin())) {
            throw std::runtime_error("the output of " + row.label + " on " + row.path +
                                     " differs from that of " + rows[0].label + " on " +
                                     rows[0].path);
        }
    }
}

class Comparison {
  public:
    Comparison(std::vector<Build> builds, std::vector<std::string> targets, uint32_t k)
        : builds_(std::move(builds)),
          targets_(std::move(targets)),
          r_(builds_.at(0).module.api().r) {
        std::mt19937 random(1);
        fill_randomly(operands_->a, r_, random);
        fill_randomly(operands_->b, r_, random);
        operands_->k = k;
    }

    void print_heading() const {
        std::printf("\nr = %zu, against liboqs %s\n", r_, peer::version().c_str());
        for (const Build &build : builds_) {
            for (const std::string &target : targets_) {
                if (build.module.api().use_target(target.c_str()) != 0) {
                    std::printf("%s on %s: not run\n", build.label.c_str(), target.c_str());
                }
            }
        }
        std::printf("%-11s %-22s %-13s %10s %10s %7s  %s\n", "kernel", "bundle", "target", "ticks",
                    "liboqs", "ratio", "liboqs's path");
    }

    void run(const std::string &kernel, int rounds) {
        std::vector<Row> rows = our_rows(kernel);
        const size_t ours = rows.size();
        const std::map<peer::Path, size_t> peer_row = add_peer_rows(kernel, rows);
        require_equal_outputs(rows, (r_ + 7) / 8, operands_->out);

        std::vector<Contender> contenders(rows.size());
        std::transform(rows.begin(), rows.end(), contenders.begin(),
                       [](const Row &row) { return row.contender; });
        const std::vector<double> ticks = median_ticks(contenders, rounds);

        for (size_t i = 0; i < ours; ++i) {
            std::printf("%-11s %-22s %-13s %10.0f", kernel.c_str(), rows[i].label.c_str(),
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

  private:
    std::vector<Row> our_rows(const std::string &kernel) {
        std::vector<Row> rows;
        for (const std::string &target : targets_) {
            for (const Build &build : builds_) {
                const bundle_api &api = build.module.api();
                const Call call = our_call(api, kernel, *operands_);
                if (call && api.use_target(target.c_str()) == 0) {
                    const Call select = [&api, target] { use_target(api, target); };
                    rows.push_back({build.label, target, {select, call}, rival_of(target)});
                }
            }
        }
        return rows;
    }

    // Appends a row for each path that one of ours is paired with, and says where it is.
    std::map<peer::Path, size_t> add_peer_rows(const std::string &kernel, std::vector<Row> &rows) {
        std::map<peer::Path, size_t> positions;
        const peer::Ring *ring = peer::ring(r_);
        const Call call = peer_call(ring, kernel, *operands_);
        const size_t ours = rows.size();
        for (size_t i = 0; call && i < ours; ++i) {
            const std::optional<peer::Path> path = rows[i].rival;
            if (path && positions.emplace(*path, rows.size()).second) {
                peer::require_path(*ring, *path, call);
                const Call select = [path] { peer::select(*path); };
                rows.push_back({"liboqs", peer::describe(*path), {select, call}, std::nullopt});
            }
        }
        return positions;
    }

    std::vector<Build> builds_;
    std::vector<std::string> targets_;
    size_t r_;
    std::unique_ptr<Operands> operands_ = std::make_unique<Operands>();
};

}  // namespace

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    std::vector<Build> builds;
    for (size_t i = 4; i < arguments.size(); i += 2) {
        builds.push_back({arguments[i], Module(arguments.at(i + 1))});
    }

    peer::initialise();
    const auto k = static_cast<uint32_t>(std::stoul(arguments.at(1)));
    Comparison comparison(std::move(builds), split(arguments.at(3)), k);
    comparison.print_heading();
    for (const std::string &kernel : split(arguments.at(2))) {
        comparison.run(kernel, std::stoi(arguments.at(0)));
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "compare: %s\n", error.what());
    return 1;
}
