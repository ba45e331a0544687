#include "peer.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#define DECLARE_LEVEL(level)                                                        \
    int OQS_KEM_bike_##level##_keypair(uint8_t *, uint8_t *);                       \
    int OQS_KEM_bike_##level##_encaps(uint8_t *, uint8_t *, const uint8_t *);       \
    int OQS_KEM_bike_##level##_decaps(uint8_t *, const uint8_t *, const uint8_t *); \
    void OQS_KEM_bike_##level##_gf2x_mod_mul(void *, const void *, const void *);   \
    void OQS_KEM_bike_##level##_gf2x_mod_inv(void *, const void *);                 \
    void OQS_KEM_bike_##level##_gf2x_mul_base_port();                               \
    void OQS_KEM_bike_##level##_gf2x_mul_base_pclmul();                             \
    void OQS_KEM_bike_##level##_gf2x_mul_base_vpclmul();                            \
    void OQS_KEM_bike_##level##_karatzuba_add1_port();                              \
    void OQS_KEM_bike_##level##_karatzuba_add1_avx2();                              \
    void OQS_KEM_bike_##level##_karatzuba_add1_avx512();

// clang-format off
#define RING(level, r)                                                   \
    Ring{r,                                                              \
         OQS_KEM_bike_##level##_gf2x_mod_mul,                            \
         OQS_KEM_bike_##level##_gf2x_mod_inv,                            \
         {{"portable", OQS_KEM_bike_##level##_gf2x_mul_base_port},       \
          {"PCLMUL", OQS_KEM_bike_##level##_gf2x_mul_base_pclmul},       \
          {"VPCLMULQDQ", OQS_KEM_bike_##level##_gf2x_mul_base_vpclmul}}, \
         {{"portable", OQS_KEM_bike_##level##_karatzuba_add1_port},      \
          {"AVX2", OQS_KEM_bike_##level##_karatzuba_add1_avx2},          \
          {"AVX-512", OQS_KEM_bike_##level##_karatzuba_add1_avx512}}}

#define KEM(level, r, d, t)             \
    Kem{r, d, t,                        \
        OQS_KEM_bike_##level##_keypair, \
        OQS_KEM_bike_##level##_encaps,  \
        OQS_KEM_bike_##level##_decaps}
// clang-format on

namespace {

// Values of OQS_CPU_EXT in the pinned version. Were they wrong, require_path would throw.
constexpr int kExtensionAvx512 = 5;
constexpr int kExtensionVpclmulqdq = 9;

bool hide_avx512 = false;

}  // namespace

// Declared here because liboqs installs no header for the ring, and so that lint needs none.
extern "C" {
void OQS_init();
const char *OQS_version();
void OQS_randombytes_custom_algorithm(void (*)(uint8_t *, size_t));
DECLARE_LEVEL(l1)
DECLARE_LEVEL(l3)
DECLARE_LEVEL(l5)

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names.
int __real_OQS_CPU_has_extension(int extension);

int __wrap_OQS_CPU_has_extension(int extension) {
    if (hide_avx512 && (extension == kExtensionAvx512 || extension == kExtensionVpclmulqdq)) {
        return 0;
    }
    return __real_OQS_CPU_has_extension(extension);
}
// NOLINTEND(bugprone-reserved-identifier)
}

namespace peer {
namespace {

std::string name(Path path) {
    return path == Path::kAvx512 ? "AVX-512+VPCLMULQDQ" : "AVX2+PCLMUL";
}

void cheap_random_bytes(uint8_t *out, size_t size) {
    static uint64_t state = 1;
    std::generate_n(out, size, [] {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<uint8_t>(state >> 56);
    });
}

}  // namespace

void initialise() {
    OQS_init();
    take_random_bytes_from(cheap_random_bytes);
}

std::string version() {
    return OQS_version();
}

const Ring *ring(size_t r) {
    static const std::vector<Ring> rings = {RING(l1, 12323), RING(l3, 24659), RING(l5, 40973)};
    const auto found =
        std::find_if(rings.begin(), rings.end(), [r](const Ring &ring) { return ring.r == r; });
    return found != rings.end() ? &*found : nullptr;
}

const Kem *kem(size_t r, size_t d, size_t t) {
    static const std::vector<Kem> kems = {KEM(l1, 12323, 71, 134), KEM(l3, 24659, 103, 199),
                                          KEM(l5, 40973, 137, 264)};
    const auto found = std::find_if(kems.begin(), kems.end(), [=](const Kem &kem) {
        return kem.r == r && kem.d == d && kem.t == t;
    });
    return found != kems.end() ? &*found : nullptr;
}

void take_random_bytes_from(void (*fill)(uint8_t *out, size_t size)) {
    OQS_randombytes_custom_algorithm(fill);
}

void select(Path path) {
    hide_avx512 = path == Path::kAvx2;
}

std::string describe(Path path) {
    const bool forced = path == Path::kAvx2 && __real_OQS_CPU_has_extension(kExtensionAvx512) != 0;
    return name(path) + (forced ? " (forced)" : "");
}

void require_path(const Ring &ring, Path path, const std::function<void()> &call) {
    select(path);
    const std::string seen =
        first_landmark(call, ring.adders) + "+" + first_landmark(call, ring.multipliers);
    if (seen != name(path)) {
        throw std::runtime_error("liboqs took its " + seen + " path, not " + name(path));
    }
}

}  // namespace peer
