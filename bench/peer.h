// liboqs's BIKE ring arithmetic: only linked and called.
#ifndef FWGEN_BENCH_PEER_H
#define FWGEN_BENCH_PEER_H

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "trace.h"

namespace peer {

enum class Path { kAvx2, kAvx512 };

// Operands are 64-byte aligned, and padded with zeros to as much as 8192 bytes.
struct Ring {
    size_t r;
    void (*mul)(void *out, const void *a, const void *b);
    void (*inv)(void *out, const void *a);
    std::vector<Landmark> multipliers;
    std::vector<Landmark> adders;
};

void initialise();
std::string version();

// Null if liboqs has no such ring.
const Ring *ring(size_t r);

// Makes later calls take this path, by hiding newer features from liboqs.
void select(Path path);

// Says which path it is, and whether it is forced on this CPU.
std::string describe(Path path);

// Throws unless `call` is seen to enter that path's multiplier and its additions.
void require_path(const Ring &ring, Path path, const std::function<void()> &call);

}  // namespace peer

#endif
