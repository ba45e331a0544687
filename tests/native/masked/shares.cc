#include "shares.h"

#include <algorithm>

using reference::Bytes;

Bytes split(const Bytes &value, size_t shares, std::mt19937 &random) {
    Bytes all(shares * value.size());
    std::generate(all.begin(), all.end(), [&] { return static_cast<uint8_t>(random()); });
    const Bytes error = reference::exclusive_or(combined(all, shares), value);
    std::transform(error.begin(), error.end(), all.begin(), all.begin(), std::bit_xor<>());
    return all;
}

Bytes share_of(const Bytes &all, size_t shares, size_t share) {
    const size_t size = all.size() / shares;
    return reference::slice(all, share * size, size);
}

Bytes combined(const Bytes &all, size_t shares) {
    Bytes value(all.size() / shares);
    for (size_t share = 0; share < shares; ++share) {
        value = reference::exclusive_or(value, share_of(all, shares, share));
    }
    return value;
}

int Masks::fill(void *state, uint8_t *out, size_t size) {
    Masks &self = *static_cast<Masks *>(state);
    uint64_t word = self.state_;
    for (size_t i = 0; i < size; ++i) {
        word = word * 6364136223846793005U + 1442695040888963407U;
        out[i] = static_cast<uint8_t>(word >> 56);
    }
    self.state_ = word;
    self.bytes_ += size;
    return ++self.requests_ > self.good_requests_ ? 1 : 0;
}

Coins::Coins(const Rng &whole, size_t shares, size_t seed)
    : whole_(whole), random_(seed), failing_share_(seed % shares) {
    for (size_t share = 0; share < shares; ++share) {
        readers_.push_back({*this, share, 0});
        rngs_.push_back({fill, &readers_.back()});
    }
}

bool Coins::were_read_alike() const {
    const auto kept_up = [this](const Reader &reader) {
        return reader.requests + (failed_ ? 1 : 0) >= requests_.size();
    };
    return !misused_ && std::all_of(readers_.begin(), readers_.end(), kept_up);
}

int Coins::fill(void *state, uint8_t *out, size_t size) {
    Reader &reader = *static_cast<Reader *>(state);
    Coins &self = reader.coins;
    const size_t shares = self.readers_.size();
    if (reader.requests == self.requests_.size()) {
        Bytes value(size);
        const int result = self.whole_.fill(self.whole_.state, value.data(), size);
        self.requests_.push_back({split(value, shares, self.random_), result});
    }
    const Request &request = self.requests_[reader.requests++];
    const Bytes own = share_of(request.shares, shares, reader.share);
    if (self.failed_ || own.size() != size) {
        self.misused_ = true;
        return 1;
    }
    std::copy(own.begin(), own.end(), out);
    self.failed_ = request.result != 0 && reader.share == self.failing_share_;
    return self.failed_ ? request.result : 0;
}
