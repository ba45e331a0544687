// The register of symmetric functions. Those that a bundle has are tested on every target.
#ifndef FWGEN_TESTS_SYMMETRIC_FUNCTIONS_H
#define FWGEN_TESTS_SYMMETRIC_FUNCTIONS_H

#include <string>
#include <vector>

using Names = std::vector<std::string>;

inline const Names kShakes = {"shake128", "shake256", "shake128_x4", "shake256_x4"};
inline const Names kSha3s = {"sha3_256",    "sha3_384",    "sha3_512",
                             "sha3_256_x4", "sha3_384_x4", "sha3_512_x4"};
inline const Names kParallelHashes = {"parallel_sha256", "parallel_sha384"};
inline const Names kCounterHashes = {"sha256_ctr"};
inline const Names kAesInits = {"aes256_ctr_init", "aes256_ctr_init_hashed"};
inline const Names kRandomStrings = {"random_string", "random_string_odd"};

Names symmetric_functions();

// Those of the names that the module under test lists.
Names listed(const Names &names);

#endif
