// Boolean shares, one after the other, and the generators that a masked function takes.
#ifndef FWGEN_TESTS_MASKED_SHARES_H
#define FWGEN_TESTS_MASKED_SHARES_H

#include <deque>
#include <random>

#include "reference/bytes.h"
#include "signatures.h"

reference::Bytes split(const reference::Bytes &value, size_t shares, std::mt19937 &random);
reference::Bytes share_of(const reference::Bytes &all, size_t shares, size_t share);
reference::Bytes combined(const reference::Bytes &all, size_t shares);

// Seeded masks, which fail from a chosen request on. Filling calls nothing, so that what it leaves
// on the stack is small.
class Masks {
  public:
    explicit Masks(uint64_t seed, size_t good_requests = SIZE_MAX)
        : state_(seed), good_requests_(good_requests) {}
    Masks(const Masks &) = delete;
    Masks &operator=(const Masks &) = delete;

    const Rng *rng() const { return &rng_; }
    size_t requests() const { return requests_; }
    size_t bytes() const { return bytes_; }

  private:
    static int fill(void *state, uint8_t *out, size_t size);

    uint64_t state_;
    size_t good_requests_;
    size_t requests_ = 0;
    size_t bytes_ = 0;
    Rng rng_ = {fill, this};
};

// Generators whose XOR is one other generator. When that fails, a single one of them does.
class Coins {
  public:
    Coins(const Rng &whole, size_t shares, size_t seed);
    Coins(const Coins &) = delete;
    Coins &operator=(const Coins &) = delete;

    const Rng *rngs() const { return rngs_.data(); }

    // Whether each got the same requests, and none was asked again after a failure.
    bool were_read_alike() const;

  private:
    struct Request {
        reference::Bytes shares;
        int result;
    };
    struct Reader {
        Coins &coins;
        size_t share;
        size_t requests;
    };

    static int fill(void *state, uint8_t *out, size_t size);

    Rng whole_;
    std::mt19937 random_;
    size_t failing_share_;
    std::vector<Request> requests_;
    std::deque<Reader> readers_;
    std::vector<Rng> rngs_;
    bool failed_ = false;
    bool misused_ = false;
};

#endif
