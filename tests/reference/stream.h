// An endless stream of bytes that remembers the size of each request.
#ifndef FWGEN_REFERENCE_STREAM_H
#define FWGEN_REFERENCE_STREAM_H

#include <functional>
#include <utility>

#include "bytes.h"

namespace reference {

// Gives the first `size` bytes of a stream.
using Source = std::function<Bytes(size_t size)>;

class Stream {
  public:
    explicit Stream(Source source) : source_(std::move(source)) {}

    Bytes request(size_t size) {
        requests_.push_back(size);
        consumed_ += size;
        if (consumed_ > known_.size()) {
            known_ = source_(2 * consumed_ + 256);
        }
        return slice(known_, consumed_ - size, size);
    }

    const std::vector<size_t> &requests() const { return requests_; }
    size_t consumed() const { return consumed_; }

  private:
    Source source_;
    Bytes known_;
    std::vector<size_t> requests_;
    size_t consumed_ = 0;
};

}  // namespace reference

#endif
