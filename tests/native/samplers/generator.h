// A caller's generator that reads a reference stream, and fails from a chosen request on.
#ifndef FWGEN_TESTS_SAMPLERS_GENERATOR_H
#define FWGEN_TESTS_SAMPLERS_GENERATOR_H

#include "reference/stream.h"
#include "signatures.h"

class Generator {
  public:
    explicit Generator(reference::Stream &stream, size_t good_requests = SIZE_MAX, int failure = 1)
        : stream_(stream), good_requests_(good_requests), failure_(failure) {}
    Generator(const Generator &) = delete;
    Generator &operator=(const Generator &) = delete;

    const Rng *rng() const { return &rng_; }

  private:
    static int fill(void *state, uint8_t *out, size_t size);

    reference::Stream &stream_;
    size_t good_requests_;
    int failure_;
    Rng rng_ = {fill, this};
};

#endif
