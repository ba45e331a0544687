#include "under_test.h"

#include <array>
#include <cstring>

#include "decoder/under_test.h"
#include "signatures.h"

using reference::Bike;
using reference::Bytes;
using reference::Drbg;

namespace {

// A generator's state is an operand, so that its requests are checked as any output is.
struct Recording {
    std::array<uint8_t, Bike::kRequestBytes> bytes;
    size_t requests;
    size_t requested_bytes;
    int64_t result;
};

// It has next to no frame, and writes even when it fails, as a real generator may.
int replay(void *state, uint8_t *out, size_t size) {
    auto *recording = static_cast<Recording *>(state);
    std::memcpy(out, recording->bytes.data(), std::min(size, recording->bytes.size()));
    ++recording->requests;
    recording->requested_bytes += size;
    return static_cast<int>(recording->result);
}

Bytes recording_of(const Randomness &randomness, size_t requests) {
    Recording recording = {{}, requests, requests * Bike::kRequestBytes, randomness.result};
    std::copy_n(randomness.bytes.begin(), recording.bytes.size(), recording.bytes.begin());
    const auto *bytes = reinterpret_cast<const uint8_t *>(&recording);
    return {bytes, bytes + sizeof recording};
}

int fill_from_drbg(void *state, uint8_t *out, size_t size) {
    std::copy_n(static_cast<Drbg *>(state)->request(size).begin(), size, out);
    return 0;
}

void check(int result) {
    if (result != 0) {
        throw std::runtime_error("the result is " + std::to_string(result));
    }
}

// Every argument of these functions is a pointer.
std::function<int64_t(const Addresses &)> with_pointers(const Module &module,
                                                        const std::string &name, size_t count) {
    if (count == 2) {
        auto *function = module.function<int(void *, void *)>(name);
        return [=](const Addresses &a) { return function(a[0], a[1]); };
    }
    if (count == 3) {
        auto *function = module.function<int(void *, void *, void *)>(name);
        return [=](const Addresses &a) { return function(a[0], a[1], a[2]); };
    }
    if (count == 4) {
        auto *function = module.function<int(void *, void *, void *, void *)>(name);
        return [=](const Addresses &a) { return function(a[0], a[1], a[2], a[3]); };
    }
    auto *function = module.function<int(void *, void *, void *, void *, void *)>(name);
    return [=](const Addresses &a) { return function(a[0], a[1], a[2], a[3], a[4]); };
}

}  // namespace

std::vector<std::string> kem_functions(const bundle_api &api) {
    if (api.kem.revision == nullptr) {
        return {};
    }
    std::vector<std::string> names;
    for (const std::string name : {"keypair", "keypair_seeded", "encaps", "encaps_seeded", "decaps",
                                   "prepare_secret_key", "decaps_prepared"}) {
        names.insert(names.end(), {name, name + "_ws"});
    }
    return names;
}

KemUnderTest::KemUnderTest(const Module &module, bool twins)
    : api(module.api()), bike(decoder_of(api), api.decoder.t), module_(module), twins_(twins) {}

Call KemUnderTest::keypair(const Randomness &randomness, const reference::KeyPair &keys) const {
    return drawing_call("keypair",
                        {Operand::written(keys.public_key), Operand::written(keys.secret_key)},
                        randomness);
}

Call KemUnderTest::keypair_seeded(const Bytes &seed, const reference::KeyPair &keys) const {
    return call_of("keypair_seeded", {Operand::written(keys.public_key),
                                      Operand::written(keys.secret_key), Operand::read(seed)});
}

Call KemUnderTest::encaps(const Bytes &public_key, const Randomness &randomness) const {
    const Bytes m = reference::slice(randomness.bytes, 0, Bike::kSecretBytes);
    const std::vector<Operand> seeded = encaps_seeded(public_key, m).operands;
    return drawing_call("encaps", {seeded[0], seeded[1], seeded[2]}, randomness);
}

Call KemUnderTest::encaps_seeded(const Bytes &public_key, const Bytes &m) const {
    const auto [ciphertext, secret] = bike.encaps(public_key, m);
    return call_of("encaps_seeded", {Operand::written(ciphertext), Operand::written(secret),
                                     Operand::read(public_key), Operand::read(m)});
}

Call KemUnderTest::decaps(const Bytes &ciphertext, const Bytes &secret_key,
                          const Bytes &secret) const {
    return call_of(
        "decaps", {Operand::written(secret), Operand::read(ciphertext), Operand::read(secret_key)});
}

Call KemUnderTest::decaps_prepared(const Bytes &ciphertext, const Bytes &prepared,
                                   const Bytes &secret) const {
    return call_of("decaps_prepared", {Operand::written(secret), Operand::read(ciphertext),
                                       Operand::read(prepared, api.kem.prepared_key_alignment)});
}

Call KemUnderTest::prepare_secret_key(const Bytes &secret_key) const {
    return call_of("prepare_secret_key", {Operand::written(prepared_on("portable", secret_key),
                                                           api.kem.prepared_key_alignment),
                                          Operand::read(secret_key)});
}

Bytes KemUnderTest::prepared_on(const std::string &target, const Bytes &secret_key) const {
    const std::string in_use = api.target();
    const PlacedBytes prepared(api.kem.prepared_key_size, {});
    check(api.use_target(target.c_str()));
    check(module_.function<signature::PrepareSecretKey>("prepare_secret_key")(prepared.data(),
                                                                              secret_key.data()));
    check(api.use_target(in_use.c_str()));
    return prepared.bytes();
}

Calls KemUnderTest::exchange(const Bytes &key_seed, const reference::KeyPair &keys,
                             const Bytes &message_seed) const {
    const Bytes m = reference::slice(message_seed, 0, Bike::kSecretBytes);
    const Bytes ciphertext = bike.encaps(keys.public_key, m).ciphertext;
    const Bytes secret = bike.decaps(ciphertext, keys.secret_key);
    return {keypair({key_seed}, keys),
            keypair_seeded(key_seed, keys),
            encaps(keys.public_key, {message_seed}),
            encaps_seeded(keys.public_key, m),
            decaps(ciphertext, keys.secret_key, secret),
            decaps_prepared(ciphertext, prepared_on("portable", keys.secret_key), secret),
            prepare_secret_key(keys.secret_key)};
}

reference::Kem KemUnderTest::as_kem() const {
    const kem_facts &sizes = api.kem;
    reference::Kem kem;
    kem.keypair = [&, function = module_.function<signature::Keypair>("keypair")](Drbg &drbg) {
        reference::KeyPair keys = {Bytes(sizes.public_key_bytes), Bytes(sizes.secret_key_bytes)};
        const Rng rng = {fill_from_drbg, &drbg};
        check(function(keys.public_key.data(), keys.secret_key.data(), &rng));
        return keys;
    };
    kem.encaps = [&, function = module_.function<signature::Encaps>("encaps")](const Bytes &key,
                                                                               Drbg &drbg) {
        reference::Encapsulation sent = {Bytes(sizes.ciphertext_bytes),
                                         Bytes(sizes.shared_secret_bytes)};
        const Rng rng = {fill_from_drbg, &drbg};
        check(function(sent.ciphertext.data(), sent.shared_secret.data(), key.data(), &rng));
        return sent;
    };
    kem.decaps = [&, function = module_.function<signature::Decaps>("decaps")](
                     const Bytes &ciphertext, const Bytes &key) {
        Bytes secret(sizes.shared_secret_bytes);
        check(function(secret.data(), ciphertext.data(), key.data()));
        return secret;
    };
    return kem;
}

Call KemUnderTest::call_of(const std::string &name, std::vector<Operand> operands) const {
    if (twins_) {
        operands.push_back(Operand::workspace(api.kem.workspace_bytes));
    }
    const std::string function = twins_ ? name + "_ws" : name;
    return {function, operands, with_pointers(module_, function, operands.size())};
}

Call KemUnderTest::drawing_call(const std::string &name, std::vector<Operand> operands,
                                const Randomness &randomness) const {
    const size_t place = operands.size();
    const bool missing = randomness.missing;
    operands.push_back(Operand::updated(recording_of(randomness, 0),
                                        recording_of(randomness, missing ? 0 : 1),
                                        alignof(Recording)));
    Call call = call_of(name, operands);
    // Static, so that the stack sees no allocation, and the same addresses in every call.
    call.invoke = [place, missing, inner = call.invoke](const Addresses &a) {
        static Addresses arguments;
        static Rng rng;
        rng = {replay, a[place]};
        arguments = a;
        arguments[place] = missing ? nullptr : reinterpret_cast<uint8_t *>(&rng);
        return inner(arguments);
    };
    return call;
}

Call failing_with(int error, Call call) {
    call.result = error;
    for (Operand &operand : call.operands) {
        if (operand.use == Operand::Use::kWritten) {
            operand.after = Bytes(operand.after.size());
        }
    }
    return call;
}

Call without_workspace(Call call) {
    // Whether the generator is asked before the error is found is not stated.
    for (Operand &operand : call.operands) {
        operand.checked = operand.use != Operand::Use::kUpdated;
    }
    call.invoke = [inner = call.invoke](Addresses a) {
        a.back() = nullptr;
        return inner(a);
    };
    return call;
}
