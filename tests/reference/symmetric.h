// The symmetric functions, on top of OpenSSL, which shares nothing with the generator.
#ifndef FWGEN_REFERENCE_SYMMETRIC_H
#define FWGEN_REFERENCE_SYMMETRIC_H

#include <optional>
#include <string>

#include "bytes.h"

namespace reference {

// The algorithms have OpenSSL's names, such as SHA3-256 and SHAKE128.
Bytes hash(const std::string &algorithm, const Bytes &message);
Bytes shake(const std::string &algorithm, const Bytes &message, size_t size);

// Encrypts each 16 bytes by themselves.
Bytes aes256_blocks(const Bytes &key, Bytes blocks);

enum class Counter { kLittleEndian, kBigEndian };

Bytes aes256_ctr(const Bytes &key, size_t size, Counter order = Counter::kLittleEndian);
Bytes sha256_ctr(const Bytes &seed, size_t size);

// The first bytes of a stream, named as a parameter file's `prf` is.
Bytes prf(const std::string &name, const Bytes &seed, size_t size);

// Cuts ceil(bits / 8) bytes of a stream down to a string.
Bytes random_string(Bytes bytes, size_t bits, bool odd);

// Over SHA256 or SHA384. Nothing if the message is too short.
std::optional<Bytes> parallel_hash(const std::string &algorithm, const Bytes &message);

}  // namespace reference

#endif
