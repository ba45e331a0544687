// A bundle's KEM: calls of its functions in every form, with the reference's answers.
#ifndef FWGEN_TESTS_KEM_UNDER_TEST_H
#define FWGEN_TESTS_KEM_UNDER_TEST_H

#include "call.h"
#include "models.h"
#include "module.h"

// The names of the functions that kem_test.cc calls.
std::vector<std::string> kem_functions(const bundle_api &api);

// A generator that gives these bytes, and returns `result` after so many good requests.
struct Randomness {
    reference::Bytes bytes;
    int result = 0;
    size_t good_requests = 0;
    bool missing = false;  // the function gets NULL in its place
};

// Its `fill`, for the state that a call holds as an operand.
int replay_request(void *state, uint8_t *out, size_t size);

enum class Half { kPublic, kSecret };

class KemUnderTest {
  public:
    using Bytes = reference::Bytes;

    // `twins`: the functions that end in _ws.
    KemUnderTest(const Module &module, bool twins);

    // The generator must get exactly the scheme's requests, and none after one that fails.
    Call keypair(const Randomness &randomness, const reference::KeyPair &keys) const;
    Call keypair_seeded(const Bytes &seed, const reference::KeyPair &keys) const;
    // Each of these two gives a call with the key, and one with the prepared key.
    Calls encaps(const Bytes &public_key, const Randomness &randomness) const;
    Calls encaps_seeded(const Bytes &public_key, const Bytes &seed) const;
    Call decaps(const Bytes &ciphertext, const Bytes &secret_key, const Bytes &secret) const;
    Call decaps_prepared(const Bytes &ciphertext, const Bytes &prepared, const Bytes &secret) const;

    // The reference has no prepared keys: the answer is what the active target gave before.
    Call prepare(Half half, const Bytes &key) const;
    Bytes prepared_here(Half half, const Bytes &key) const;
    Bytes prepared_on(const std::string &target, Half half, const Bytes &key) const;

    Call check_public_key(const Bytes &key) const;
    Call check_secret_key(const Bytes &key) const;
    // Of the model's damaged keys, and of this one with a bit flipped in bytes all along it.
    Calls checks_of_altered(const Bytes &secret_key) const;

    // For a scheme with a short form. With no secret key, the short one must be refused.
    Call to_short(const Bytes &secret_key) const;
    Call from_short(const Bytes &short_key, const std::optional<Bytes> &secret_key) const;
    Calls from_damaged_short_keys(const Bytes &secret_key) const;  // BIKE's alone

    // What an honest ciphertext must give. Where that is a matter of luck, the portable target
    // chooses between accepting it and rejecting it.
    Bytes received(const reference::Encapsulation &sent, const Bytes &secret_key) const;

    // Every function, on one key and one ciphertext.
    Calls exchange(const Bytes &for_keys, const reference::KeyPair &keys,
                   const Bytes &for_encaps) const;

    // The plain functions. Throws if one fails.
    reference::Kem as_kem() const;

    const bundle_api &api;
    const std::unique_ptr<const KemModel> model;
    const reference::SeededKem &scheme;

  private:
    Call check_of(const std::string &name, const Bytes &key, bool passes) const;
    const prepared_key_facts &prepared_type(Half half) const;
    // The operands of an encapsulation before its randomness, by its function's name.
    std::vector<std::pair<std::string, std::vector<Operand>>> encapsulations(
        const Bytes &public_key, const Bytes &seed) const;
    Call call_of(const std::string &name, std::vector<Operand> operands) const;
    Call drawing_call(const std::string &name, std::vector<Operand> operands,
                      const Randomness &randomness, const reference::Requests &requests) const;

    const Module &module_;
    bool twins_;
};

// The same call, ending in an error and with zeros in its outputs.
Call failing_with(int error, Call call);

// A twin's call, with NULL for its workspace.
Call without_workspace(Call call);

#endif
