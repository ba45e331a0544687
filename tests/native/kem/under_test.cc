#include "under_test.h"

#include <array>
#include <cstring>

#include "bike_keys.h"
#include "host.h"
#include "signatures.h"

using reference::Bytes;
using reference::Drbg;

namespace {

// A generator's state is an operand, so that its requests are checked as any output is.
struct Recording {
    std::array<uint8_t, 64> bytes;
    size_t good_requests;
    int64_t result;
    size_t requests;
    size_t requested_bytes;
    size_t last_size;
};

Bytes recording_of(const Randomness &randomness, const std::vector<size_t> &requests) {
    Recording recording = {{}, randomness.good_requests, randomness.result, 0, 0, 0};
    std::copy(randomness.bytes.begin(), randomness.bytes.end(), recording.bytes.begin());
    for (const size_t size : requests) {
        Bytes ignored(size);
        if (replay_request(&recording, ignored.data(), size) != 0) {
            break;
        }
    }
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

std::string preparer_of(Half half) {
    return half == Half::kPublic ? "prepare_public_key" : "prepare_secret_key";
}

// Every argument of these functions is a pointer.
std::function<int64_t(const Addresses &)> with_pointers(const Module &module,
                                                        const std::string &name, size_t count) {
    if (count == 1) {
        auto *function = module.function<int(void *)>(name);
        return [=](const Addresses &a) { return function(a[0]); };
    }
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

// It has next to no frame, and writes even when it fails, as a real generator may.
int replay_request(void *state, uint8_t *out, size_t size) {
    auto *recording = static_cast<Recording *>(state);
    const size_t start = std::min(recording->requested_bytes, recording->bytes.size());
    std::memcpy(out, recording->bytes.data() + start,
                std::min(size, recording->bytes.size() - start));
    recording->requested_bytes += size;
    recording->last_size = size;
    return recording->requests++ < recording->good_requests ? 0
                                                            : static_cast<int>(recording->result);
}

std::vector<std::string> kem_functions(const bundle_api &api) {
    if (api.kem.revision == nullptr) {
        return {};
    }
    std::vector<std::string> names = {
        "keypair",         "keypair_seeded",         "encaps",           "encaps_seeded",
        "decaps",          "prepare_secret_key",     "decaps_prepared",  "prepare_public_key",
        "encaps_prepared", "encaps_prepared_seeded", "check_public_key", "check_secret_key"};
    if (api.kem.short_secret_key_bytes != 0) {
        names.insert(names.end(), {"secret_key_to_short", "secret_key_from_short"});
    }
    for (size_t plain = names.size(); plain-- > 0;) {
        names.push_back(names[plain] + "_ws");
    }
    return names;
}

KemUnderTest::KemUnderTest(const Module &module, bool twins)
    : api(module.api()),
      model(model_of(api)),
      scheme(model->scheme()),
      module_(module),
      twins_(twins) {}

Call KemUnderTest::keypair(const Randomness &randomness, const reference::KeyPair &keys) const {
    return drawing_call("keypair",
                        {Operand::written(keys.public_key), Operand::written(keys.secret_key)},
                        randomness, scheme.keypair_requests());
}

Call KemUnderTest::keypair_seeded(const Bytes &seed, const reference::KeyPair &keys) const {
    return call_of("keypair_seeded", {Operand::written(keys.public_key),
                                      Operand::written(keys.secret_key), Operand::read(seed)});
}

Calls KemUnderTest::encaps(const Bytes &public_key, const Randomness &randomness) const {
    const reference::Requests requests = scheme.encaps_requests();
    const Bytes seed = reference::slice(randomness.bytes, 0, requests.seed_bytes);
    Calls calls;
    for (const auto &[name, operands] : encapsulations(public_key, seed)) {
        calls.push_back(drawing_call(name, operands, randomness, requests));
    }
    return calls;
}

Calls KemUnderTest::encaps_seeded(const Bytes &public_key, const Bytes &seed) const {
    Calls calls;
    for (auto [name, operands] : encapsulations(public_key, seed)) {
        operands.push_back(Operand::read(seed));
        calls.push_back(call_of(name + "_seeded", operands));
    }
    return calls;
}

Call KemUnderTest::decaps(const Bytes &ciphertext, const Bytes &secret_key,
                          const Bytes &secret) const {
    return call_of(
        "decaps", {Operand::written(secret), Operand::read(ciphertext), Operand::read(secret_key)});
}

Call KemUnderTest::decaps_prepared(const Bytes &ciphertext, const Bytes &prepared,
                                   const Bytes &secret) const {
    return call_of("decaps_prepared",
                   {Operand::written(secret), Operand::read(ciphertext),
                    Operand::read(prepared, api.kem.prepared_secret_key.alignment)});
}

Call KemUnderTest::prepare(Half half, const Bytes &key) const {
    const Bytes prepared = prepared_here(half, key);
    return call_of(preparer_of(half),
                   {Operand::written(prepared, prepared_type(half).alignment), Operand::read(key)});
}

Bytes KemUnderTest::prepared_on(const std::string &target, Half half, const Bytes &key) const {
    Bytes prepared;
    on_target(api, target, [&] { prepared = prepared_here(half, key); });
    return prepared;
}

Bytes KemUnderTest::prepared_here(Half half, const Bytes &key) const {
    auto *function = module_.function<signature::PrepareKey>(preparer_of(half));
    const PlacedBytes prepared(prepared_type(half).size, {});
    check(function(prepared.data(), key.data()));
    return prepared.bytes();
}

Call KemUnderTest::check_public_key(const Bytes &key) const {
    return check_of("check_public_key", key, scheme.is_canonical(key));
}

Call KemUnderTest::check_secret_key(const Bytes &key) const {
    return check_of("check_secret_key", key, scheme.is_sound(key));
}

Calls KemUnderTest::checks_of_altered(const Bytes &secret_key) const {
    Calls calls;
    for (const auto &[name, key] : model->damaged_keys(secret_key)) {
        calls.push_back(described(check_secret_key(key), name));
    }
    // The stride is odd, so that it meets every lane of a vector.
    for (size_t byte = 0; byte < secret_key.size(); byte += secret_key.size() / 128 | 1) {
        const Bytes key = reference::with_bit_flipped(secret_key, 8 * byte + byte % 8);
        calls.push_back(described(check_secret_key(key), "byte " + std::to_string(byte)));
    }
    return calls;
}

Call KemUnderTest::to_short(const Bytes &secret_key) const {
    const Bytes short_key = model->short_key(secret_key).value().bytes;
    return call_of("secret_key_to_short", {Operand::written(short_key), Operand::read(secret_key)});
}

Call KemUnderTest::from_short(const Bytes &short_key,
                              const std::optional<Bytes> &secret_key) const {
    const Operand out = Operand::written(secret_key.value_or(Bytes(api.kem.secret_key_bytes)));
    const Call call = call_of("secret_key_from_short", {out, Operand::read(short_key)});
    return secret_key ? call : failing_with(api.error_argument, call);
}

Calls KemUnderTest::from_damaged_short_keys(const Bytes &secret_key) const {
    const auto &bike = dynamic_cast<const reference::Bike &>(scheme);
    Calls calls;
    for (const auto &[name, key] : damaged_short_keys(bike, secret_key)) {
        calls.push_back(described(from_short(key, bike.from_short(key)), name));
    }
    return calls;
}

Bytes KemUnderTest::received(const reference::Encapsulation &sent, const Bytes &secret_key) const {
    const Bytes secret = scheme.decaps(sent.ciphertext, secret_key);
    Bytes lucky;
    if (secret != sent.shared_secret && model->depends_on_luck(sent.ciphertext, secret_key)) {
        on_target(api, "portable", [&] { lucky = as_kem().decaps(sent.ciphertext, secret_key); });
    }
    return lucky == sent.shared_secret ? lucky : secret;
}

Calls KemUnderTest::exchange(const Bytes &for_keys, const reference::KeyPair &keys,
                             const Bytes &for_encaps) const {
    const auto &[public_key, secret_key] = keys;
    const Bytes seed = reference::slice(for_encaps, 0, scheme.encaps_requests().seed_bytes);
    const reference::Encapsulation sent = scheme.encaps(public_key, seed);
    const Bytes secret = received(sent, secret_key);
    Calls calls = {
        keypair({for_keys}, keys),
        keypair_seeded(for_keys, keys),
        decaps(sent.ciphertext, secret_key, secret),
        decaps_prepared(sent.ciphertext, prepared_here(Half::kSecret, secret_key), secret),
        prepare(Half::kSecret, secret_key),
    };
    calls.push_back(prepare(Half::kPublic, public_key));
    calls.push_back(check_public_key(public_key));
    calls.push_back(check_secret_key(secret_key));
    if (api.kem.short_secret_key_bytes != 0) {
        const KemModel::ShortKey short_key = model->short_key(secret_key).value();
        calls.push_back(to_short(secret_key));
        calls.push_back(from_short(short_key.bytes, short_key.expanded));
    }
    for (const Calls &more : {encaps(public_key, {for_encaps}), encaps_seeded(public_key, seed)}) {
        calls.insert(calls.end(), more.begin(), more.end());
    }
    return calls;
}

reference::Kem KemUnderTest::as_kem() const {
    const kem_facts &sizes = api.kem;
    reference::Kem kem;
    kem.generator = scheme.generator();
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

const prepared_key_facts &KemUnderTest::prepared_type(Half half) const {
    return half == Half::kPublic ? api.kem.prepared_public_key : api.kem.prepared_secret_key;
}

std::vector<std::pair<std::string, std::vector<Operand>>> KemUnderTest::encapsulations(
    const Bytes &public_key, const Bytes &seed) const {
    const reference::Encapsulation sent = scheme.encaps(public_key, seed);
    const Operand ciphertext = Operand::written(sent.ciphertext);
    const Operand secret = Operand::written(sent.shared_secret);
    const Operand prepared = Operand::read(prepared_here(Half::kPublic, public_key),
                                           api.kem.prepared_public_key.alignment);
    return {{"encaps", {ciphertext, secret, Operand::read(public_key)}},
            {"encaps_prepared", {ciphertext, secret, prepared}}};
}

Call KemUnderTest::check_of(const std::string &name, const Bytes &key, bool passes) const {
    const Call call = call_of(name, {Operand::read(key)});
    return passes ? call : failing_with(api.error_argument, call);
}

Call KemUnderTest::call_of(const std::string &name, std::vector<Operand> operands) const {
    if (twins_) {
        operands.push_back(Operand::workspace(api.kem.workspace_bytes));
    }
    const std::string function = twins_ ? name + "_ws" : name;
    return {function, operands, with_pointers(module_, function, operands.size())};
}

Call KemUnderTest::drawing_call(const std::string &name, std::vector<Operand> operands,
                                const Randomness &randomness,
                                const reference::Requests &requests) const {
    const size_t place = operands.size();
    const bool missing = randomness.missing;
    operands.push_back(
        Operand::updated(recording_of(randomness, {}),
                         recording_of(randomness, missing ? std::vector<size_t>() : requests.sizes),
                         alignof(Recording)));
    Call call = call_of(name, operands);
    // Static, so that the stack sees no allocation, and the same addresses in every call.
    call.invoke = [place, missing, inner = call.invoke](const Addresses &a) {
        static Addresses arguments;
        static Rng rng;
        rng = {replay_request, a[place]};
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
