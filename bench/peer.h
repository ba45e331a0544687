// liboqs's BIKE and its ring arithmetic: only linked and called.
#ifndef FWGEN_BENCH_PEER_H
#define FWGEN_BENCH_PEER_H

#include <cstddef>
#include <cstdint>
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

// Each gives 0 on success.
struct Kem {
    size_t r;
    size_t d;
    size_t t;
    int (*keypair)(uint8_t *pk, uint8_t *sk);
    int (*encaps)(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
    int (*decaps)(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
};

void initialise();
std::string version();

// Null if liboqs has no such ring.
const Ring *ring(size_t r);

// Null if liboqs has no such set.
const Kem *kem(size_t r, size_t d, size_t t);

void take_random_bytes_from(void (*fill)(uint8_t *out, size_t size));

// Makes later calls take this path, by hiding newer features from liboqs.
void select(Path path);

// Says which path it is, and whether it is forced on this CPU.
std::string describe(Path path);

// Throws unless `call` is seen to enter that path's multiplier and its additions.
void require_path(const Ring &ring, Path path, const std::function<void()> &call);

}  // namespace peer

#endif
