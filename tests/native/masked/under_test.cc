#include "under_test.h"

#include <algorithm>

#include "host.h"
#include "reference/fixed_weight.h"
#include "reference/string_methods.h"
#include "samplers/streams.h"
#include "shares.h"

using reference::Bytes;

namespace {

constexpr Shape kFlag = {1};
constexpr Shape kNumber = {4, 4};

bool has_seeded_twin(const reference::Sampler &sampler) {
    return sampler.prf == "shake256";
}

MaskedFunction on_random_bytes(MaskedFunction function) {
    function.example = [shapes = function.inputs](size_t seed) {
        Values values;
        for (const Shape &shape : shapes) {
            values.push_back(random_bytes(4 * seed + values.size(), shape.size));
        }
        return values;
    };
    return function;
}

MaskedFunction unary(const Module &module, const std::string &name, Shape out, Shape in) {
    auto *function = module.function<signature::UnaryMasked>(name);
    const auto invoke = [function](const Addresses &at, const Rng *, const Rng *masks) {
        return function(at[0], at[1], masks);
    };
    return on_random_bytes({name, module.api().masking.shares, out, {in}, false, invoke, {}});
}

MaskedFunction on_samples(MaskedFunction function, const reference::Sampler &sampler,
                          const std::string &output) {
    function.example = [sampler, output](size_t seed) {
        std::mt19937 random(seed);
        reference::Positions positions = reference::all_positions(sampler);
        std::shuffle(positions.begin(), positions.end(), random);
        positions.resize(sampler.weight);
        return Values{encode(output, reference::with_ones_at(positions, sampler.length))};
    };
    return function;
}

void add_twins(std::vector<MaskedFunction> &all, const Module &module, const std::string &name) {
    const SamplerUnderTest plain(module, name);
    const reference::Sampler &sampler = plain.parameters;
    const Shape out = {plain.output_size(), element_size(sampler)};
    const Shape bits = {(sampler.length + 7) / 8};
    const Shape indices = {4 * sampler.weight, 4};

    const std::string twin = "sample_" + name + "_masked";
    auto *sample = module.function<signature::SampleMasked>(twin);
    const auto invoke = [sample](const Addresses &at, const Rng *coins, const Rng *masks) {
        return sample(at[0], coins, masks);
    };
    all.push_back(on_random_bytes({twin, module.api().masking.shares, out, {}, true, invoke, {}}));
    if (has_seeded_twin(sampler)) {
        all.push_back(unary(module, twin + "_seeded", out, {plain.facts.seed_bytes}));
    }
    all.push_back(on_samples(unary(module, name + "_indices_to_bits_masked", bits, indices),
                             sampler, "indices"));
    all.push_back(on_samples(unary(module, name + "_bits_to_indices_masked", indices, bits),
                             sampler, "bits"));
    all.push_back(
        on_samples(unary(module, name + "_has_weight_masked", kFlag, bits), sampler, "bits"));
}

MaskedFunction comparison(const Module &module, const std::string &name) {
    auto *function = module.function<signature::BinaryMasked>(name);
    const auto invoke = [function](const Addresses &at, const Rng *, const Rng *masks) {
        return function(at[0], at[1], at[2], masks);
    };
    const size_t shares = module.api().masking.shares;
    return on_random_bytes({name, shares, kFlag, {kNumber, kNumber}, false, invoke, {}});
}

MaskedFunction selection(const Module &module, const std::string &name) {
    auto *function = module.function<signature::SelectMasked>(name);
    const auto invoke = [function](const Addresses &at, const Rng *, const Rng *masks) {
        return function(at[0], at[1], at[2], at[3], masks);
    };
    const size_t shares = module.api().masking.shares;
    return on_random_bytes({name, shares, kNumber, {kFlag, kNumber, kNumber}, false, invoke, {}});
}

void require(bool condition, const MaskedFunction &function, const std::string &fault) {
    if (!condition) {
        throw std::runtime_error(function.name + " " + fault);
    }
}

}  // namespace

std::vector<std::string> masked_samplers(const bundle_api &api) {
    std::vector<std::string> names;
    for (const sampler_facts &facts : samplers_of(api)) {
        const reference::Sampler sampler = parameters_of(facts);
        if (api.masking.listed_order != 0 && sampler.q == 0 && sampler.standard != "ml-dsa") {
            names.emplace_back(facts.name);
        }
    }
    return names;
}

std::vector<std::string> masked_functions(const bundle_api &api) {
    if (api.masking.listed_order == 0) {
        return {};
    }
    std::vector<std::string> names = {"select_masked", "less_masked", "equal_masked"};
    for (const sampler_facts &facts : samplers_of(api)) {
        const std::string name = facts.name;
        if (!contains(masked_samplers(api), name)) {
            continue;
        }
        names.insert(names.end(), {"sample_" + name + "_masked", name + "_indices_to_bits_masked",
                                   name + "_bits_to_indices_masked", name + "_has_weight_masked"});
        if (has_seeded_twin(parameters_of(facts))) {
            names.push_back("sample_" + name + "_masked_seeded");
        }
    }
    return names;
}

MaskedFunction masked_function(const Module &module, const std::string &name) {
    std::vector<MaskedFunction> all = {selection(module, "select_masked"),
                                       comparison(module, "less_masked"),
                                       comparison(module, "equal_masked")};
    for (const std::string &sampler : masked_samplers(module.api())) {
        add_twins(all, module, sampler);
    }
    for (const MaskedFunction &function : all) {
        if (function.name == name) {
            return function;
        }
    }
    throw std::invalid_argument("no masked function is named " + name);
}

Outcome run(const MaskedFunction &function, const Values &inputs, const Rng *coins,
            const Rng *masks, size_t seed) {
    const auto placement = [seed](const Shape &shape) {
        const std::vector<Placement> all = placements(shape.alignment);
        return all[seed % all.size()];
    };
    std::mt19937 random(seed);
    std::deque<PlacedBytes> arrays;
    Addresses addresses;
    const PlacedBytes &out =
        arrays.emplace_back(function.shares * function.out.size, placement(function.out));
    addresses.push_back(out.data());
    for (size_t i = 0; i < inputs.size(); ++i) {
        const Bytes shares = split(inputs[i], function.shares, random);
        addresses.push_back(arrays.emplace_back(shares, placement(function.inputs.at(i))).data());
    }
    const Coins shared(coins != nullptr ? *coins : Rng{}, function.shares, seed);

    const int result =
        function.invoke(addresses, coins != nullptr ? shared.rngs() : nullptr, masks);
    const Bytes shares = out.bytes();
    require(out.starts_with({}), function, "wrote outside its output");
    require(shared.were_read_alike(), function, "read its coins unevenly");
    require(result == 0 || shares == Bytes(shares.size()), function, "failed and left a share");
    return {result, shares};
}

Unshared unshared(const MaskedFunction &function) {
    return [function, calls = size_t{0}](void *out, const std::vector<const void *> &in,
                                         const Rng *rng) mutable {
        Values inputs;
        for (const Shape &shape : function.inputs) {
            const auto *start = static_cast<const uint8_t *>(in.at(inputs.size()));
            inputs.emplace_back(start, start + shape.size);
        }
        const Masks masks(++calls);
        const Outcome outcome = run(function, inputs, rng, masks.rng(), calls);
        const Bytes value = combined(outcome.shares, function.shares);
        std::copy(value.begin(), value.end(), static_cast<uint8_t *>(out));
        return outcome.result;
    };
}

SamplerUnderTest through_its_twins(const Module &module, const std::string &name) {
    const auto twin = [&](const std::string &function) {
        return unshared(masked_function(module, function));
    };
    const auto conversion = [&](const std::string &function) {
        return [function, call = twin(function)](void *out, const void *in) {
            if (call(out, {in}, nullptr) != 0) {
                throw std::runtime_error(function + " failed");
            }
        };
    };
    SamplerUnderTest sampler(module, name);
    sampler.sample = [call = twin("sample_" + name + "_masked")](void *out, const Rng *rng) {
        return call(out, {}, rng);
    };
    sampler.sample_seeded = nullptr;
    if (has_seeded_twin(sampler.parameters)) {
        sampler.sample_seeded = [call = twin("sample_" + name + "_masked_seeded")](
                                    void *out, const uint8_t *seed) {
            return call(out, {seed}, nullptr);
        };
    }
    sampler.indices_to_bits = conversion(name + "_indices_to_bits_masked");
    sampler.bits_to_indices = conversion(name + "_bits_to_indices_masked");
    return sampler;
}
