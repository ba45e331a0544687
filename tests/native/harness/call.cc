#include "call.h"

#include <algorithm>

using reference::Bytes;
using testing::AssertionFailure;
using testing::AssertionResult;

namespace {

AssertionResult is_wiped(const Bytes &workspace, uint8_t dirt) {
    const auto left = std::find_if(workspace.begin(), workspace.end(),
                                   [dirt](uint8_t byte) { return byte != 0 && byte != dirt; });
    if (left == workspace.end()) {
        return testing::AssertionSuccess();
    }
    return AssertionFailure() << "byte " << left - workspace.begin() << " is not wiped";
}

}  // namespace

Call described(Call call, const std::string &description) {
    call.description = description;
    return call;
}

PlacedCall::PlacedCall(const Call &call, const Placement &placement)
    : placement_(placement), invoke_(call.invoke) {
    for (const Operand &operand : call.operands) {
        Placement aligned = placement;
        aligned.gap -= aligned.gap % operand.alignment;
        addresses_.push_back(operands_.emplace_back(operand.after.size(), aligned).data());
    }
    load(call);
}

void PlacedCall::load(const Call &call) {
    call_ = &call;
    for (size_t i = 0; i < operands_.size(); ++i) {
        const Operand &operand = call.operands.at(i);
        operands_[i].refill(operand.before, operand.use != Operand::Use::kRead);
    }
}

AssertionResult PlacedCall::did_as_expected() const {
    const std::string context = call_->function + " (" + call_->description + "), with dirt " +
                                std::to_string(placement_.dirt) + " and a gap of " +
                                std::to_string(placement_.gap) + ": ";
    for (size_t i = 0; i < operands_.size(); ++i) {
        const Operand &operand = call_->operands[i];
        const bool workspace = operand.use == Operand::Use::kWorkspace;
        AssertionResult holds =
            operands_[i].starts_with(operand.checked && !workspace ? operand.after : Bytes());
        if (holds && workspace) {
            holds = is_wiped(operands_[i].bytes(), placement_.dirt);
        }
        if (!holds) {
            return AssertionFailure() << context << "in buffer " << i << ", " << holds.message();
        }
    }
    if (result_ != call_->result.value_or(result_)) {
        return AssertionFailure() << context << "the result is " << result_ << ", not "
                                  << *call_->result;
    }
    return testing::AssertionSuccess();
}
