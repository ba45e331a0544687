#include "checks.h"

#include <algorithm>
#include <array>
#include <random>

#include "generator.h"
#include "placed_bytes.h"
#include "reference/fixed_weight.h"
#include "reference/string_methods.h"
#include "reference/uniform.h"
#include "reference/uniformity.h"
#include "stack.h"

using reference::Bytes;
using reference::Positions;
using reference::Sample;
using reference::Stream;
using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

namespace {

// Successive cases take the placements in turn, so this is at least their number.
size_t case_count(const SamplerUnderTest &sampler) {
    return std::clamp<size_t>(20'000 / sampler.parameters.length, 5, 60);
}

Placement nth_placement(size_t n, size_t element_size = 1) {
    const std::vector<Placement> all = placements(element_size);
    return all[n % all.size()];
}

// Calls a sampler, which must give `expected`, or zeros and `error`.
AssertionResult gives(const SamplerUnderTest &sampler, const std::function<int(uint8_t *)> &call,
                      const Sample &expected, int error, size_t turn) {
    const Placement placement = nth_placement(turn, element_size(sampler.parameters));
    const PlacedBytes out(sampler.output_size(), placement);
    dirty_the_stack(placement.dirt);
    const int result = call(out.data());
    if (result != (expected ? 0 : error)) {
        return AssertionFailure() << "the result is " << result << ", not "
                                  << (expected ? 0 : error);
    }
    return out.holds(expected.value_or(Bytes(sampler.output_size())));
}

AssertionResult same_requests(const std::vector<size_t> &made, const std::vector<size_t> &wanted) {
    if (made == wanted) {
        return AssertionSuccess();
    }
    return AssertionFailure() << "the " << made.size() << " requests are "
                              << testing::PrintToString(made) << ", not the " << wanted.size()
                              << " of " << testing::PrintToString(wanted);
}

Sample as_sample(const SamplerUnderTest &sampler, int result, const Bytes &out) {
    if (result != 0 && result != sampler.api.error_exhausted) {
        throw std::runtime_error("the result is " + std::to_string(result));
    }
    return result == 0 ? Sample(out) : std::nullopt;
}

AssertionResult converts(const std::function<signature::Convert> &convert, const PlacedBytes &in,
                         const Bytes &expected, const Placement &placement) {
    const PlacedBytes out(expected.size(), placement);
    dirty_the_stack(placement.dirt);
    convert(out.data(), in.data());
    return out.holds(expected);
}

AssertionResult parses(const SamplerUnderTest &sampler, const Bytes &bytes, size_t turn) {
    const std::vector<size_t> values = reference::parse(sampler.parameters, bytes);
    const PlacedBytes in(bytes, nth_placement(turn));
    const PlacedBytes out(sampler.output_size(), nth_placement(turn, 2));
    const size_t count = sampler.parse(out.data(), in.data(), bytes.size());
    if (count != values.size()) {
        return AssertionFailure() << bytes.size() << " bytes give " << count << " values, not "
                                  << values.size();
    }
    return out.starts_with(reference::little_endian(values, 2))
           << ", of " << bytes.size() << " bytes";
}

}  // namespace

AssertionResult matches_on(const SamplerUnderTest &sampler,
                           const std::vector<NamedSource> &sources) {
    size_t turn = 0;
    for (const auto &[name, source] : sources) {
        Stream wanted(source);
        const Sample expected = reference::sample(sampler.parameters, wanted);
        Stream stream(source);
        // Failing soon after the reference's last request ends a sampler that would run on.
        const Generator generator(stream, wanted.requests().size() + 8);
        const auto call = [&](uint8_t *out) { return sampler.sample(out, generator.rng()); };
        AssertionResult output =
            gives(sampler, call, expected, sampler.api.error_exhausted, turn++);
        AssertionResult requests = same_requests(stream.requests(), wanted.requests());
        if (!requests || !output) {
            return (requests ? output : requests) << ", on the stream \"" << name << '"';
        }
    }
    return AssertionSuccess();
}

AssertionResult matches_on_random_streams(const SamplerUnderTest &sampler) {
    return matches_on(sampler, random_sources(case_count(sampler)));
}

AssertionResult matches_on_seeds(const SamplerUnderTest &sampler) {
    for (size_t turn = 0; turn < case_count(sampler); ++turn) {
        const Bytes bytes = random_bytes(turn, sampler.facts.seed_bytes);
        const PlacedBytes seed(bytes, nth_placement(turn));
        const auto call = [&](uint8_t *out) { return sampler.sample_seeded(out, seed.data()); };
        const Sample expected = reference::sample_seeded(sampler.parameters, bytes);
        if (auto result = gives(sampler, call, expected, sampler.api.error_exhausted, turn);
            !result) {
            return result << ", from the seed " << reference::to_hex(bytes);
        }
    }
    return AssertionSuccess();
}

AssertionResult stops_when_the_generator_fails(const SamplerUnderTest &sampler) {
    constexpr size_t ends = 40;  // the middle of a longer run only repeats one loop
    const reference::Source source = random_sources(1)[0].source;
    Stream whole(source);
    reference::sample(sampler.parameters, whole);
    std::vector<size_t> wanted;
    for (const size_t size : whole.requests()) {
        const size_t good = wanted.size();
        wanted.push_back(size);
        if (good >= ends && good + ends < whole.requests().size()) {
            continue;
        }
        Stream stream(source);
        const Generator generator(stream, good, std::array{1, -1, 256, INT32_MIN}[good % 4]);
        const auto call = [&](uint8_t *out) { return sampler.sample(out, generator.rng()); };
        AssertionResult output = gives(sampler, call, std::nullopt, sampler.api.error_rng, good);
        AssertionResult requests = same_requests(stream.requests(), wanted);
        if (!requests || !output) {
            return (requests ? output : requests) << ", when request " << good << " fails";
        }
    }
    return AssertionSuccess();
}

AssertionResult refuses_a_null_generator(const SamplerUnderTest &sampler) {
    const auto call = [&](uint8_t *out) { return sampler.sample(out, nullptr); };
    return gives(sampler, call, std::nullopt, sampler.api.error_argument, 0);
}

AssertionResult leaves_no_secret_on_the_stack(const SamplerUnderTest &sampler) {
    Bytes seed(sampler.facts.seed_bytes);
    Bytes out(sampler.output_size());
    const auto call = [&] { sampler.sample_seeded(out.data(), seed.data()); };
    PrivateStack stack(call);
    call();  // one-time work, such as binding memset, is not what is compared
    Bytes first;
    for (uint8_t secret = 0; secret < 4; ++secret) {
        std::fill(seed.begin(), seed.end(), secret);
        const Bytes left = stack.run();
        if (first.empty()) {
            first = left;
        }
        if (AssertionResult same = same_stack(left, first); !same) {
            return same;
        }
    }
    return AssertionSuccess();
}

AssertionResult is_well_formed(const reference::Sampler &parameters, const Bytes &out) try {
    if (parameters.q != 0) {
        const bool reduced = parameters.reduce && parameters.standard != "newhope";
        const size_t multiple =
            reduced ? 1 : (size_t{1} << parameters.candidate_bits) / parameters.q;
        for (size_t i = 0; i < parameters.length; ++i) {
            if (reference::bit_field(out, 16 * i, 16) >= multiple * parameters.q) {
                return AssertionFailure() << "value " << i << " is out of range";
            }
        }
        return AssertionSuccess();
    }
    const reference::Coefficients vector =
        reference::decode(parameters.output, out, parameters.length);
    const auto plus = static_cast<size_t>(std::count(vector.begin(), vector.end(), 1));
    const auto minus = static_cast<size_t>(std::count(vector.begin(), vector.end(), -1));
    if (plus + minus != parameters.weight ||
        (is_ternary(parameters) && plus != parameters.plus.value_or(plus))) {
        return AssertionFailure() << plus << " coefficients are 1, and " << minus << " are -1";
    }
    return AssertionSuccess();
} catch (const std::out_of_range &error) {
    return AssertionFailure() << error.what();
}

Sample draw(const SamplerUnderTest &sampler, const Rng *rng) {
    Bytes out(sampler.output_size());
    const int result = sampler.sample(out.data(), rng);
    return as_sample(sampler, result, out);
}

Sample draw(const SamplerUnderTest &sampler, Stream &stream) {
    const Generator generator(stream);
    return draw(sampler, generator.rng());
}

Sample draw_seeded(const SamplerUnderTest &sampler, const Bytes &seed) {
    Bytes out(sampler.output_size());
    const int result = sampler.sample_seeded(out.data(), seed.data());
    return as_sample(sampler, result, out);
}

bool nearly_always_gives_up(const reference::Sampler &parameters) {
    size_t drawn = 0;
    for (size_t seed = 0; seed < 40 && drawn < 4; ++seed) {
        drawn += sample_seeded(parameters, random_bytes(seed, seed_size(parameters))) ? 1 : 0;
    }
    return drawn < 4;
}

bool can_look_uniform(const reference::Sampler &parameters) {
    return is_uniform(parameters, [&](Stream &stream) { return sample(parameters, stream); });
}

AssertionResult converts_both_ways(const SamplerUnderTest &sampler) {
    const reference::Sampler &parameters = sampler.parameters;
    std::mt19937 random(1);
    Positions all = reference::all_positions(parameters);
    for (size_t turn = 0; turn < case_count(sampler); ++turn) {
        // The lowest positions, the highest, and then random ones.
        if (turn == 1) {
            std::reverse(all.begin(), all.end());
        } else if (turn > 1) {
            std::shuffle(all.begin(), all.end(), random);
        }
        const Positions some(all.data(), all.data() + parameters.weight);
        const reference::Vector vector = reference::with_ones_at(some, parameters.length);
        const Bytes bits = encode("bits", vector);
        const Bytes ascending =
            encode("indices", reference::in_ascending_order(vector.coefficients));
        const Placement bytes = nth_placement(turn);
        const Placement words = nth_placement(turn, 4);
        if (auto result =
                converts(sampler.indices_to_bits, {encode("indices", vector), words}, bits, bytes);
            !result) {
            return result << ", from indices to bits in case " << turn;
        }
        if (auto result = converts(sampler.bits_to_indices, {bits, bytes}, ascending, words);
            !result) {
            return result << ", from bits to indices in case " << turn;
        }
    }
    return AssertionSuccess();
}

AssertionResult parses_any_size(const SamplerUnderTest &sampler) {
    const size_t enough = 4 * sampler.parameters.length + 200;
    for (size_t size = 0; size < enough; size += size < 200 ? 1 : 13) {
        // Against the guard page each time, and somewhere else too.
        for (const size_t turn : {size_t{0}, size}) {
            if (auto result = parses(sampler, random_bytes(size, size), turn); !result) {
                return result;
            }
        }
    }
    return AssertionSuccess();
}

AssertionResult parses_every_candidate(const SamplerUnderTest &sampler) {
    const bool paired = sampler.parameters.standard == "ml-kem";
    // No more than L at a time, so that none goes unread.
    const size_t batch = paired ? sampler.parameters.length / 2 : sampler.parameters.length;
    for (size_t first = 0; first < 65536; first += batch) {
        std::vector<size_t> words;
        for (size_t word = first; word < first + batch; ++word) {
            words.push_back(paired ? word % 4096 + 4096 * ((word + word / 4096) % 4096) : word);
        }
        const Bytes bytes = reference::little_endian(words, paired ? 3 : 2);
        const Bytes expected =
            reference::little_endian(reference::parse(sampler.parameters, bytes), 2);
        Bytes out(sampler.output_size());
        out.resize(2 * sampler.parse(out.data(), bytes.data(), bytes.size()));
        if (out != expected) {
            return AssertionFailure() << "the candidates from " << first << " give other values";
        }
    }
    return AssertionSuccess();
}
