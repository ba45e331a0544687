// Known answers for the QC-MDPC toolbox's symmetric functions.
#ifndef FWGEN_REFERENCE_KNOWN_SYMMETRIC_H
#define FWGEN_REFERENCE_KNOWN_SYMMETRIC_H

#include "known_samples.h"

namespace reference {

struct KnownReads {
    KnownInput seed;
    std::vector<size_t> sizes;
    std::string sha256;
};

struct KnownString {
    KnownInput seed;
    size_t bits;
    bool odd;
    std::string sha256;
};

struct KnownParallelHash {
    std::string algorithm;
    Bytes message;
    std::string digest;
};

// Checked against the BIKE code of the paper's authors.
std::vector<KnownReads> known_reads();

// The first of each is in the paper's appendices. The others come from a separate model.
std::vector<KnownString> known_strings();
std::vector<KnownParallelHash> known_parallel_hashes();

}  // namespace reference

#endif
