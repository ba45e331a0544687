#include "host.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <stdexcept>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace {

#ifdef __x86_64__
bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

// Each target needs all that the one before it does.
size_t runnable_target_count() {
    unsigned unused = 0;
    unsigned basic = 0;
    unsigned extended_b = 0;
    unsigned extended_c = 0;
    __get_cpuid(1, &unused, &unused, &basic, &unused);
    __get_cpuid_count(7, 0, &unused, &extended_b, &extended_c, &unused);

    // __builtin_cpu_supports also asks whether the OS saves the registers.
    if (!__builtin_cpu_supports("avx2") || !has_all(extended_b, bit_BMI2) ||
        !has_all(basic, bit_POPCNT | bit_PCLMUL | bit_AES)) {
        return 1;
    }
    if (!has_all(extended_c, bit_VPCLMULQDQ | bit_VAES)) {
        return 2;
    }
    if (!__builtin_cpu_supports("avx512f") ||
        !has_all(extended_b, bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) ||
        !has_all(extended_c, bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VPOPCNTDQ | bit_GFNI)) {
        return 3;
    }
    return 4;
}
#else
size_t runnable_target_count() {
    return 1;
}
#endif

}  // namespace

const std::vector<std::string> &all_targets() {
    static const std::vector<std::string> targets = {"portable", "avx2", "avx2-vpclmul", "avx512"};
    return targets;
}

bool host_can_run(const std::string &target) {
    const auto first = all_targets().begin();
    const auto last = first + static_cast<std::ptrdiff_t>(runnable_target_count());
    return std::find(first, last, target) != last;
}

std::vector<std::string> usable_targets(const bundle_api &api) {
    std::vector<std::string> usable;
    for (const std::string &target : all_targets()) {
        const bool built = contains(words_of(api.listed_targets), target) &&
                           !contains(words_of(api.left_out_targets), target);
        const bool allowed = target == "portable" || api.cpu == CPU_WITH_EVERYTHING ||
                             (api.cpu == CPU_AS_IT_IS && host_can_run(target));
        if (built && allowed) {
            usable.push_back(target);
        }
    }
    return usable;
}

void on_target(const bundle_api &api, const std::string &target,
               const std::function<void()> &work) {
    const std::string in_use = api.target();
    if (api.use_target(target.c_str()) != 0) {
        throw std::runtime_error("the target " + target + " is refused");
    }
    work();
    api.use_target(in_use.c_str());
}

std::vector<std::string> words_of(const char *list) {
    std::istringstream stream(list);
    return {std::istream_iterator<std::string>(stream), {}};
}

bool contains(const std::vector<std::string> &names, const std::string &name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}
