// Times the KEM of several builds and targets, and liboqs's, side by side. bench/kem calls it:
//
//     kem ROUNDS KERNEL,... TARGET,... D T LABEL MODULE [LABEL MODULE]...
//
// All the modules have the same r, d and t.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "../comparison.h"
#include "operands.h"
#include "signatures.h"

namespace {

using Keypair = int(uint8_t *pk, uint8_t *sk, const Rng *rng);
using Encaps = int(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const Rng *rng);
using Decaps = int(uint8_t *ss, const uint8_t *ct, const void *key);
using Prepare = int(void *key, const uint8_t *sk);

constexpr size_t kSecretBytes = 32;
constexpr size_t kMostPreparedBytes = size_t{1} << 22;

// Every request gets these bytes, so that all sides make the same key and the same ciphertext.
void fixed_bytes(uint8_t *out, size_t size) {
    static constexpr char kBytes[] =
        "Sixty-four bytes serve for a key pair, and for an encapsulation.";
    std::memcpy(out, kBytes, std::min(size, sizeof kBytes));
}

int fill(void * /*state*/, uint8_t *out, size_t size) {
    fixed_bytes(out, size);
    return 0;
}

const Rng kRng = {fill, nullptr};

// One exchange, whose values are the inputs of every task.
class Exchange {
  public:
    Exchange(const Module &module, size_t d, size_t t)
        : api_(module.api()), peer_(peer::kem(api_.r, d, t)), d_(d) {
        require(
            module.function<Keypair>("keypair")(pk_.data(), sk_.data(), &kRng) == 0 &&
                module.function<Encaps>("encaps")(ct_.data(), ss_.data(), pk_.data(), &kRng) == 0,
            "a key pair and a ciphertext can be made");
        Bytes h0(api_.poly_size);
        api_.poly_from_bytes(h0.data(), sk_.data() + 2 * d * sizeof(uint32_t));
        api_.poly_from_bytes(syndrome_.data(), ct_.data());
        api_.poly_mul(syndrome_.data(), syndrome_.data(), h0.data());
    }

    Task task(const std::string &kernel) {
        const std::map<std::string, Task (Exchange::*)()> tasks = {
            {"keypair", &Exchange::keypair}, {"encaps", &Exchange::encaps},
            {"decaps", &Exchange::decaps},   {"decaps_prepared", &Exchange::decaps_prepared},
            {"decode", &Exchange::decode},
        };
        return (this->*tasks.at(kernel))();
    }

  private:
    Call if_liboqs_has_it(const Call &call) const { return peer_ != nullptr ? call : Call(); }

    Task keypair() {
        uint8_t *pk = out_.data();
        uint8_t *sk = pk + pk_size_;
        const auto ours = [=](const Module &module) -> Call {
            return [=, call = module.function<Keypair>("keypair")] { call(pk, sk, &kRng); };
        };
        const Call theirs = if_liboqs_has_it([=] { peer_->keypair(pk, sk); });
        return {"keypair", ours, theirs, pk, pk_size_ + sk_size_};
    }

    Task encaps() {
        uint8_t *ct = out_.data();
        uint8_t *ss = ct + ct_size_;
        const uint8_t *pk = pk_.data();
        const auto ours = [=](const Module &module) -> Call {
            return [=, call = module.function<Encaps>("encaps")] { call(ct, ss, pk, &kRng); };
        };
        const Call theirs = if_liboqs_has_it([=] { peer_->encaps(ct, ss, pk); });
        return {"encaps", ours, theirs, ct, ct_size_ + kSecretBytes};
    }

    Task decaps() {
        const auto ours = [this](const Module &module) {
            return checked_decaps(module.function<Decaps>("decaps"), sk_.data());
        };
        const Call theirs =
            if_liboqs_has_it([this] { peer_->decaps(out_.data(), ct_.data(), sk_.data()); });
        return {"decaps", ours, theirs, out_.data(), kSecretBytes};
    }

    Task decaps_prepared() {
        const auto ours = [this](const Module &module) {
            uint8_t *key =
                prepared_keys_.try_emplace(&module, kMostPreparedBytes).first->second.data();
            require(module.function<Prepare>("prepare_secret_key")(key, sk_.data()) == 0,
                    "a key can be prepared");
            return checked_decaps(module.function<Decaps>("decaps_prepared"), key);
        };
        return {"decaps_prepared", ours, {}, out_.data(), kSecretBytes};
    }

    Call checked_decaps(Decaps *function, const uint8_t *key) {
        Call call = [=] { function(out_.data(), ct_.data(), key); };
        call();
        require(std::equal(ss_.data(), ss_.data() + kSecretBytes, out_.data()),
                "decapsulation gives the secret that was encapsulated");
        return call;
    }

    Task decode() {
        const auto ours = [this](const Module &module) -> Call {
            const auto *h0 = reinterpret_cast<const uint32_t *>(sk_.data());
            const auto call = [=, decode = module.function<Decode>("decode")] {
                return decode(out_.data(), syndrome_.data(), h0, h0 + d_);
            };
            require(call() == 0, "the ciphertext's syndrome is decoded");
            return call;
        };
        return {"decode", ours, {}, out_.data(), api_.poly_bytes};
    }

    const bundle_api &api_;
    const peer::Kem *peer_;
    size_t d_;
    size_t pk_size_ = api_.poly_bytes;
    size_t sk_size_ = 2 * d_ * sizeof(uint32_t) + 3 * pk_size_ + kSecretBytes;
    size_t ct_size_ = pk_size_ + kSecretBytes;
    Bytes pk_{pk_size_};
    Bytes sk_{sk_size_};
    Bytes ct_{ct_size_};
    Bytes ss_{kSecretBytes};
    Bytes syndrome_{api_.poly_size};
    Bytes out_{pk_size_ + sk_size_ + 2 * api_.poly_size};
    std::map<const Module *, Bytes> prepared_keys_;
};

}  // namespace

int main(int argc, char **argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const Comparison comparison(load_builds(arguments, 5), split(arguments.at(2)),
                                peer::Path::kAvx2);
    peer::initialise();
    peer::take_random_bytes_from(fixed_bytes);
    Exchange exchange(comparison.first_module(), std::stoul(arguments.at(3)),
                      std::stoul(arguments.at(4)));
    comparison.print_heading();
    for (const std::string &kernel : split(arguments.at(1))) {
        comparison.run(exchange.task(kernel), std::stoi(arguments.at(0)));
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "kem: %s\n", error.what());
    return 1;
}
