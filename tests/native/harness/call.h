// One call of a function of any signature: what its buffers hold before, and must hold after.
#ifndef FWGEN_TESTS_CALL_H
#define FWGEN_TESTS_CALL_H

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <optional>

#include "placed_bytes.h"

struct Operand {
    enum class Use { kRead, kWritten, kUpdated, kWorkspace };

    static Operand read(const reference::Bytes &value, size_t alignment = 1) {
        return {Use::kRead, value, value, alignment};
    }
    static Operand written(const reference::Bytes &after, size_t alignment = 1) {
        return {Use::kWritten, {}, after, alignment};
    }
    static Operand updated(const reference::Bytes &before, const reference::Bytes &after,
                           size_t alignment = 1) {
        return {Use::kUpdated, before, after, alignment};
    }
    // Each byte must end as it was, or as zero.
    static Operand workspace(size_t size) {
        return {Use::kWorkspace, {}, reference::Bytes(size), 1};
    }

    Use use;
    reference::Bytes before;
    reference::Bytes after;
    size_t alignment;
    bool checked = true;  // false: only the size of `after` counts
};

using Addresses = std::vector<uint8_t *>;

struct Call {
    std::string function;  // as in the manifest, without the prefix
    std::vector<Operand> operands;
    // Gives the function's result, or 0 if it has none.
    std::function<int64_t(const Addresses &)> invoke;
    std::optional<int64_t> result = 0;  // empty: any will do
    std::string description{};
};

using Calls = std::vector<Call>;

Call described(Call call, const std::string &description);

// A call's operands, each next to a guard page. Those that it only reads are read-only.
class PlacedCall {
  public:
    // The gap is rounded down to each operand's alignment.
    PlacedCall(const Call &call, const Placement &placement);

    // Starts again at the same addresses, with the operands of another call of the same function.
    void load(const Call &call);
    void invoke() { result_ = invoke_(addresses_); }

    // Also that nothing around an operand was written.
    testing::AssertionResult did_as_expected() const;

  private:
    const Call *call_ = nullptr;
    Placement placement_;
    std::function<int64_t(const Addresses &)> invoke_;
    std::deque<PlacedBytes> operands_;
    Addresses addresses_;
    int64_t result_ = 0;
};

#endif
