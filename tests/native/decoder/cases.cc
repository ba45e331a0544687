#include "cases.h"

#include <algorithm>
#include <numeric>

#include "ring_values.h"

using reference::Decoder;
using reference::Key;
using reference::Poly;
using reference::Positions;

namespace {

// Entry k is place(k) modulo r or, if that is taken, the next that is free.
Positions placed_at(size_t r, size_t d, const std::function<size_t(size_t)> &place) {
    Positions indices;
    for (size_t k = 0; k < d; ++k) {
        size_t index = place(k) % r;
        while (std::count(indices.begin(), indices.end(), index) > 0) {
            index = (index + 1) % r;
        }
        indices.push_back(index);
    }
    return indices;
}

Key random_key(const Decoder &decoder, Random &random) {
    return {random_positions(decoder.d, decoder.r, random),
            random_positions(decoder.d, decoder.r, random)};
}

Decoding of_syndrome(const std::string &description, const Decoder &decoder, const Key &key,
                     const Poly &syndrome) {
    return {description, key, decode(decoder, syndrome, key)};
}

Decoding of_error(const std::string &description, const Decoder &decoder, const Key &key,
                  const Positions &error) {
    return of_syndrome(description, decoder, key,
                       syndrome_of(decoder.r, reference::error_at(decoder.r, error), key));
}

// The weight rises after a success and falls after a failure, and so settles where decoding is
// hard.
std::optional<Decoding> search(const Decoder &decoder, size_t t,
                               const std::function<bool(const Decoding &)> &wanted) {
    Random random(1);
    const size_t step = t / 20 + 1;
    size_t weight = t;
    for (int attempt = 0; attempt < 200; ++attempt) {
        Decoding decoding = random_decoding(decoder, weight, random);
        if (wanted(decoding)) {
            return decoding;
        }
        weight = decoding.succeeds() ? std::min(weight + step, 2 * decoder.r)
                                     : std::max(weight, step + 1) - step;
    }
    return std::nullopt;
}

}  // namespace

Positions random_positions(size_t count, size_t length, Random &random) {
    Positions positions(length);
    std::iota(positions.begin(), positions.end(), 0);
    for (size_t i = 0; i < count; ++i) {
        std::swap(positions.at(i), positions[i + random() % (length - i)]);
    }
    positions.resize(count);
    return positions;
}

Poly random_poly(size_t r, Random &random) {
    return Poly::from_bytes(random_element(reference::Ring(r), random));
}

Poly all_ones(size_t r) {
    return reference::at_least(Bytes(r), 0);
}

std::vector<NamedIndices> clustered_lists(size_t r, size_t d) {
    std::vector<NamedIndices> lists;
    const auto add = [&](const std::string &name, const std::function<size_t(size_t)> &place) {
        lists.push_back({name, placed_at(r, d, place)});
    };
    add("the lowest", [](size_t k) { return k; });
    add("the highest", [r](size_t k) { return r - 1 - k; });
    add("both ends", [r](size_t k) { return k % 2 == 0 ? k / 2 : r - 1 - k / 2; });
    add("a run within a lane", [r](size_t k) { return r / 3 + k; });
    for (const size_t lanes : {8, 16}) {
        const std::string count = std::to_string(lanes);
        add("steps of r / " + count, [=](size_t k) { return k * (r / lanes); });
        add("the edges of " + count + " lanes",
            [=](size_t k) { return k % lanes * r / lanes + k / lanes + r - d / lanes / 2; });
        add("the last row of " + count + " lanes",
            [=](size_t k) { return (k % lanes + 1) * r / lanes + r - k / lanes; });
    }
    add("steps of 32", [](size_t k) { return 32 * k; });
    add("steps of 128", [](size_t k) { return 128 * k + 1; });
    add("the edges of words", [](size_t k) { return 64 * (k / 3) + 63 + k % 3; });
    add("two crowds", [r](size_t k) { return k / 2 + k % 2 * (r / 32); });
    return lists;
}

std::vector<NamedIndices> malformed_lists(size_t r, size_t d) {
    std::vector<NamedIndices> lists;
    for (const size_t value :
         {size_t{0}, r - 1, r, 2 * r, size_t{0xFFFF}, size_t{1} << 31, size_t{UINT32_MAX}}) {
        lists.push_back({"every index " + std::to_string(value), Positions(d, value)});
    }
    Random random(2);
    for (const size_t limit : {2 * r, size_t{1} << 16, size_t{1} << 32}) {
        Positions indices(d);
        std::generate(indices.begin(), indices.end(), [&] { return random() % limit; });
        indices[0] = std::max(indices[0], r);
        lists.push_back({"indices up to " + std::to_string(limit), indices});
    }
    return lists;
}

Decoding random_decoding(const Decoder &decoder, size_t weight, Random &random) {
    const Key key = random_key(decoder, random);
    weight = std::min(weight, 2 * decoder.r);
    return of_error("an error of weight " + std::to_string(weight), decoder, key,
                    random_positions(weight, 2 * decoder.r, random));
}

std::optional<Decoding> ordinary_decoding(const Decoder &decoder, size_t t) {
    return search(decoder, t, &Decoding::succeeds);
}

std::optional<Decoding> slow_decoding(const Decoder &decoder, size_t t) {
    // Work is left for the last pass or, if there are many, for the seventh.
    const size_t late = std::min<size_t>(pass_count(decoder), 7) - 1;
    return search(decoder, t, [late](const Decoding &decoding) {
        return decoding.succeeds() && decoding.estimates[late].syndrome.weight() > 0;
    });
}

std::optional<Decoding> failing_decoding(const Decoder &decoder, size_t t) {
    return search(decoder, t, std::not_fn(&Decoding::succeeds));
}

std::vector<Decoding> extreme_decodings(const Decoder &decoder) {
    const size_t r = decoder.r;
    Random random(3);
    const Key key = random_key(decoder, random);
    return {of_syndrome("a zero syndrome", decoder, key, Poly()),
            of_syndrome("a syndrome of ones", decoder, key, all_ones(r)),
            of_syndrome("a random syndrome", decoder, key, random_poly(r, random)),
            of_error("errors at the ends", decoder, key, {0, r - 1, r, 2 * r - 1})};
}

std::vector<Decoding> clustered_decodings(const Decoder &decoder, size_t t) {
    const std::vector<NamedIndices> lists = clustered_lists(decoder.r, decoder.d);
    Random random(4);
    std::vector<Decoding> decodings;
    for (size_t i = 0; i < lists.size(); i += 2) {
        const NamedIndices &other = lists[(i + 5) % lists.size()];
        decodings.push_back(of_error("a key of " + lists[i].name + " and " + other.name, decoder,
                                     {lists[i].indices, other.indices},
                                     random_positions(t, 2 * decoder.r, random)));
    }
    return decodings;
}

bool is_toy(const Decoder &decoder, size_t t) {
    return decoder.r < 500 || decoder.d * t > 2 * decoder.r;
}
