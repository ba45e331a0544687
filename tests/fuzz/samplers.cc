// Each sampler on any stream and any seed, and its conversions or its parser.
#include "harnesses.h"
#include "reference/string_methods.h"
#include "reference/uniform.h"
#include "samplers/checks.h"

namespace {

using reference::Bytes;

// The input comes first, and then random bytes, one byte for ever, or the input again and again.
reference::Source stream_from(Input &input) {
    const size_t tail = input.below(3);
    const uint8_t byte = input.bytes(1)[0];
    const Bytes head = input.bytes(input.left());
    return [=](size_t size) {
        Bytes bytes = tail == 0 ? random_bytes(byte, size) : Bytes(size, byte);
        const size_t own = tail == 2 && !head.empty() ? size : std::min(size, head.size());
        for (size_t i = 0; i < own; ++i) {
            bytes[i] = head[i % head.size()];
        }
        return bytes;
    };
}

void on_a_stream(const Module &module, const SamplerUnderTest &sampler, size_t number,
                 Input input) {
    const reference::Source source = stream_from(input);
    reference::Stream stream(source);
    const bool gave_up = !reference::sample(sampler.parameters, stream);
    note_measure(2 * number + (gave_up ? 1 : 0), stream.requests().size());
    require_on_each_target(module, [&] {
        return matches_on(sampler, {{sampler.facts.name, source}});
    });
}

Call on_a_seed(const SamplerUnderTest &sampler, Input &input) {
    const Bytes seed = input.bytes(sampler.facts.seed_bytes);
    const reference::Sample out = reference::sample_seeded(sampler.parameters, seed);
    const size_t alignment = element_size(sampler.parameters);
    return {"sample_seeded",
            {Operand::written(out.value_or(Bytes(sampler.output_size())), alignment),
             Operand::read(seed)},
            [&](const Addresses &a) { return sampler.sample_seeded(a[0], a[1]); },
            out ? 0 : sampler.api.error_exhausted,
            sampler.facts.name};
}

Calls conversions(const SamplerUnderTest &sampler, Input &input) {
    const size_t length = sampler.parameters.length;
    reference::Positions positions = reference::all_positions(sampler.parameters);
    for (size_t i = 0; i < sampler.parameters.weight; ++i) {
        std::swap(positions[i], positions[i + input.below(length - i)]);
    }
    positions.resize(sampler.parameters.weight);
    const reference::Vector vector = reference::with_ones_at(positions, length);
    const Bytes bits = encode("bits", vector);
    const Bytes ascending = encode("indices", reference::in_ascending_order(vector.coefficients));
    const auto converting = [](const std::function<signature::Convert> &convert) {
        return [&convert](const Addresses &a) {
            convert(a[0], a[1]);
            return 0;
        };
    };
    return {{"indices_to_bits",
             {Operand::written(bits), Operand::read(encode("indices", vector), 4)},
             converting(sampler.indices_to_bits),
             0,
             sampler.facts.name},
            {"bits_to_indices",
             {Operand::written(ascending, 4), Operand::read(bits)},
             converting(sampler.bits_to_indices),
             0,
             sampler.facts.name}};
}

void parsing(const Module &module, const SamplerUnderTest &sampler, const Placement &placement,
             Input input) {
    const size_t size = input.below(4 * sampler.parameters.length + 200);
    const Bytes bytes = stream_from(input)(size);
    const std::vector<size_t> values = reference::parse(sampler.parameters, bytes);
    const PlacedBytes in(bytes, placement);
    require_on_each_target(module, [&] {
        const PlacedBytes out(sampler.output_size(), {});
        const size_t count = sampler.parse(out.data(), in.data(), size);
        if (count != values.size()) {
            return testing::AssertionFailure()
                   << sampler.facts.name << " parses " << count << " values, not " << values.size();
        }
        return out.starts_with(reference::little_endian(values, 2))
               << ", by " << sampler.facts.name;
    });
}

}  // namespace

void fuzz_samplers(const Module &module, Input input) {
    const std::vector<sampler_facts> all = samplers_of(module.api());
    const size_t number = input.below(all.size());
    const SamplerUnderTest sampler(module, all[number].name);
    const size_t form = input.below(4);
    if (form < 2) {
        on_a_stream(module, sampler, number, input);
        return;
    }
    const Placement placement = input.placement();
    if (form == 2) {
        require_on_each_target(module, {on_a_seed(sampler, input)}, placement);
    } else if (sampler.parse) {
        parsing(module, sampler, placement, input);
    } else {
        require_on_each_target(module, conversions(sampler, input), placement);
    }
}
