// A bundle's Reed-Solomon and Reed-Muller codes: calls, with the reference's answers.
#ifndef FWGEN_TESTS_CODES_UNDER_TEST_H
#define FWGEN_TESTS_CODES_UNDER_TEST_H

#include "call.h"
#include "kernel.h"
#include "module.h"
#include "reference/hqc.h"

// The names of the functions that code_test.cc calls.
std::vector<std::string> code_functions(const bundle_api &api);

class CodesUnderTest {
  public:
    explicit CodesUnderTest(const Module &module);

    Call rs_encode(const Bytes &message) const;
    Call rm_encode(const Bytes &symbols) const;
    Call rm_decode(const Bytes &bits) const;
    // Beyond the code's reach, the answer is that of the portable target.
    Call rs_decode(const Bytes &word) const;

    // Decodings of a random codeword with so many wrong symbols: at each end, and anywhere.
    Calls rs_decodings(size_t wrong, Random &random) const;

    // Decodings of blocks that are as near to one symbol as to another.
    Calls rm_ties(Random &random) const;

    const reference::Hqc hqc;
    const reference::ReedSolomon &outer = hqc.outer;
    const reference::ReedMuller &inner = hqc.inner;

  private:
    Call call_of(const std::string &name, const Bytes &out, const Bytes &in) const;

    const Module &module_;
};

#endif
