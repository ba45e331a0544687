// A bundle's KEM: calls of its functions in every form, with the reference's answers.
#ifndef FWGEN_TESTS_KEM_UNDER_TEST_H
#define FWGEN_TESTS_KEM_UNDER_TEST_H

#include "call.h"
#include "module.h"
#include "reference/bike.h"

// The names of the functions that kem_test.cc calls.
std::vector<std::string> kem_functions(const bundle_api &api);

// A generator that gives these 64 bytes, and returns `result`.
struct Randomness {
    reference::Bytes bytes;
    int result = 0;
    bool missing = false;  // the function gets NULL in its place
};

class KemUnderTest {
  public:
    using Bytes = reference::Bytes;

    // `twins`: the functions that end in _ws.
    KemUnderTest(const Module &module, bool twins);

    // The generator must get exactly one request, for 64 bytes.
    Call keypair(const Randomness &randomness, const reference::KeyPair &keys) const;
    Call keypair_seeded(const Bytes &seed, const reference::KeyPair &keys) const;
    Call encaps(const Bytes &public_key, const Randomness &randomness) const;
    Call encaps_seeded(const Bytes &public_key, const Bytes &m) const;
    Call decaps(const Bytes &ciphertext, const Bytes &secret_key, const Bytes &secret) const;
    Call decaps_prepared(const Bytes &ciphertext, const Bytes &prepared, const Bytes &secret) const;

    // The reference has no prepared keys: the answer is that of the portable target.
    Call prepare_secret_key(const Bytes &secret_key) const;
    Bytes prepared_on(const std::string &target, const Bytes &secret_key) const;

    // All seven functions in the order above, on one key and one ciphertext.
    Calls exchange(const Bytes &key_seed, const reference::KeyPair &keys,
                   const Bytes &message_seed) const;

    // The plain functions. Throws if one fails.
    reference::Kem as_kem() const;

    const bundle_api &api;
    const reference::Bike bike;

  private:
    Call call_of(const std::string &name, std::vector<Operand> operands) const;
    Call drawing_call(const std::string &name, std::vector<Operand> operands,
                      const Randomness &randomness) const;

    const Module &module_;
    bool twins_;
};

// The same call, ending in an error and with zeros in its outputs.
Call failing_with(int error, Call call);

// A twin's call, with NULL for its workspace.
Call without_workspace(Call call);

#endif
