#include "generator.h"

#include <algorithm>

int Generator::fill(void *state, uint8_t *out, size_t size) {
    Generator &self = *static_cast<Generator *>(state);
    // Even a failing request writes, as that of a real generator may.
    const reference::Bytes bytes = self.stream_.request(size);
    std::copy(bytes.begin(), bytes.end(), out);
    return self.stream_.requests().size() > self.good_requests_ ? self.failure_ : 0;
}
